#include "frontend/suggest/Activity.h"

#include <algorithm>
#include <utility>

namespace stencilc::frontend::outline {

void Activity::add(const Access &A, ArrayNumbers &Arrays) {
  ++Counts[{Arrays[A.Array], A.From & ~SumOfCounters, A.IsStore, A.IsShifted}];
}

void Activity::add(const Activity &Other) {
  for (const auto &[Kind, Count] : Other.Counts)
    Counts[Kind] += Count;
  Flows.insert(Other.Flows.begin(), Other.Flows.end());
}

void Activity::addAliases(const Function &F, ArrayNumbers &Arrays) {
  for (const auto &[A, B] : F.Aliases)
    Flows.insert({Flow{Arrays[A], Arrays[B]}, Flow{Arrays[B], Arrays[A]}});
}

void Activity::addCall(const Activity &Called, const Function &Callee,
                       const Call &Site, ArrayNumbers &Arrays) {
  const size_t Passed =
      std::min(Callee.Parameters.size(), Site.Arguments.size());
  std::map<int, int> Arguments;
  for (size_t Number = 0; Number < Passed; ++Number)
    Arguments[Arrays[Callee.Parameters[Number]]] =
        Arrays[Site.Arguments[Number].Array];
  const auto InCaller = [&](int Array) {
    const auto Argument = Arguments.find(Array);
    return Argument == Arguments.end() ? Array : Argument->second;
  };
  for (const auto &[Own, Count] : Called.Counts) {
    AccessKind Kind = Own;
    Kind.Array = InCaller(Own.Array);
    Kind.From = 0;
    for (size_t Number = 0; Number < Passed; ++Number)
      if (Own.From & parameterBit(Number))
        Kind.From |= Site.Arguments[Number].From & ~SumOfCounters;
    if (Kind.Array && (Kind.From || Kind.Axes))
      Counts[Kind] += Count;
  }
  for (Flow Each : Called.Flows) {
    Each.From = InCaller(Each.From);
    Each.To = InCaller(Each.To);
    if (Each.From && Each.To)
      Flows.insert(Each);
  }
}

bool Activity::isOverSpace(const Loop &L) const {
  int Axes = 0;
  double Moving = 0, Fixed = 0;
  // The most axes of a load and of a store that move with the counter.
  int LoadAxes = -1, StoreAxes = -1;
  for (const auto &[Kind, Count] : Counts) {
    if (Kind.From & L.Counter) {
      int &Most = Kind.IsStore ? StoreAxes : LoadAxes;
      Most = std::max(Most, Kind.Axes);
    }
    if (Kind.IsStore && Kind.Axes > 0) {
      Axes = std::max(Axes, Kind.Axes);
      (Kind.From & L.Counter ? Moving : Fixed) += Count;
    }
  }
  if (Axes == 0)
    return LoadAxes >= 0 || StoreAxes >= 0;
  // A loop over strips or points may do most of its work in scratch arrays,
  // between a gather and a scatter. But a time loop, too, may read a source and
  // record a trace.
  return Moving > Fixed ||
         (L.Counts == Hint::None && std::min(LoadAxes, StoreAxes) >= Axes - 1);
}

void Activity::repeatOverSpace(const Loop &L) {
  constexpr int64_t MostComponents = 9, TypicalSide = 100;
  constexpr int MostAxes = 3;
  const int64_t Trips = std::min(L.Trips.value_or(TypicalSide), TypicalSide);
  std::set<std::pair<int, bool>> Loads;
  std::set<std::pair<int, int>> Stores;
  for (const auto &[Inner, Count] : std::exchange(Counts, {})) {
    AccessKind Kind = Inner;
    Kind.From &= ~L.Counter;
    const bool Moves = Inner.From & L.Counter;
    Kind.Axes += Moves && Trips > MostComponents && Kind.Axes < MostAxes;
    // Further loops divide the grid into blocks, and add no work.
    Counts[Kind] += Count * (Inner.Axes < MostAxes ? Trips : 1);
    if (Kind.Axes > 0 && Kind.IsStore)
      Stores.emplace(Kind.Array, Kind.Axes);
    else if (Kind.Axes > 0)
      Loads.emplace(Kind.Array, Kind.IsShifted);
  }
  for (const auto &[From, IsShifted] : Loads)
    for (const auto &[To, Axes] : Stores)
      Flows.insert({From, To, IsShifted ? Axes : 0});
}

void Activity::repeatInPlace(const Loop &L, bool IsTimeLoop) {
  constexpr int64_t TypicalTrips = 10;
  const int64_t Trips = std::min(L.Trips.value_or(TypicalTrips), TypicalTrips);
  for (const auto &[Inner, Count] : std::exchange(Counts, {})) {
    AccessKind Kind = Inner;
    Kind.From &= ~L.Counter;
    Counts[Kind] += Count * Trips;
  }
  if (IsTimeLoop)
    for (Flow Each : std::exchange(Flows, {})) {
      Each.IsInInnerLoop = true;
      Flows.insert(Each);
    }
}

int Activity::feedbackAxes(bool OnlyOwn) const {
  std::map<int, std::set<int>> Reached;
  const auto LeadsTo = [&](int Start, int Goal) {
    const auto [Entry, IsNew] = Reached.try_emplace(Start, std::set{Start});
    for (std::vector Pending(IsNew, Start); !Pending.empty();) {
      const int From = Pending.back();
      Pending.pop_back();
      for (auto Next = Flows.lower_bound({From});
           Next != Flows.end() && Next->From == From; ++Next)
        if (Entry->second.insert(Next->To).second)
          Pending.push_back(Next->To);
    }
    return Entry->second.contains(Goal);
  };
  int Axes = 0;
  for (const Flow &Each : Flows)
    if (Each.StencilAxes > Axes && !(OnlyOwn && Each.IsInInnerLoop) &&
        LeadsTo(Each.To, Each.From))
      Axes = Each.StencilAxes;
  return Axes;
}

bool Activity::hasStencil() const {
  return std::ranges::any_of(Flows, &Flow::StencilAxes);
}

double Activity::work() const {
  double Sum = 0;
  for (const auto &[Kind, Count] : Counts)
    Sum += Kind.Axes > 0 ? Count : 0;
  return Sum;
}

} // namespace stencilc::frontend::outline
