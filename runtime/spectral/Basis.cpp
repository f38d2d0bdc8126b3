#include "spectral/Basis.h"

namespace stencilc::spectral {

/// Twice the distance from the end point to the boundary's centre of symmetry.
static int doubledShift(stencilc_wall Condition) {
  return Condition == STENCILC_WALL_FIXED ? 2 : Condition == STENCILC_WALL_COPY;
}

Basis::Basis(int64_t Count, std::array<stencilc_wall, 2> Boundaries,
             Extended Slope)
    : Count(Count), Boundaries(Boundaries),
      Period(periodic() ? Count
                        : 2 * (Count - 1) + doubledShift(Boundaries[0]) +
                              doubledShift(Boundaries[1])),
      Twiddles(8 * Period),
      Phase(periodic()                             ? Complex(0.5, -0.5)
            : Boundaries[0] == STENCILC_WALL_FIXED ? Complex(0, -0.5)
                                                   : Complex(0.5, 0)),
      DirichletEnds((Boundaries[0] == STENCILC_WALL_FIXED) +
                    (Boundaries[1] == STENCILC_WALL_FIXED)),
      Shift(doubledShift(Boundaries[0])),
      InnerNorm(std::sqrt((periodic() ? 1.0 : 4.0) / Period)),
      EndNorm(std::sqrt((periodic() ? 1.0 : 2.0) / Period)) {
  if (Slope == 0)
    return;
  const int64_t Peak = Slope > 0 ? Count - 1 : 0;
  Envelope.resize(Count);
  for (int64_t J = 0; J < Count; ++J)
    Envelope[J] = std::exp(static_cast<double>(Slope * (J - Peak)));
}

// One cell from a Dirichlet boundary, mode k has the value sin(theta_k). At the
// high end its sign alternates with k.
double Basis::boundaryFactor(int64_t K, int Side) const {
  const int64_t F = frequency(K);
  const double Sine = Twiddles.at(4 * std::min(F, Period - F)).imag();
  return norm(K) * weightIn(Side ? Count - 1 : 0) *
         (Side && K % 2 ? -Sine : Sine);
}

} // namespace stencilc::spectral
