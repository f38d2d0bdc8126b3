// Runs a region's kernels in the tiles of a loop chain: see chain/Schedule.h.
#ifndef STENCILC_RUNTIME_CPU_CHAIN_H
#define STENCILC_RUNTIME_CPU_CHAIN_H

#include "chain/Walker.h"
#include "core/StageFuser.h"
#include "cpu/Sweep.h"
#include "tiling/Scheduler.h"

#include <optional>

namespace stencilc::runtime {

/// Computes steps without their reductions, and returns how many: all, or fewer
/// if memory ran out. Stages that gain nothing from tiles are swept.
Int computeChained(const Instance &Inst, const stencilc_block &Block,
                   const Configuration &C, const SweepShape &Swept,
                   Range Steps);

/// The same tiles, with `Compute` called on each box, as by `runTiles`. If the
/// steps `Reduce`, that includes the stages that do nothing else.
Int runChained(const Instance &Inst, const Configuration &C, Range Steps,
               bool Reduce, tiling::BoxKernel Compute);

/// Runs the groups of a schedule on threads. Only the constructor allocates.
class GroupRunner {
public:
  using Kernel =
      FunctionRef<void(int Task, int Link, const Box &Points, int Thread)>;

  GroupRunner(const Instance &Inst, const chain::Shape &Asked);

  const chain::Schedule &schedule() const { return *Plan; }
  /// The fusers, if any, are finished at the end of each task.
  void run(const chain::Group &G, Kernel Compute,
           std::span<StageFuser> Fusers = {});

private:
  const stencilc_region &Region;
  std::shared_ptr<const chain::Schedule> Plan;
  std::vector<chain::Walker> Walkers; ///< By thread.
};

/// One step with its reductions, for a caller that goes through its stages.
class ChainedStep {
public:
  /// It takes no stage unless the configuration is `Chained`.
  ChainedStep(const Instance &Inst, const stencilc_block &Block,
              const Configuration &C, Int Step);

  explicit operator bool() const { return Runner.has_value(); }

  /// Whether the stage is computed, and added to `Reduced`. At the first stage
  /// of a group it computes the whole group. The stages must come in order.
  bool takes(int Stage, stencilc_value *Reduced);

private:
  /// False, with nothing computed, if memory ran out.
  bool run(const chain::Group &G, stencilc_value *Reduced);

  const Instance &Inst;
  const stencilc_block &Block;
  Int Step;
  std::optional<GroupRunner> Runner;
  size_t NextGroup = 0;
  int NextStage = 0; ///< The first that no group has computed.
};

} // namespace stencilc::runtime

#endif
