// Fast-forwarding in the eigenbasis of a stencil that sine, cosine and Hartley
// transforms diagonalise: transform, advance each mode, and transform back.
#ifndef STENCILC_SPECTRAL_EIGENBASIS_H
#define STENCILC_SPECTRAL_EIGENBASIS_H

#include "spectral/Boundary.h"
#include "spectral/Symbol.h"

namespace stencilc::spectral {

/// A mode is dropped once it has decayed by exp(-Decayed) against the slowest.
constexpr double Decayed = 45;
/// The asymmetry that is tolerated. Weights that were computed in `float` are
/// symmetric only to about this.
constexpr double MostMismatch = 1e-6;

/// A stencil with weak drift, made symmetric by a diagonal similarity
/// transform. Dividing the data by r^j, where r^2 is the ratio of the weights
/// on j - 1 and j + 1, replaces both weights by their geometric mean. The price
/// is that rounding errors grow by the range of r^j.
struct Symmetrised {
  Problem Step;
  std::array<Extended, Rank> Slopes{}; ///< log r.
  /// The log of the range of the divisors.
  double LogRange = 0;
  /// The sum of the weights that stay out of symmetry, and are ignored.
  double Mismatch = 0;
};

/// log r for one axis. It is 0 unless both ends are Dirichlet, and infinite if
/// the weights on the two sides have opposite signs or only one side has any.
Extended driftSlope(const Problem &P, int Axis);
Symmetrised symmetrise(const Problem &P);

/// The inhomogeneous part of a step: its boundary terms and its source.
struct Forcing {
  /// The number of steps after which the forcing repeats; 0 if there is none.
  int Period = 0;
  std::vector<BoundaryTerm> BoundaryTerms;
  /// The source is a constant, or a map with a value for each point.
  double Uniform = 0;
  Grid Map;
  double MapLargest = 0;
  /// The one phase in which the map is added, or -1 for all.
  int MapPhase = -1;
};

/// The time levels being advanced. At second order in time, `Other` holds the
/// current level minus the previous one on entry, and the previous level on
/// exit.
struct Levels {
  Grid Current, Other;
  double Largest = 0, OtherLargest = 0;
};

class Eigenbasis {
public:
  /// Null if transforms do not diagonalise the step, or if the range of its
  /// divisors would exceed `MostRange`.
  static std::unique_ptr<Eigenbasis> make(const Problem &P, double MostRange);
  explicit Eigenbasis(Symmetrised Form);

  const Problem &step() const { return Form.Step; }
  Transform &transform() { return Modes; }
  Symbol &symbol() { return Eigenvalues; }
  /// By how much the divisors can magnify noise that is spread over the grid.
  double spread() const { return Spread; }
  /// The relative error from `Symmetrised::Mismatch`.
  double mismatch(int64_t Steps) const;

  /// The modes whose initial values are not negligible after `Steps` steps.
  ModeBox alive(int64_t Steps);
  double seconds(int64_t Steps, bool Forced, bool HasMap);

  /// Transforms the levels and advances them by `Steps` steps, leaving them in
  /// modes. Returns the modes that it has set, and adds its error estimate to
  /// `Error`.
  ModeBox evolveIntoModes(Levels &State, Forcing Added, int64_t Steps,
                          FftCache &Ffts, double &Error);
  void intoPoints(Levels &State, const ModeBox &Set, FftCache &Ffts);

private:
  Symmetrised Form;
  Transform Modes;
  Symbol Eigenvalues;
  double Spread = 1;
};

} // namespace stencilc::spectral

#endif
