// The table of accesses, as the inspector needs it: by stage and array.
#ifndef STENCILC_RUNTIME_CHAIN_USES_H
#define STENCILC_RUNTIME_CHAIN_USES_H

#include "core/Instance.h"

namespace stencilc::runtime::chain {

/// Some of a stage's accesses to an array, along one axis.
struct AxisAccess {
  AffinePart Map;
  bool Stores = false;
};

/// All that a stage does to one time level of a buffer.
struct Use {
  int Buffer = 0;
  Int StepOffset = 0;
  bool Stores = false;
  /// The distinct accesses. There are none if no stage writes the array, since
  /// they then cause no dependence.
  std::array<std::vector<AxisAccess>, MaxAxes> Along{};
};

/// For each stage.
std::vector<std::vector<Use>> listUses(const Instance &Inst);

/// The buffer that has the array's storage in step 0, and the array's level in
/// time. Arrays with different identities share no element.
std::pair<int, Int> identityOf(const Instance &Inst, const Use &U, Int Step);

} // namespace stencilc::runtime::chain

#endif
