#include "invocation/Extrapolation.h"

#include "cpu/PartialResults.h"

#include <array>
#include <cmath>
#include <utility>

namespace stencilc::runtime {

void Extrapolation::observe(const stencilc_region &Region, Int Step,
                            const stencilc_value *Reduced) {
  if (!hasTrend() || Latest.Step - Middle.Step > Step / 16) {
    std::swap(Older, Middle);
    std::swap(Middle, Latest);
  }
  Latest.Step = Step;
  Latest.Values.assign(Reduced, Reduced + Region.reduction_count);
}

/// The logarithm of a value at the last of these times, if at the first three
/// it is `Logs`. It is taken to be linear in a power of time, or in time's
/// logarithm: whichever fits best.
static double extrapolateLog(const std::array<double, 4> &Times,
                             const std::array<double, 3> &Logs) {
  double LeastError = INFINITY, Result = Logs[2];
  for (const double Power : {1.0, 0.5, 0.0}) {
    const auto Scaled = [&](int Place) {
      return Power == 0 ? std::log(Times[Place])
                        : std::pow(Times[Place], Power);
    };
    const double Slope = (Logs[2] - Logs[1]) / (Scaled(2) - Scaled(1));
    const double Error =
        std::fabs(Logs[1] + Slope * (Scaled(0) - Scaled(1)) - Logs[0]);
    if (Error < LeastError) {
      LeastError = Error;
      Result = Logs[2] + Slope * (Scaled(3) - Scaled(2));
    }
  }
  return Result;
}

void Extrapolation::guess(const stencilc_region &Region, Int Step,
                          stencilc_value *Reduced) const {
  std::ranges::copy(Latest.Values, Reduced);
  if (!hasTrend())
    return;
  const double Spans = static_cast<double>(Step - Latest.Step) /
                       static_cast<double>(Latest.Step - Older.Step);
  for (int Number = 0; Number < Region.reduction_count; ++Number) {
    const stencilc_value From = Older.Values[Number], To = Reduced[Number];
    if (isReal(Region.reductions[Number])) {
      Reduced[Number].f *= std::exp(extrapolateLog(
          {Older.Step + 1.0, Middle.Step + 1.0, Latest.Step + 1.0, Step + 1.0},
          {std::log(From.f / To.f), std::log(Middle.Values[Number].f / To.f),
           0}));
    } else if (From.i > To.i && To.i > 0) {
      // A count of the cells that still change.
      Reduced[Number].i =
          std::max(0.0, static_cast<double>(To.i) -
                            static_cast<double>(From.i - To.i) * Spans);
    }
  }
}

} // namespace stencilc::runtime
