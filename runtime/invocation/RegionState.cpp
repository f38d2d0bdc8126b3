// Idle states lie in one hash table for all threads. Thread-local ones would
// need destructors, which keep `dlclose` from unloading a library.
#include "invocation/RegionState.h"

#include <atomic>
#include <cstring>
#include <new>

namespace stencilc::runtime {
namespace {

/// The key is only a hint: whoever takes a state checks that it suits.
struct StateSlot {
  std::atomic<uint64_t> Key = 0;
  std::atomic<RegionState *> Idle = nullptr;
};

constexpr int SlotBits = 11, SlotsTried = 8;
constinit std::array<StateSlot, (1 << SlotBits) + SlotsTried> StateSlots;
constinit std::atomic<bool> HasStates = false;

uint64_t stateKeyOf(const stencilc_region *Region) {
  constexpr uint64_t Golden = 0x9E3779B97F4A7C15ULL;
  static thread_local char Thread;
  return ((reinterpret_cast<uintptr_t>(&Thread) * Golden ^
           reinterpret_cast<uintptr_t>(Region)) *
          Golden) |
         1;
}

/// The key's own slot, or else an unused one, or else one to take over.
StateSlot &slotFor(uint64_t Key) {
  StateSlot *const First = &StateSlots[Key >> (64 - SlotBits)];
  for (StateSlot &Each : std::span(First, SlotsTried))
    if (const uint64_t Seen = Each.Key.load(std::memory_order_relaxed);
        Seen == Key || !Seen)
      return Each;
  return First[Key / 2 % SlotsTried];
}

/// At exit and in dlclose, after the program's own destructors.
[[gnu::destructor(101)]] void freeStates() {
  if (HasStates)
    for (StateSlot &Each : StateSlots)
      if (Each.Idle)
        delete Each.Idle.exchange(nullptr);
}

} // namespace

RegionState *takeState(const stencilc_region &Region) try {
  std::unique_ptr<RegionState> Idle(
      slotFor(stateKeyOf(&Region)).Idle.exchange(nullptr));
  if (Idle && Idle->Region == &Region &&
      // NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): a mere cache.
      std::memcmp(&Idle->Descriptor, &Region, sizeof Region) == 0)
    return Idle.release();
  HasStates = true;
  return new RegionState(Region);
} catch (const std::bad_alloc &) {
  return nullptr;
}

void giveBack(RegionState *State) {
  const uint64_t Key = stateKeyOf(State->Region);
  StateSlot &Own = slotFor(Key);
  Own.Key.store(Key, std::memory_order_relaxed);
  delete Own.Idle.exchange(State);
}

} // namespace stencilc::runtime
