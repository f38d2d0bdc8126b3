#include "cpu/WriteLog.h"

#include "core/Elements.h"
#include "core/Storage.h"

#include <cstring>
#include <unordered_map>

namespace stencilc::runtime {

constexpr size_t MostLoggedBytes = 1 << 24;

/// A probe costs as much as some tens of updates, so the log pays only for a
/// small part of a large grid.
static double mostProbes(const Box &Grid) {
  return std::clamp<double>(pointsIn(Grid) / 16, 1 << 13, 1 << 18);
}

AddressSet::AddressSet(std::vector<AddressRange> Unsorted) {
  std::ranges::sort(Unsorted, {}, &AddressRange::Begin);
  for (const AddressRange &Each : Unsorted)
    if (!Ranges.empty() && Each.Begin <= Ranges.back().End)
      Ranges.back().End = std::max(Ranges.back().End, Each.End);
    else
      Ranges.push_back(Each);
}

bool AddressSet::meets(AddressRange Other) const {
  const auto First =
      std::ranges::upper_bound(Ranges, Other.Begin, {}, &AddressRange::End);
  return First != Ranges.end() && First->Begin < Other.End;
}

bool AddressSet::holds(AddressRange Other) const {
  const auto First =
      std::ranges::upper_bound(Ranges, Other.Begin, {}, &AddressRange::End);
  return First != Ranges.end() && First->Begin <= Other.Begin &&
         Other.End <= First->End;
}

Int WriteLog::turnOf(Int Step, int Stage, bool ByStep) const {
  const Int Period = Inst->Region->period;
  return (ByStep ? Period + Step : Step % Period) * Inst->Region->stage_count +
         Stage;
}

/// Bisects the points, and drops each half whose addresses miss those watched.
void WriteLog::findProbes(const Search &For, const Box &Points) {
  const stencilc_buffer &Buffer = Inst->buffers()[For.Store.buffer];
  const stencilc_array &Array = Inst->Arrays[For.Store.buffer];
  if (Room < 0)
    return;
  int Axis = 0;
  while (Axis < MaxAxes && extentOf(Points, Axis) == 1)
    ++Axis;
  if (Axis >= Buffer.table_axes) {
    const uintptr_t First =
        addressOf(*Inst, For.Store, For.Step, Points.lo, For.Item);
    AddressRange Hull = {First, First + Buffer.element_size};
    for (int Inner = Axis; Inner < MaxAxes; ++Inner)
      (Array.stride[Inner] < 0 ? Hull.Begin : Hull.End) +=
          Array.stride[Inner] * (extentOf(Points, Inner) - 1);
    if (!For.Watched.meets(Hull))
      return;
    if (pointsIn(Points) > Room && For.Watched.holds(Hull)) {
      Room = -1;
      return;
    }
    if (Axis == MaxAxes) {
      --Room;
      return Probes.push_back(
          {turnOf(For.Step, For.Store.stage, Buffer.by_step),
           {Points.lo[0], Points.lo[1], Points.lo[2]},
           memoryAt(First),
           Buffer.element_size});
    }
  }
  findProbes(For, partOf(Points, Axis, 0, 2));
  findProbes(For, partOf(Points, Axis, 1, 2));
}

Int WriteLog::watch(const Instance &Bound, const AddressSet &Watched,
                    Int Steps) {
  Inst = &Bound;
  Probes.clear();
  // Storage that is indexed by time needs probes of its own for each step.
  Room = growsWithTime(Bound) ? 1 << 18 : mostProbes(Bound.Space.Hull);
  const Int Period = Inst->Region->period;
  for (const stencilc_access &A : Inst->accesses()) {
    if (A.kind != STENCILC_STORE || Watched.empty())
      continue;
    const bool ByStep = Inst->buffers()[A.buffer].by_step;
    for (Int Step = 0; Step < std::min(Steps, ByStep ? Steps : Period);
         ++Step) {
      for (const auto &[At, Item] : Inst->Points[A.stage])
        findProbes({A, Watched, Step, Item},
                   {{At[0], At[1], At[2]}, {At[0] + 1, At[1] + 1, At[2] + 1}});
      if (const Box Points = ByStep ? Inst->Space.domainAt(A.stage, Step)
                                    : sweptHull(*Inst, A.stage, Steps);
          !Inst->stages()[A.stage].locate && !isEmpty(Points))
        findProbes({A, Watched, Step, 0}, Points);
    }
  }
  if (Room < 0)
    return 0;
  std::ranges::sort(Probes, {}, [](const Probe &Each) {
    return std::pair(Each.Turn, Each.At[0]);
  });
  const Int FirstByStep = turnOf(0, 0, true);
  size_t EachPeriod = 1, Bytes = 0;
  for (const Probe &Each : Probes)
    EachPeriod += Each.Turn < FirstByStep ? Each.Size : 0;
  Steps = std::min<Int>(Steps, MostLoggedBytes / EachPeriod * Period);
  std::unordered_map<const char *, size_t> Slots;
  for (Probe &Each : Probes) {
    Each.Current = Slots.try_emplace(Each.Element, Bytes).first->second;
    Each.Stored = Bytes + Each.Size;
    Bytes += Each.Size *
             (1 + (Each.Turn < FirstByStep ? ceilDiv(Steps, Period) : 1));
  }
  Values.resize(Bytes);
  PageProbe Memory;
  for (const Probe &Each : Probes) {
    if (!Memory.hasEntries(reinterpret_cast<uintptr_t>(Each.Element), 0, 1))
      return 0;
    std::memcpy(&Values[Each.Current], Each.Element, Each.Size);
  }
  return Steps;
}

/// Calls `Visit(Probe, Logged)` for the probes of a stage among these points.
template <typename Function>
void WriteLog::forEachProbe(Int Step, int Stage, const Box &Points,
                            Function Visit) {
  for (const bool ByStep : {false, true}) {
    const Int Turn = turnOf(Step, Stage, ByStep);
    const Int Round = ByStep ? 0 : Step / Inst->Region->period;
    for (auto Next = std::ranges::lower_bound(
             Probes, std::pair(Turn, Points.lo[0]), {},
             [](const Probe &P) { return std::pair(P.Turn, P.At[0]); });
         Next != Probes.end() && Next->Turn == Turn &&
         Next->At[0] < Points.hi[0];
         ++Next)
      if (rangeOf(Points, 1).holds(Next->At[1]) &&
          rangeOf(Points, 2).holds(Next->At[2]))
        Visit(*Next, &Values[Next->Stored + Round * Next->Size]);
  }
}

void WriteLog::record(Int Step, int Stage, const Box &Points) {
  forEachProbe(Step, Stage, Points, [](const Probe &Each, char *Logged) {
    std::memcpy(Logged, Each.Element, Each.Size);
  });
}

void WriteLog::rewind() {
  Replayed = 0;
  // Other threads may be reading the elements that no step changes.
  for (const Probe &Each : Probes)
    if (std::memcmp(Each.Element, &Values[Each.Current], Each.Size) != 0)
      std::memcpy(Each.Element, &Values[Each.Current], Each.Size);
}

void WriteLog::advanceTo(Int Step, int Stage) {
  if (Probes.empty())
    return;
  for (const Int Stages = Inst->Region->stage_count;
       Replayed < Step * Stages + Stage; ++Replayed)
    forEachProbe(Replayed / Stages, Replayed % Stages,
                 Inst->Space.domainAt(Replayed % Stages, Replayed / Stages),
                 [&](const Probe &Each, const char *Logged) {
                   // After a stage that changed nothing, host code may have.
                   char *Current = &Values[Each.Current];
                   if (std::memcmp(Current, Logged, Each.Size) == 0)
                     return;
                   std::memcpy(Current, Logged, Each.Size);
                   std::memcpy(Each.Element, Logged, Each.Size);
                 });
}

} // namespace stencilc::runtime
