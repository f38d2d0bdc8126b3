#include "spectral/Basis.h"

namespace stencilc::spectral {

/// Twice the distance from the last point to the wall's centre of symmetry.
static int doubledShift(stencilc_wall Wall) {
  return Wall == STENCILC_WALL_FIXED ? 2 : Wall == STENCILC_WALL_COPY;
}

Basis::Basis(int64_t Count, std::array<stencilc_wall, 2> Walls, Wide Slope)
    : Count(Count), Walls(Walls),
      Period(periodic() ? Count
                        : 2 * (Count - 1) + doubledShift(Walls[0]) +
                              doubledShift(Walls[1])),
      Turn(8 * Period),
      Phase(periodic()                        ? Complex(0.5, -0.5)
            : Walls[0] == STENCILC_WALL_FIXED ? Complex(0, -0.5)
                                              : Complex(0.5, 0)),
      FixedEnds((Walls[0] == STENCILC_WALL_FIXED) +
                (Walls[1] == STENCILC_WALL_FIXED)),
      Shift(doubledShift(Walls[0])),
      InnerNorm(std::sqrt((periodic() ? 1.0 : 4.0) / Period)),
      EndNorm(std::sqrt((periodic() ? 1.0 : 2.0) / Period)) {
  if (Slope == 0)
    return;
  const int64_t Peak = Slope > 0 ? Count - 1 : 0;
  Envelope.resize(Count);
  for (int64_t J = 0; J < Count; ++J)
    Envelope[J] = std::exp(static_cast<double>(Slope * (J - Peak)));
}

// One cell from a fixed wall every mode is sin(theta_k), up to a sign that
// alternates at the far end.
double Basis::wallFactor(int64_t K, int Side) const {
  const int64_t F = frequency(K);
  const double Sine = Turn.at(4 * std::min(F, Period - F)).imag();
  return norm(K) * weightIn(Side ? Count - 1 : 0) *
         (Side && K % 2 ? -Sine : Sine);
}

} // namespace stencilc::spectral
