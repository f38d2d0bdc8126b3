#include "tiling/Hyperplanes.h"

namespace stencilc::tiling {

std::pair<Int, Int> shiftRange(const Hyperplane &H, int Stages) {
  if (!H.shifts)
    return {0, 0};
  const auto [Least, Most] = std::minmax_element(H.shifts, H.shifts + Stages);
  return {*Least, *Most};
}

static Normal normalAlong(int Axis, int Sign) {
  Normal Along{};
  Along[Axis] = Sign;
  return Along;
}

HyperplaneSet::HyperplaneSet(int Axes, std::span<const Hyperplane> Legal,
                             std::array<bool, MaxAxes> Periodic)
    : Axes(Axes), Legal(Legal), Periodic(Periodic) {
  for (int Axis = 0; Axis < Axes; ++Axis) {
    Forward[Axis] = find(normalAlong(Axis, 1));
    Backward[Axis] = find(normalAlong(Axis, -1));
  }
}

const Hyperplane *HyperplaneSet::find(const Normal &Wanted) const {
  for (const Hyperplane &H : Legal)
    if (H.per_axis[0] == Wanted[0] && H.per_axis[1] == Wanted[1] &&
        H.per_axis[2] == Wanted[2])
      return &H;
  return nullptr;
}

WhyNot HyperplaneSet::whyNoSkew(int Axis) const {
  if (Periodic[Axis])
    return PeriodicAxis{Axis};
  if (!Forward[Axis])
    return MissingHyperplane{normalAlong(Axis, 1)};
  return std::nullopt;
}

WhyNot HyperplaneSet::whyNoDiamonds(int Axis) const {
  if (!Forward[Axis] || !Backward[Axis])
    return MissingHyperplane{normalAlong(Axis, Forward[Axis] ? -1 : 1)};
  return std::nullopt;
}

int HyperplaneSet::firstAxisWithout(AxisTest Test) const {
  for (int Axis = 0; Axis < Axes; ++Axis)
    if (!(this->*Test)(Axis))
      return Axis;
  return -1;
}

static Int slopeOrZero(const Hyperplane *H) { return H ? H->per_step : 0; }

Int HyperplaneSet::slope(int Axis) const {
  return std::max(
      {1LL, slopeOrZero(Forward[Axis]), slopeOrZero(Backward[Axis])});
}

Int HyperplaneSet::diamondRate(int Axis) const {
  return slopeOrZero(Forward[Axis]) + slopeOrZero(Backward[Axis]);
}

} // namespace stencilc::tiling
