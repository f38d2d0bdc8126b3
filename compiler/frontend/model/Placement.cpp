#include "frontend/model/Placement.h"

#include "frontend/model/FlatComponents.h"
#include "frontend/model/Normalise.h"
#include "frontend/model/Pieces.h"
#include "frontend/model/StageWriter.h"
#include "frontend/model/Switches.h"

#include <algorithm>
#include <numeric>
#include <span>
#include <utility>

namespace stencilc::frontend {

static std::vector<size_t> byWeight(const std::vector<Nest> &Nests,
                                    RegionContext &Context) {
  std::vector<size_t> Order(Nests.size());
  std::iota(Order.begin(), Order.end(), 0);
  std::vector<std::tuple<size_t, bool, bool, size_t>> Weight;
  Weight.reserve(Nests.size());
  for (const Nest &Each : Nests) {
    enterNest(Each, Context);
    const std::vector<Reference> References =
        referencesOf(Each, Context.Symbols);
    Weight.emplace_back(
        Each.Loops.size(), Each.Action.Address, !isShifted(Each, Context),
        std::ranges::count_if(References, [&](const Reference &Access) {
          return Context.Evolution.isWritten(Access.Address);
        }));
  }
  std::ranges::stable_sort(Order, std::greater(),
                           [&](size_t Number) { return Weight[Number]; });
  return Order;
}

/// Gives the region an axis for each loop of its largest nest.
static size_t chooseAxes(const Nest &Largest, RegionContext &Context) {
  Context.Builder.assume(nullptr, Largest.Action.Switches);
  if (Largest.Loops.empty())
    refuse(Obstacle::NoSweep, Context.Builder.Region.Where,
           "the loop holds no sweep over an array");
  if (Largest.Loops.size() > ir::MaxAxes)
    refuse(Obstacle::ManyDimensions, Largest.Action.Where,
           "the grid has more than three dimensions");
  return Context.Builder.Region.Axes = Largest.Loops.size();
}

/// Moves the nests whose loops touch no grid behind the others that have loops.
/// Returns the arrays that they store to.
static std::set<Expr> postponeSideLoops(std::span<size_t> Order,
                                        const std::vector<Nest> &Nests,
                                        RegionContext &Context) {
  const auto TouchesGrid = [&](size_t Number) {
    enterNest(Nests[Number], Context);
    return !Nests[Number].Action.Address ||
           std::ranges::any_of(referencesOf(Nests[Number], Context.Symbols),
                               [&](const Reference &Access) {
                                 return hasBuffer(Access, Nests[Number],
                                                  Context);
                               });
  };
  const auto Points = std::ranges::find_if(
      Order, [&](size_t Number) { return Nests[Number].Loops.empty(); });
  std::set<Expr> Arrays;
  for (const size_t Number :
       std::ranges::stable_partition(Order.begin(), Points, TouchesGrid))
    Arrays.insert(arrayAt(Nests[Number].Action.Address, Context.Symbols));
  return Arrays;
}

static void addSweep(const Nest &Placed, const IterationMap &Map, bool IsFirst,
                     RegionContext &Context) {
  StageWriter Only(Placed, Map, Context);
  if (Placed.Action.Address)
    Only.addStoreToFootprint();
  for (int Axis = 0; IsFirst && Axis < Context.Builder.Region.Axes; ++Axis)
    Context.MainDomain[Axis] = StageWriter::rangeOf(
        Map.Point[Axis].with(ir::step(), 0), boxOf(Placed.Loops));
  for (Interval &Range : Context.MainDomain)
    Range.First = Range.First.with(ir::step(), 0);
}

std::vector<IterationMap>
placeNests(std::vector<Nest> &Nests,
           const std::vector<Polynomial> &SharedExtents,
           RegionContext &Context) {
  std::vector<size_t> Order = byWeight(Nests, Context);
  const size_t Axes = chooseAxes(Nests[Order[0]], Context);
  std::vector<IterationMap> Maps(Nests.size());
  std::vector<size_t> Sweeps;
  // Translating the sweeps once, and discarding the stages, records the
  // footprints that the smaller nests need.
  const auto Survey = [&] {
    for (const size_t Number : std::exchange(Sweeps, {}))
      StageWriter(Nests[Number], Maps[Number], Context)
          .add(Nests[Number], Maps[Number]);
  };
  std::optional<std::set<Expr>> SideArrays;
  for (auto Next = Order.begin(); Next != Order.end(); ++Next) {
    if (Nests[*Next].Loops.size() < Axes) {
      Survey();
      if (!SideArrays)
        SideArrays = postponeSideLoops({Next, Order.end()}, Nests, Context);
    }
    Nest &Each = Nests[*Next];
    Context.Builder.assume(nullptr, Each.Action.Switches);
    if (splitIntoComponents(Nests, *Next, Context))
      return placeNests(Nests, SharedExtents, Context);
    Context.Builder.assume(Each.Enabled, Each.Action.Switches);
    prepare(Each, Context);
    const IterationMap &Map = Maps[*Next] = mapIterations(Each, Context);
    if (Map.Item)
      continue;
    allowEmpty(Each, SharedExtents, Context.Symbols);
    if (Each.Loops.size() < Axes) {
      alignArrays(*SideArrays, Each, Map, Context);
    } else {
      Sweeps.push_back(*Next);
      addSweep(Each, Map, Next == Order.begin(), Context);
    }
  }
  Survey();
  return Maps;
}

void findHull(const std::vector<Nest> &Nests,
              const std::vector<IterationMap> &Maps, RegionContext &Context) {
  for (int Axis = 0; Axis < Context.Builder.Region.Axes; ++Axis) {
    std::vector<Interval> Ranges = {Context.MainDomain[Axis]};
    for (size_t Number = 0; Number < Nests.size(); ++Number)
      if (!Maps[Number].Item)
        Ranges.push_back(StageWriter::rangeOf(Maps[Number].Point[Axis],
                                              boxOf(Nests[Number].Loops)));
    for (const auto &[Key, Shape] : Context.Existing)
      if (Shape.Footprint[Axis] && Key.first->IsWritten)
        Ranges.push_back(*Shape.Footprint[Axis]);
    // The pieces of a loop join up only once their neighbours are in.
    for (int Round = 0; Round < 2; ++Round)
      for (const Interval &Range : Ranges)
        Context.Hull.extendFootprint(Axis, Range);
  }
}

} // namespace stencilc::frontend
