// What a thread keeps of a region from one invocation to the next, so that a
// loop which is entered again binds, checks and measures little.
#ifndef STENCILC_RUNTIME_INVOCATION_REGIONSTATE_H
#define STENCILC_RUNTIME_INVOCATION_REGIONSTATE_H

#include "invocation/Account.h"
#include "invocation/Referee.h"
#include "predict/Original.h"

#include <cstring>
#include <optional>
#include <vector>

namespace stencilc::runtime {

struct RegionState {
  explicit RegionState(const stencilc_region &Described)
      : Region(&Described), Bounds(Described.stage_count) {
    std::memcpy(&Descriptor, Region, sizeof Descriptor);
  }

  const stencilc_region *Region;
  /// A copy, which tells the region from one that a library loaded later has at
  /// the same address.
  stencilc_region Descriptor;
  std::vector<Box> Bounds; ///< Room for what the region's `bounds` gives.
  RegionCache Kept;
  FixedCosts Overheads;
  Referee Timer;
  /// Absent if the invocation has needed neither a batch nor the log so far.
  std::optional<Invocation> Current;
  /// Present during an invocation, if the log or the summary is asked for.
  std::optional<Account> Counted;
};

/// The state that this thread last gave back for the region, or a new one; null
/// if there is no memory. The caller alone has it until it gives it back, so a
/// recursive invocation gets another. Neither function takes a lock.
RegionState *takeState(const stencilc_region &Region);
void giveBack(RegionState *State);

} // namespace stencilc::runtime

#endif
