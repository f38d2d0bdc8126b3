// Steps that no transform diagonalises. If a step has real eigenvalues in
// [-1, 1], then x^T = sum p_k T_k(x) with binomial weights p_k, which fall
// below rounding after about 8 sqrt(T) terms.
#ifndef STENCILC_SPECTRAL_CHEBYSHEV_H
#define STENCILC_SPECTRAL_CHEBYSHEV_H

#include "spectral/Operator.h"

#include <optional>

namespace stencilc::spectral {

/// It keeps the weights that it first reads, so it serves one call.
class Chebyshev final : public Method {
public:
  explicit Chebyshev(const Problem &P) : P(P) {}
  double seconds(const Job &Work) override;
  Outcome jump(const Job &Work, FftCache &Ffts) override;

  const Operator &step(void *Context);

private:
  const Problem &P;
  std::optional<Operator> Step;
  bool Checked = false;
};

} // namespace stencilc::spectral

#endif
