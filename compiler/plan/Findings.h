// What the analyses found about a region, for the code generators.
#ifndef STENCILC_PLAN_FINDINGS_H
#define STENCILC_PLAN_FINDINGS_H

#include "passes/Passes.h"
#include "plan/LoopFusion.h"
#include "plan/Packing.h"

namespace stencilc::plan {

struct Findings : passes::Results {
  std::vector<KernelShape> Shapes{}; ///< For each stage.
  std::vector<FusedLoop> FusedLoops{};
  /// Set if `fft` or `chebyshev` applies.
  std::optional<analysis::LinearForm> Linear{};
  std::optional<Packing> Packed{}; ///< Set if `packed` applies.
  bool IsPackedStep = false; ///< These are the findings of a `Packing::Step`.
};

} // namespace stencilc::plan

#endif
