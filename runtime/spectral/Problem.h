// The normal form of a linear stencil that all methods use. It has three axes,
// of which the unused ones come first and have one point, and its interior
// starts at the origin.
#ifndef STENCILC_SPECTRAL_PROBLEM_H
#define STENCILC_SPECTRAL_PROBLEM_H

#include <stencilc/spectral.h>

#include <array>
#include <cstdint>
#include <limits>
#include <vector>

namespace stencilc::spectral {

constexpr int Rank = STENCILC_MAX_AXES;
using Point = std::array<int64_t, Rank>;
using Extended = long double;

/// Half an ulp of 1.
constexpr double UnitRoundoff = std::numeric_limits<double>::epsilon() / 2;
/// A term that has shrunk by exp(-Negligible) is below rounding.
constexpr double Negligible = 39;
/// The log of the most that a stable run may let any pattern grow.
constexpr double AllowedGrowth = 2;

/// Thrown to give up; the C interface returns the status.
struct Declined {
  stencilc_status Status;
};

struct Tap {
  Point Offset{};
  Extended Weight = 0;
  bool operator==(const Tap &) const = default;
};

struct ThreadTeam {
  int Threads = 1;
  stencilc_team *Run = nullptr;
  bool operator==(const ThreadTeam &) const = default;
};

struct Problem {
  /// The user's axis 0 is this one.
  int FirstAxis = 0;
  Point Extent{1, 1, 1};
  /// The user's coordinates of the origin.
  Point Origin{};
  /// The boundary condition at the low and the high end of each axis.
  std::array<std::array<stencilc_wall, 2>, Rank> Boundaries{};
  /// The taps on the current level. Their offsets are distinct, and constant
  /// weights are not zero.
  std::vector<Tap> Taps;
  /// The weight of the level before the current one.
  Extended PreviousWeight = 0;
  /// One minus the sum of all weights. It is stored because it may be tiny, and
  /// could not be recovered from rounded weights.
  Extended OneMinusSum = 0;
  Extended Source = 0;
  /// For each of the user's taps, its index in `Taps`, or -1 if it reads the
  /// previous level. Only set if the weights vary.
  std::vector<int> TapIndices;
  /// The offsets of all the user's taps, those of weight 0 too, and the largest
  /// magnitude of any of their components.
  std::vector<Point> GivenOffsets;
  int64_t Halo = 0;
  bool HasPrevious = false;
  decltype(stencilc_problem::source_at) SourceAt = nullptr;
  decltype(stencilc_problem::weights_at) WeightsAt = nullptr;
  decltype(stencilc_problem::drive) DirichletAt = nullptr;
  stencilc_strategy ForcedMethod = STENCILC_ORIGINAL;
  ThreadTeam Team;
  bool operator==(const Problem &) const = default;
};

/// Checks and converts the user's description.
Problem importProblem(const stencilc_problem &Given);

inline int64_t volume(const Point &Extent) {
  return Extent[0] * Extent[1] * Extent[2];
}
inline bool isLine(const Problem &P) { return P.FirstAxis == Rank - 1; }
inline bool hasSource(const Problem &P) { return P.Source != 0 || P.SourceAt; }
inline bool isPeriodic(const Problem &P, int Axis) {
  return P.Boundaries[Axis][0] == STENCILC_WALL_PERIODIC;
}
/// Whether both ends of the axis are Dirichlet.
inline bool isDirichlet(const Problem &P, int Axis) {
  return P.Boundaries[Axis][0] == STENCILC_WALL_FIXED &&
         P.Boundaries[Axis][1] == STENCILC_WALL_FIXED;
}

/// How far the taps reach towards the low (0) or high (1) side.
int64_t radius(const Problem &P, int Axis, int Side);
int64_t radius(const Problem &P, int Axis);
Extended weightAt(const Problem &P, const Point &Offset);
bool hasNegativeWeight(const Problem &P);
/// The sum of |w(o) - w(o mirrored in the axis)|.
Extended asymmetry(const Problem &P, int Axis);

/// The coordinate whose value a read at `X` gets under the boundary conditions.
/// Beyond a Dirichlet boundary that is `X` itself.
int64_t resolve(const Problem &P, int Axis, int64_t X);
Point resolve(const Problem &P, const Point &X);
bool isInterior(const Problem &P, const Point &X);

/// `X` in the user's coordinates, as callbacks take it.
std::array<long long, Rank> exportPoint(const Problem &P, const Point &X);

/// The extent of a cell's domain of dependence towards `Side` over `Steps`
/// steps, leaving out the cells whose influence is below rounding.
int64_t reach(const Problem &P, int Axis, int Side, int64_t Steps);

inline Point operator+(const Point &A, const Point &B) {
  return {A[0] + B[0], A[1] + B[1], A[2] + B[2]};
}

} // namespace stencilc::spectral

#endif
