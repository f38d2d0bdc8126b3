// Fast-forwarding by a Chebyshev expansion, for stencils that no transform
// diagonalises. On [-1, 1], x^T = sum p_k T_k(x) with binomial weights p_k,
// which fall below rounding after about 8 sqrt(T) terms. So T steps of an
// operator whose eigenvalues lie in that interval take only that many sweeps.
#ifndef STENCILC_SPECTRAL_CHEBYSHEV_H
#define STENCILC_SPECTRAL_CHEBYSHEV_H

#include "spectral/Operator.h"

#include <optional>

namespace stencilc::spectral {

/// It caches the weights when it first reads them, and they may change between
/// calls of the C interface, so an instance serves only one call.
class Chebyshev final : public Method {
public:
  explicit Chebyshev(const Problem &P) : P(P) {}
  double seconds(const Job &Work) override;
  Outcome advance(const Job &Work, FftCache &Ffts) override;

  const Operator &step(void *Context);

private:
  const Problem &P;
  std::optional<Operator> Step;
  bool Checked = false;
};

} // namespace stencilc::spectral

#endif
