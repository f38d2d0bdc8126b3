// Runs a region's kernels in the tiles of a loop chain: see chain/Schedule.h.
#ifndef STENCILC_RUNTIME_CPU_CHAIN_H
#define STENCILC_RUNTIME_CPU_CHAIN_H

#include "chain/Schedule.h"
#include "cpu/Sweep.h"

namespace stencilc::runtime {

/// Computes steps without their reductions, and returns how many: all, or fewer
/// if memory ran out. Stages that gain nothing from tiles are swept.
Int computeChained(const Instance &Inst, const stencilc_block &Block,
                   const Configuration &C, const SweepShape &Swept,
                   Range Steps);

/// One step with its reductions, for a caller that goes through its stages.
class ChainedStep {
public:
  /// It takes no stage unless the configuration is `Chained`.
  ChainedStep(const Instance &Inst, const stencilc_block &Block,
              const Configuration &C, Int Step);

  explicit operator bool() const { return Plan != nullptr; }

  /// Whether the stage is computed, and added to `Reduced`. At the first stage
  /// of a group it computes the whole group. The stages must come in order.
  bool takes(int Stage, stencilc_value *Reduced);

private:
  const Instance &Inst;
  const stencilc_block &Block;
  Int Step;
  std::shared_ptr<const chain::Schedule> Plan;
  size_t NextGroup = 0;
  int NextStage = 0; ///< The first that no group has computed.
};

} // namespace stencilc::runtime

#endif
