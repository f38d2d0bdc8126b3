// A step that transforms diagonalise, and the jump that they allow.
#ifndef STENCILC_SPECTRAL_EIGENBASIS_H
#define STENCILC_SPECTRAL_EIGENBASIS_H

#include "spectral/Symbol.h"
#include "spectral/Walls.h"

namespace stencilc::spectral {

/// A mode is dropped once it is e to this power below the slowest one.
constexpr double Decayed = 45;
/// Products of weights in float are symmetric only to about this.
constexpr double MostMismatch = 1e-6;

/// A step with weak drift, made symmetric. Dividing the data by r^j, where r^2
/// is the ratio of the weights on j - 1 and j + 1, leaves both at their
/// geometric mean. The price is that rounding errors grow by the range of r^j.
struct Balanced {
  Problem Step;
  std::array<Wide, Rank> Slopes{}; ///< log r.
  /// The log of the range of the divisors.
  double LogRange = 0;
  /// The sum of the weights that stay out of symmetry, and are ignored.
  double Mismatch = 0;
};

/// log r for one axis; infinite if the two sides have opposite signs or only
/// one has weights, and 0 unless both walls are fixed.
Wide driftSlope(const Problem &P, int Axis);
Balanced balance(const Problem &P);

/// What is added in each step.
struct Forcing {
  /// Of `Faces`; 0 if nothing is added.
  int Period = 0;
  std::vector<Face> Faces;
  double Uniform = 0;
  Grid Map;
  double MapLargest = 0;
  /// The one phase in which the map is added, or -1 for all.
  int MapPhase = -1;
};

/// The levels of a jump. At second order `Other` comes in as the current level
/// minus the previous one, and leaves as the previous level.
struct Levels {
  Grid Current, Other;
  double Largest = 0, OtherLargest = 0;
};

class Eigenbasis {
public:
  /// Null if transforms do not diagonalise the step, or if the range of its
  /// divisors would exceed `MostRange`.
  static std::unique_ptr<Eigenbasis> make(const Problem &P, double MostRange);
  explicit Eigenbasis(Balanced Form);

  const Problem &step() const { return Form.Step; }
  Transform &transform() { return Modes; }
  Symbol &symbol() { return Eigenvalues; }
  /// By how much the divisors can magnify noise that is spread over the grid.
  double spread() const { return Spread; }
  /// The relative error from `Balanced::Mismatch`.
  double mismatch(int64_t Steps) const;

  /// The modes that still remember their start after that many steps.
  ModeBox alive(int64_t Steps);
  double seconds(int64_t Steps, bool Forced, bool HasMap);

  /// Leaves the levels `Steps` steps later as modes, of which it returns those
  /// that are set, and adds to `Error`. It consumes the forcing.
  ModeBox evolveIntoModes(Levels &State, Forcing Added, int64_t Steps,
                          FftCache &Ffts, double &Error);
  void intoPoints(Levels &State, const ModeBox &Set, FftCache &Ffts);

private:
  Balanced Form;
  Transform Modes;
  Symbol Eigenvalues;
  double Spread = 1;
};

} // namespace stencilc::spectral

#endif
