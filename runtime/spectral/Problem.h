// A linear step in the one shape that the methods see: three axes, the unused
// ones first and of one point, with the interior starting at the origin.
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
using Wide = long double;

/// Half an ulp of 1.
constexpr double Rounding = std::numeric_limits<double>::epsilon() / 2;
/// A term that has shrunk by e to this power is below rounding.
constexpr double Negligible = 39;
/// The log of the most that a stable run may let any pattern grow.
constexpr double AllowedGrowth = 2;

/// Thrown to give up; the C interface returns the status.
struct Declined {
  stencilc_status Status;
};

struct Tap {
  Point Offset{};
  Wide Weight = 0;
  bool operator==(const Tap &) const = default;
};

struct Team {
  int Threads = 1;
  stencilc_team *Run = nullptr;
  bool operator==(const Team &) const = default;
};

struct Problem {
  /// The user's axis 0 is this one.
  int FirstAxis = 0;
  Point Extent{1, 1, 1};
  /// The user's coordinates of the origin.
  Point Origin{};
  std::array<std::array<stencilc_wall, 2>, Rank> Walls{};
  /// Of the current level. Offsets are distinct, and constant weights not zero.
  std::vector<Tap> Taps;
  /// The weight of the level before the current one.
  Wide Older = 0;
  /// One minus the sum of all weights, kept apart because it may be tiny.
  Wide Deficit = 0;
  Wide Source = 0;
  /// For each of the user's taps its place in `Taps`, or -1 for `Older`. Only
  /// set if the weights vary.
  std::vector<int> Places;
  /// The offsets that the user named, whatever their weights, and the largest.
  std::vector<Point> Named;
  int64_t Halo = 0;
  bool HasPrevious = false;
  decltype(stencilc_problem::source_at) SourceAt = nullptr;
  decltype(stencilc_problem::weights_at) WeightsAt = nullptr;
  decltype(stencilc_problem::drive) Drive = nullptr;
  stencilc_strategy Only = STENCILC_ORIGINAL;
  Team Crew;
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
  return P.Walls[Axis][0] == STENCILC_WALL_PERIODIC;
}
inline bool isFixed(const Problem &P, int Axis) {
  return P.Walls[Axis][0] == STENCILC_WALL_FIXED &&
         P.Walls[Axis][1] == STENCILC_WALL_FIXED;
}

/// How far the taps reach towards the low (0) or high (1) side.
int64_t radius(const Problem &P, int Axis, int Side);
int64_t radius(const Problem &P, int Axis);
Wide weightAt(const Problem &P, const Point &Offset);
bool hasNegativeWeight(const Problem &P);
/// The sum of |w(o) - w(o mirrored in the axis)|.
Wide asymmetry(const Problem &P, int Axis);

/// The coordinate that a read at `X` finds. Beyond a fixed wall that is `X`.
int64_t resolve(const Problem &P, int Axis, int64_t X);
Point resolve(const Problem &P, const Point &X);
bool isInterior(const Problem &P, const Point &X);

/// `X` in the user's coordinates, as callbacks take it.
std::array<long long, Rank> exportPoint(const Problem &P, const Point &X);

/// How far towards a side a cell can depend on others within `Steps` steps, up
/// to rounding.
int64_t reach(const Problem &P, int Axis, int Side, int64_t Steps);

inline Point operator+(const Point &A, const Point &B) {
  return {A[0] + B[0], A[1] + B[1], A[2] + B[2]};
}

} // namespace stencilc::spectral

#endif
