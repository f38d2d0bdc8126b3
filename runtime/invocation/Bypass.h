// Lets whole invocations run as written for the price of a few instructions,
// once an earlier one of the same size has been told to. A loop as written is
// always right, so a mistake here can only cost time.
#ifndef STENCILC_RUNTIME_INVOCATION_BYPASS_H
#define STENCILC_RUNTIME_INVOCATION_BYPASS_H

#include "base/Box.h"

#include <array>
#include <cstdint>

namespace stencilc::runtime {

/// One thread's. It is defined here so that the entry need not call it.
class Bypass {
public:
  /// Lets at most `Invocations` more through, of `Steps` steps each, and
  /// returns how many.
  Int open(const stencilc_region &Region, const stencilc_value *Parameters,
           Int Steps, Int Invocations) {
    constexpr Int Most = 256;
    if (Region.small_grids.has_sizes_in_memory || Invocations < 1)
      return 0;
    const uint64_t Key = keyOf(Region, Parameters);
    return (slotOf(Key) = {Key, Steps, std::min(Invocations, Most)}).Left;
  }

  /// The steps that are to run as written; 0 if the entry must decide.
  Int take(const stencilc_region &Region, const stencilc_value *Parameters) {
    const uint64_t Key = keyOf(Region, Parameters);
    Permit &Own = slotOf(Key);
    if (Own.Key != Key || Own.Left == 0)
      return 0;
    --Own.Left;
    return Own.Steps;
  }

private:
  struct Permit {
    uint64_t Key;
    Int Steps, Left;
  };
  static constexpr int PermitBits = 8;

  static uint64_t keyOf(const stencilc_region &Region,
                        const stencilc_value *Parameters) {
    constexpr uint64_t Golden = 0x9E3779B97F4A7C15ULL;
    const stencilc_small_grids &Sizes = Region.small_grids;
    uint64_t Key = reinterpret_cast<uintptr_t>(&Region) * Golden;
    for (int Number = 0; Number < Sizes.size_count; ++Number)
      Key = (Key + Parameters[Sizes.size_parameters[Number]].i) * Golden;
    return Key;
  }
  Permit &slotOf(uint64_t Key) { return Permits[Key >> (64 - PermitBits)]; }

  std::array<Permit, 1 << PermitBits> Permits{};
};

} // namespace stencilc::runtime

#endif
