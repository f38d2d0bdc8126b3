#include "chain/Schedule.h"

#include <atomic>
#include <utility>

namespace stencilc::runtime::chain {

Shape shapeOf(const Instance &Inst, const Configuration &C, Int Steps,
              Reducing Reduces) {
  Shape S{.Steps = Steps, .Reduces = Reduces};
  for (int Axis = 0; Axis < Inst.Region->axes; ++Axis) {
    if (C.Tile[1 + Axis] < Inst.Space.extent(Axis))
      S.Tile[Axis] = C.Tile[1 + Axis];
    if (C.Wavefront[Axis]) {
      S.Lead = Axis;
      S.MostSkew = C.Wavefront[Axis];
    }
  }
  S.Bands = std::clamp<Int>(Inst.Space.extent(S.Lead) / 4, 1, C.Threads);
  return S;
}

namespace {

/// A schedule, with all that it depends on.
struct Remembered {
  const stencilc_region *Region;
  unsigned long long Id;
  std::vector<Box> Domains;
  std::vector<stencilc_value> AccessValues;
  Schedule Found;

  bool isFor(const Instance &Inst, const Shape &Asked) const {
    const auto SameBox = [](const Box &A, const Box &B) {
      return std::ranges::equal(A.lo, B.lo) && std::ranges::equal(A.hi, B.hi);
    };
    const auto SameValue = [](stencilc_value A, stencilc_value B) {
      return A.i == B.i;
    };
    return Region == Inst.Region && Id == Region->id && Found.Asked == Asked &&
           std::ranges::equal(Domains, Inst.Space.Domains, SameBox) &&
           std::ranges::equal(AccessValues, Inst.AccessValues, SameValue);
  }
};

/// The latest schedules. Nobody waits for it: a thread that finds it in use, as
/// a forked child may for ever, does without.
class ScheduleCache {
public:
  using Entry = std::shared_ptr<const Remembered>;

  Entry find(const Instance &Inst, const Shape &Asked) {
    if (InUse.test_and_set())
      return nullptr;
    Entry Match;
    for (size_t Slot = 0; Slot < std::min(Added, Capacity) && !Match; ++Slot)
      if ((*Entries[Slot])->isFor(Inst, Asked))
        Match = *Entries[Slot];
    InUse.clear();
    return Match;
  }

  void add(const Entry &New) {
    auto Owned = std::make_unique<Entry>(New);
    if (InUse.test_and_set())
      return;
    delete std::exchange(Entries[Added++ % Capacity], Owned.release());
    InUse.clear();
  }

  /// Frees the entries, and leaves the cache in use.
  void close() {
    if (!InUse.test_and_set())
      for (const Entry *Each : Entries)
        delete Each;
  }

private:
  static constexpr size_t Capacity = 256;
  /// These need no destructor, so a region may run in any other.
  std::array<const Entry *, Capacity> Entries{};
  size_t Added = 0;
  std::atomic_flag InUse;
};

constinit ScheduleCache RecentSchedules;

[[gnu::destructor]] void forgetSchedules() { RecentSchedules.close(); }

} // namespace

std::shared_ptr<const Schedule> scheduleFor(const Instance &Inst,
                                            const Shape &Asked) {
  // An instance without arrays stands for a region that is soon destroyed.
  if (Inst.Arrays.empty())
    return std::make_shared<Schedule>(inspect(Inst, Asked));
  ScheduleCache::Entry Known = RecentSchedules.find(Inst, Asked);
  if (!Known) {
    Known = std::make_shared<Remembered>(
        Remembered{Inst.Region, Inst.Region->id, Inst.Space.Domains,
                   Inst.AccessValues, inspect(Inst, Asked)});
    RecentSchedules.add(Known);
  }
  return {Known, &Known->Found};
}

} // namespace stencilc::runtime::chain
