// How far optimised results are from those of the loop as written.
#ifndef STENCILC_RUNTIME_INVOCATION_DIFFERENCE_H
#define STENCILC_RUNTIME_INVOCATION_DIFFERENCE_H

#include <cmath>
#include <type_traits>

namespace stencilc::runtime {

enum class Agreement { Identical, Close, Different };

/// Zero between two NaNs, and infinite where only one side is a NaN.
template <typename T> double gapBetween(T AsWritten, T Optimized) {
  if (AsWritten == Optimized ||
      (std::isnan(AsWritten) && std::isnan(Optimized)))
    return 0;
  // Wide enough to hold any of the integers exactly.
  const long double Gap =
      std::fabs(static_cast<long double>(Optimized) - AsWritten);
  return std::isnan(Gap) ? INFINITY : static_cast<double>(Gap);
}

/// A gap over the magnitude that it is judged by.
inline double relativeGap(double Gap, double Scale) {
  return Gap == 0                            ? 0
         : std::isfinite(Scale) && Scale > 0 ? Gap / Scale
                                             : INFINITY;
}

/// Judges a relative gap by the bound that the default promises for an element.
template <typename T> Agreement agreementOf(double Relative) {
  constexpr double Bound = std::is_same_v<T, double>  ? 1e-7
                           : std::is_same_v<T, float> ? 1e-5
                                                      : 0;
  return Relative == 0       ? Agreement::Identical
         : Relative <= Bound ? Agreement::Close
                             : Agreement::Different;
}

/// Between two sets of arrays.
struct Difference {
  double Largest = 0;
  /// The largest finite magnitude in the arrays.
  double Scale = 0;
  /// The largest gap over the magnitudes of the element and its neighbours.
  double WorstCell = 0;
  Agreement Overall = Agreement::Identical;
};

} // namespace stencilc::runtime

#endif
