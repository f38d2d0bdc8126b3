#include "kernel/Passes.h"

#include "kernel/passes/AlignRows.h"
#include "kernel/passes/BalanceAdditions.h"
#include "kernel/passes/ComposeSteps.h"
#include "kernel/passes/CoverShortRows.h"
#include "kernel/passes/ExpandVectors.h"
#include "kernel/passes/FlattenStorage.h"
#include "kernel/passes/ForwardStores.h"
#include "kernel/passes/InterleaveLanes.h"
#include "kernel/passes/JoinVectors.h"
#include "kernel/passes/MarkSafeLoads.h"
#include "kernel/passes/MendGhosts.h"
#include "kernel/passes/MergeArms.h"
#include "kernel/passes/OverrunRows.h"
#include "kernel/passes/PeelEdges.h"
#include "kernel/passes/PeelEnds.h"
#include "kernel/passes/PinLoads.h"
#include "kernel/passes/PlaceValues.h"
#include "kernel/passes/PredicateBranches.h"
#include "kernel/passes/ReuseRegisters.h"
#include "kernel/passes/ShareValues.h"
#include "kernel/passes/SlideWindows.h"
#include "kernel/passes/StrideLoops.h"
#include "kernel/passes/UnrollAndJam.h"
#include "kernel/passes/Vectorize.h"

namespace stencilc::kernel {

std::span<const Pass> passes() {
  static constexpr Pass All[] = {
      // On points whose elements have coordinates.
      {"peel-edges", peelEdges},
      {"compose-steps", composeSteps},
      {"share-values", shareValues},
      {"stride-loops", strideLoops},
      {"unroll-and-jam", unrollAndJam},
      {"mend-ghosts", mendGhosts},
      {"mark-safe-loads", markSafeLoads},
      {"flatten-storage", flattenStorage},
      // On points whose elements have addresses.
      {"merge-arms", mergeArms},
      {"vectorize", vectorize},
      {"forward-stores", forwardStores},
      {"cover-short-rows", coverShortRows},
      {"slide-windows", slideWindows},
      {"balance-additions", balanceAdditions},
      {"interleave-lanes", interleaveLanes},
      {"peel-ends", peelEnds},
      {"overrun-rows", overrunRows},
      {"align-rows", alignRows},
      {"reuse-registers", reuseRegisters},
      {"join-vectors", joinVectors},
      {"pin-loads", pinLoads},
      {"place-values", placeValues},
      // On statements.
      {"predicate-branches", predicateBranches},
      {"expand-vectors", expandVectors},
  };
  return All;
}

} // namespace stencilc::kernel
