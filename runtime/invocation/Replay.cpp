#include "invocation/Replay.h"

#include "core/Effects.h"
#include "core/Storage.h"
#include "stencilc/replay.h"

#include <optional>
#include <utility>

namespace stencilc::runtime {

constexpr Int MostReplayedSteps = 1 << 14;

/// All the memory that the stages and the control access.
static AddressSet memoryOfRegion(const Instance &Inst, Int Steps) {
  const stencilc_region &Region = *Inst.Region;
  std::vector<Lattice> All;
  for (int Buffer = 0; Buffer < Region.buffer_count; ++Buffer)
    addBuffer(Inst, Buffer, Steps, All);
  for (int Number = 0; Number < Region.guards.scalar_count; ++Number)
    if (const stencilc_scalar Each = Region.guards.scalar(&Inst.Block, Number);
        !Each.host_read)
      addScalar(Each, All);
  std::vector<AddressRange> Ranges;
  Ranges.reserve(All.size());
  for (const Lattice &Each : All)
    Ranges.push_back(
        {static_cast<uintptr_t>(Each.Begin), static_cast<uintptr_t>(Each.End)});
  return AddressSet(std::move(Ranges));
}

/// Appends the memory that host code reads, or writes, in a step.
static void listRanges(const Instance &Inst, Int Step, bool Written,
                       size_t MostRanges, std::vector<AddressRange> &Into) {
  const stencilc_host_effects &Host = Inst.Region->host;
  for (const stencilc_host_range &Each :
       std::span(Host.ranges, Host.range_count)) {
    if ((Each.written != 0) != Written)
      continue;
    stencilc_value Items;
    Each.items(&Inst.Block, Step, &Items);
    for (Int Item = 0; Item < Items.i && Into.size() <= MostRanges; ++Item) {
      std::array<stencilc_value, 2> Place{};
      Each.place(&Inst.Block, Step, Item, Place.data());
      const auto Begin = reinterpret_cast<uintptr_t>(Place[0].p);
      if (Place[1].i > 0)
        Into.push_back({Begin, Begin + Place[1].i});
    }
  }
}

/// Ends the batch before host code stores to the region's memory, and watches
/// what host code reads.
const char *Replay::planRanges(const Instance &Inst, Int &Steps) {
  constexpr size_t MostRanges = 1 << 18;
  std::optional<AddressSet> Own;
  std::vector<AddressRange> Read, Written;
  for (Int Step = 0; Step < Steps; ++Step) {
    const size_t Known = Read.size();
    Written.clear();
    listRanges(Inst, Step, true, MostRanges, Written);
    listRanges(Inst, Step, false, MostRanges, Read);
    if (!Written.empty() && !Own)
      Own = memoryOfRegion(Inst, Steps);
    const bool Overlaps = std::ranges::any_of(
        Written, [&](const AddressRange &Each) { return Own->meets(Each); });
    if (!Overlaps && std::max(Read.size(), Written.size()) <= MostRanges)
      continue;
    if (Step == 0)
      return Overlaps ? "overlap" : "host-statement";
    Read.resize(Known);
    Steps = Step;
  }
  Steps = Stores.watch(Inst, AddressSet(std::move(Read)), Steps);
  return Steps == 0 || (Inst.Region->mpi && !Stores.empty()) ? "host-statement"
                                                             : nullptr;
}

/// The first step whose reductions something reads, or `Steps`.
static Int firstReadStep(const Instance &Inst, Int Steps) {
  const auto Demand = Inst.Region->control.demand;
  for (Int Step = 0; Demand && Step < Steps; ++Step)
    if (Demand(&Inst.Block, Step) & (STENCILC_KEPT | STENCILC_TESTED))
      return Step;
  return Steps;
}

const char *Replay::plan(const Instance &Inst, Int &Steps) {
  // A batch of this length may gain more by skipping steps than by going on.
  constexpr Int WorthSkipping = 64;
  const stencilc_region &Region = *Inst.Region;
  Stores.clear();
  KeepsReductions = false;
  Exits.clear();
  if (!Region.host.replays)
    return nullptr;
  const Int First = firstReadStep(Inst, Steps);
  if (Region.mpi || (Region.fast_forward.skip && First >= WorthSkipping))
    Steps = std::min(Steps, First + 1);
  KeepsReductions = First + 1 < Steps;
  if (!KeepsReductions && !Region.host.range_count && !Region.host.input_count)
    return nullptr;
  Steps = std::min(Steps, MostReplayedSteps);
  if (const char *Failed = planRanges(Inst, Steps))
    return Failed;
  ReductionCount = Region.reduction_count;
  ExitCount = Region.host.exit_count;
  Places = std::span(Region.host.places, Region.stage_count);
  IsKept.assign(Steps, false);
  Reductions.resize(KeepsReductions ? Steps * ReductionCount : 0);
  Exits.resize(Steps * ExitCount);
  return nullptr;
}

void Replay::keep(Int Step, const stencilc_value *Reduced) {
  if (!KeepsReductions)
    return;
  IsKept[Step] = true;
  std::copy_n(Reduced, ReductionCount, &Reductions[Step * ReductionCount]);
}

void Replay::begin(const Instance &Inst, Int Steps,
                   const stencilc_value *Reduced, stencilc_value *ExitValues) {
  ExitValues[Inst.Region->host.exit_count].p = this;
  Current = -1;
  Count = Steps;
  // Host code does nothing that lasts with the reductions of the other steps,
  // so any that it can compute with will do.
  for (Int Step = 0; Step < Steps && !Exits.empty(); ++Step)
    callAsProgram(0, Step, [&] {
      Inst.Region->control.exit_values(
          &Inst.Block, Step,
          IsKept[Step] ? &Reductions[Step * ReductionCount] : Reduced,
          &Exits[Step * ExitCount]);
    });
  Stores.rewind();
  nextStep(ExitValues);
}

void Replay::nextStep(stencilc_value *ExitValues) {
  if (++Current >= Count)
    return;
  Stores.advanceTo(Current, 0);
  if (!Exits.empty())
    std::copy_n(&Exits[Current * ExitCount], ExitCount, ExitValues);
}

void Replay::reveal(int Place) {
  if (Current < Count)
    Stores.advanceTo(Current,
                     std::ranges::lower_bound(Places, Place) - Places.begin());
}

void Replay::end() {
  if (Count)
    Stores.advanceTo(std::exchange(Count, 0), 0);
}

} // namespace stencilc::runtime

// NOLINTBEGIN(readability-identifier-naming): the names are the C header's.
void stencilc_replay(void *replay, void *exit_values) {
  static_cast<stencilc::runtime::Replay *>(replay)->nextStep(
      static_cast<stencilc_value *>(exit_values));
}

void stencilc_reveal(void *replay, int place) {
  static_cast<stencilc::runtime::Replay *>(replay)->reveal(place);
}
// NOLINTEND(readability-identifier-naming)
