// Tiling hyperplanes: functions of a point and its step that do not decrease
// along any dependence (see `stencilc_hyperplane`). Whoever knows the
// dependences supplies them; this library only cuts along them.
#ifndef STENCILC_RUNTIME_TILING_HYPERPLANES_H
#define STENCILC_RUNTIME_TILING_HYPERPLANES_H

#include "base/Box.h"

#include <array>
#include <optional>
#include <span>
#include <variant>

namespace stencilc::tiling {

using namespace runtime;

using Hyperplane = stencilc_hyperplane;
/// A hyperplane's coefficients in space.
using Normal = std::array<int, MaxAxes>;

/// The hyperplane h = t, which is always legal.
constexpr Hyperplane TimeHyperplane = {1, {}, {}, nullptr};

inline Int shiftOf(const Hyperplane &H, int Stage) {
  return H.shifts ? H.shifts[Stage] : 0;
}

inline Int divisorOf(const Hyperplane &H, int Axis) {
  return std::max(1, H.divisor[Axis]);
}

/// The part of h that is the same for all the points of a stage in a step.
inline Int offsetOf(const Hyperplane &H, Int Step, int Stage) {
  return H.per_step * Step + shiftOf(H, Stage);
}

/// The first axis that h depends on; the last axis if there is none.
inline int firstAxisOf(const Hyperplane &H) {
  return H.per_axis[0] ? 0 : H.per_axis[1] ? 1 : 2;
}

/// The least and the greatest shift of the stages.
std::pair<Int, Int> shiftRange(const Hyperplane &H, int Stages);

/// The reasons for which a tiling may not apply. The compiler puts them into
/// words, since it knows why a hyperplane is missing.
struct MissingHyperplane {
  Normal Wanted;
};
struct PeriodicAxis {
  int Axis;
};
using NotApplicable =
    std::variant<MissingHyperplane, PeriodicAxis, const char *>;
using WhyNot = std::optional<NotApplicable>;

/// The legal hyperplanes of a loop, by their normals. On a periodic axis they
/// hold for the unrolled axis. It points into the caller's list.
class HyperplaneSet {
public:
  HyperplaneSet() = default;
  HyperplaneSet(int Axes, std::span<const Hyperplane> Legal,
                std::array<bool, MaxAxes> Periodic = {});

  int axes() const { return Axes; }
  bool isPeriodic(int Axis) const { return Periodic[Axis]; }

  /// Each is null if there is no such hyperplane.
  const Hyperplane *find(const Normal &Wanted) const;
  const Hyperplane *forward(int Axis) const { return Forward[Axis]; } ///< t + x
  const Hyperplane *backward(int Axis) const {
    return Backward[Axis];
  } ///< t - x

  /// Parallelograms and wavefronts need t + x, and an axis with two ends.
  WhyNot whyNoSkew(int Axis) const;
  /// Diamonds need both t + x and t - x.
  WhyNot whyNoDiamonds(int Axis) const;

  /// The first axis that passes one of those tests, or -1.
  using AxisTest = WhyNot (HyperplaneSet::*)(int) const;
  int firstAxisWithout(AxisTest Test) const;

  /// The steeper of an axis's two slopes in time, and at least 1.
  Int slope(int Axis) const;
  /// Their sum: how much a diamond's width changes in a step.
  Int diamondRate(int Axis) const;

private:
  int Axes = 1;
  std::span<const Hyperplane> Legal;
  std::array<bool, MaxAxes> Periodic{};
  std::array<const Hyperplane *, MaxAxes> Forward{}, Backward{};
};

} // namespace stencilc::tiling

#endif
