// When, and in which task, the points or the elements along one axis are used.
#ifndef STENCILC_RUNTIME_CHAIN_LABELLING_H
#define STENCILC_RUNTIME_CHAIN_LABELLING_H

#include "core/Boundary.h"

#include <vector>

namespace stencilc::runtime::chain {

/// The tasks among which an axis is shared. They run in three phases: a band
/// for each thread, then the seams where two bands meet, and then one task for
/// what needs two seams. Seam k lies at the low end of band k, so seam 0 also
/// joins the two ends of a periodic axis.
struct Tasks {
  Range Axis{};
  int Bands = 1;

  int last() const { return 2 * Bands; }
  int count() const { return last() + 1; }
  /// The first task of the phase that a task belongs to.
  int phaseOf(int Task) const { return Task / Bands * Bands; }
  /// The outer bands reach beyond the axis.
  Range band(int Number) const;
  /// A task that is, or that follows, each of two that meet at `X`.
  int after(int A, int B, Int X) const;
};

/// A task walks along the axis, and reaches x at the time x + Shift.
struct Label {
  int Task = -1; ///< Negative where there is no label.
  Int Shift = 0;
  bool operator==(const Label &) const = default;
};

struct Piece {
  Range Points;
  Label Value;
};

/// A step function from coordinates to labels.
class Labelling {
public:
  void clear() { Steps.clear(); }

  /// Makes each label in the piece's range at least as late as the piece's.
  void raise(const Piece &Least, const Tasks &Order);

  /// Calls `Visit(const Piece &)` on the labelled parts of a range, in order.
  template <typename Function>
  void forEach(Range Within, const Function &Visit) const {
    const size_t After = placeAfter(Within.Lo);
    for (size_t At = After ? After - 1 : 0;
         At + 1 < Steps.size() && Steps[At].Start < Within.Hi; ++At)
      if (const Range Part =
              Within & Range{Steps[At].Start, Steps[At + 1].Start};
          Steps[At].Value.Task >= 0 && !Part.empty())
        Visit(Piece{Part, Steps[At].Value});
  }

private:
  struct Step {
    Int Start;
    Label Value;
  };

  size_t placeAfter(Int X) const;
  /// The place of a step that starts at `X`, which is added if need be.
  size_t splitAt(Int X);

  std::vector<Step> Steps; ///< In order. The last has no label.
};

/// The points that access a piece of the elements, with a label that is no
/// earlier than those elements'. The piece must lie in the access's image.
Piece pointsAccessing(const Piece &Elements, const AffinePart &Access);

/// The same from a piece of the access's points to their elements.
Piece elementsAccessed(const Piece &Points, const AffinePart &Access);

} // namespace stencilc::runtime::chain

#endif
