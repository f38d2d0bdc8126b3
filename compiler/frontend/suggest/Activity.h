// What some code does to the grids, with all that it calls: how much it sweeps,
// and which arrays flow into which.
#ifndef STENCILC_FRONTEND_SUGGEST_ACTIVITY_H
#define STENCILC_FRONTEND_SUGGEST_ACTIVITY_H

#include "frontend/suggest/Outline.h"

#include <map>

namespace stencilc::frontend::outline {

/// Gives each array's name a number. The empty name has 0.
class ArrayNumbers {
public:
  int operator[](const std::string &Name) {
    return Numbers.emplace(Name, static_cast<int>(Numbers.size()))
        .first->second;
  }

private:
  std::map<std::string, int> Numbers = {{"", 0}};
};

/// Accesses that are alike.
struct AccessKind {
  int Array = 0;
  Origins From = 0;
  bool IsStore = false, IsShifted = false;
  int Axes = 0; ///< The loops over space, so far, that it moves with.

  auto operator<=>(const AccessKind &) const = default;
};

/// Values pass from one array to another.
struct Flow {
  int From = 0, To = 0;
  /// If they pass through a stencil, the axes of its sweep; otherwise 0.
  int StencilAxes = 0;
  bool IsInInnerLoop = false; ///< It lies in a time loop within the code.

  auto operator<=>(const Flow &) const = default;
};

class Activity {
public:
  void add(const Access &A, ArrayNumbers &Arrays);
  void add(const Activity &Other);
  void addAliases(const Function &F, ArrayNumbers &Arrays);
  /// Adds what a function does when it is called with these arguments.
  void addCall(const Activity &Called, const Function &Callee, const Call &Site,
               ArrayNumbers &Arrays);

  /// Whether a loop with this body runs over space: its counter picks the
  /// elements that it works on.
  bool isOverSpace(const Loop &L) const;
  /// These turn the activity of a loop's body into that of the loop.
  void repeatOverSpace(const Loop &L);
  void repeatInPlace(const Loop &L, bool IsTimeLoop);

  /// The most axes of a stencil whose results come back to its own inputs; 0 if
  /// there is none. `OnlyOwn` leaves out the stencils of inner time loops.
  int feedbackAxes(bool OnlyOwn) const;
  bool hasStencil() const;
  /// A guess at the number of accesses in its sweeps.
  double work() const;

private:
  std::map<AccessKind, double> Counts;
  std::set<Flow> Flows;
};

} // namespace stencilc::frontend::outline

#endif
