// The entry of a loop that every thread of an OpenMP team runs.
#include "core/Meeting.h"
#include "core/Settings.h"
#include "stencilc/call_site.h"

#include <algorithm>
#include <climits>
#include <cstring>
#include <utility>

namespace stencilc::runtime {
namespace {

/// Zero bytes are a valid value.
struct Seat {
  long long Skips, Leads;
  Seat *Host; ///< The seat whose `Held` and `Guests` all threads use.

  stencilc_entry *Entry;
  const void *Parameters;
  void *ExitValues;
  long long Steps;
  Seat *Next; ///< In the host's list of guests.

  Meeting Held;
  std::atomic<Seat *> Guests; ///< All threads but the leader.
};
static_assert(sizeof(Seat) <= STENCILC_SEAT_WORDS * sizeof(long long));

bool agrees(const Seat &Guest, const Seat &Leader, int ParameterCount) {
  return Guest.Entry == Leader.Entry && Guest.Parameters && Leader.Parameters &&
         std::memcmp(Guest.Parameters, Leader.Parameters,
                     ParameterCount * sizeof(stencilc_value)) == 0;
}

void lead(Seat &Leader, long long *Invocation, int ParameterCount,
          int ExitValueCount) {
  Meeting &Held = Leader.Host->Held;
  Held.gather();
  // Only the leader could compare its scalars with the steps as written.
  bool MayRun = Leader.Parameters && !settings().Verify;
  for (const Seat *Each = Leader.Host->Guests; Each; Each = Each->Next)
    MayRun &= agrees(*Each, Leader, ParameterCount);
  // A thread that is alone may start threads as usual.
  Meeting::led() = Held.size() > 1 ? &Held : nullptr;
  Leader.Steps = Leader.Entry(Invocation, MayRun ? Leader.Parameters : nullptr,
                              Leader.ExitValues);
  Meeting::led() = nullptr;
  Leader.Skips = MayRun ? std::exchange(Invocation[0], 0) : LLONG_MAX;
  for (Seat *Each = Leader.Host->Guests; Each; Each = Each->Next) {
    Each->Steps = Leader.Steps;
    Each->Skips = Leader.Skips;
    if (Leader.Steps > 0)
      std::memcpy(Each->ExitValues, Leader.ExitValues,
                  ExitValueCount * sizeof(stencilc_value));
  }
  Held.adjourn();
}

} // namespace
} // namespace stencilc::runtime

using stencilc::runtime::Seat;

void stencilc_join(void *Own, void *Meeting) {
  Seat &Self = *static_cast<Seat *>(Own);
  Self.Host = static_cast<Seat *>(Meeting);
  Self.Host->Held.join();
  if (!Self.Leads)
    Self.Next = Self.Host->Guests.exchange(&Self);
}

long long stencilc_share(void *Own, stencilc_entry *Entry, void *Invocation,
                         const void *Parameters, int ParameterCount,
                         void *ExitValues, int ExitValueCount) {
  Seat &Self = *static_cast<Seat *>(Own);
  Self.Entry = Entry;
  Self.Parameters = Parameters;
  Self.ExitValues = ExitValues;
  if (Self.Leads)
    lead(Self, static_cast<long long *>(Invocation), ParameterCount,
         ExitValueCount);
  else
    Self.Host->Held.serve();
  return Self.Steps;
}
