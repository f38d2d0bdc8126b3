// What the options allow the passes to do.
#ifndef STENCILC_PASSES_FREEDOMS_H
#define STENCILC_PASSES_FREEDOMS_H

namespace stencilc::passes {

struct Freedoms {
  bool Exact = false;   ///< Sums keep the source's order.
  bool Relaxed = false; ///< Arithmetic may round otherwise than the source's.
  bool Steady = false;  ///< Only the limit of the steps matters.
  bool Mpi = false;     ///< The steps may be spread over several ranks.
};

} // namespace stencilc::passes

#endif
