#include "cpu/ReproducibleSum.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace stencilc::runtime {

void ReproducibleSum::raiseTo(int Place) {
  if (Place <= Top)
    return;
  const int Shift = std::min(Place - Top, Places);
  std::fill(Digits.begin(),
            std::shift_right(Digits.begin(), Digits.end(), Shift), 0);
  Top = Place;
}

void ReproducibleSum::add(double Term) {
  constexpr int FractionBits = 52, LastExponent = 0x7FF;
  const auto Bits = std::bit_cast<uint64_t>(Term);
  const int Exponent = Bits >> FractionBits & LastExponent;
  if (Exponent == LastExponent || Bits << 1 == 0) {
    Special += Term;
    return;
  }
  // Terms that cancel give +0.
  Special += 0.0;
  constexpr uint64_t One = uint64_t{1} << FractionBits;
  const int Scale = std::max(Exponent - 1, 0);
  __extension__ using Wide = unsigned __int128;
  Wide Mantissa = Wide{(Bits & (One - 1)) | (Exponent ? One : 0)}
                  << Scale % PlaceBits;
  raiseTo((Scale + FractionBits) / PlaceBits);
  for (int Digit = Top - Scale / PlaceBits; Mantissa;
       --Digit, Mantissa >>= PlaceBits)
    if (const int64_t Part = static_cast<uint32_t>(Mantissa); Digit < Places)
      Digits[Digit] += std::signbit(Term) ? -Part : Part;
}

void ReproducibleSum::add(const ReproducibleSum &Other) {
  Special += Other.Special;
  raiseTo(Other.Top);
  for (int Digit = Top - Other.Top; Digit < Places; ++Digit)
    Digits[Digit] += Other.Digits[Digit - (Top - Other.Top)];
}

double ReproducibleSum::value() const {
  constexpr int LeastExponent = -1074;
  long double Total = 0;
  for (const int64_t Digit : Digits)
    Total = Total * (int64_t{1} << PlaceBits) + Digit;
  if (Total == 0 || !std::isfinite(Special))
    return Special;
  return std::ldexp(Total, PlaceBits * (Top - Places + 1) + LeastExponent);
}

} // namespace stencilc::runtime
