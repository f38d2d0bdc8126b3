// Stages that together fill a box are evaluated zone by zone. A face whose
// cells are set, copied or left alone is a wall. Any other must do what the
// middle does, under some rule for the reads that leave the box.
#include "analysis/LinearStore.h"
#include "analysis/Restated.h"
#include "analysis/Weights.h"
#include "analysis/Zones.h"
#include "ir/Affine.h"

#include <algorithm>
#include <span>
#include <utility>

namespace stencilc::analysis {

using namespace ir;

namespace {

constexpr std::array Rules = {Wall::Fixed, Wall::Copy, Wall::Mirror,
                              Wall::Periodic};

class Straightener {
public:
  /// `Main` is the one in `Group` that covers the middle.
  Straightener(const Region &R, std::span<const Stage> Group, const Stage &Main,
               const Domain &Whole)
      : R(R), Group(Group), Main(Main), Whole(Whole), Parts(R, Whole) {}

  /// The sweep, then a stage for each zone of a wall. Empty if there is no
  /// rule.
  std::vector<Stage> run();

  PerWall<Wall> Walls{};

private:
  std::optional<Store> storeIn(const Zone &Where) const;
  bool isWall(const Zone &Where) const;
  std::optional<LinearStore> formIn(const Zone &Where) const;
  bool followsRules(const Zone &Where) const;
  Expr underRules(Expr E) const;

  const Region &R;
  std::span<const Stage> Group;
  const Stage &Main;
  Domain Whole;
  Zones Parts;
  LinearStore Middle;
};

} // namespace

/// The last store wins. One under a mask leaves what an earlier one stored.
std::optional<Store> Straightener::storeIn(const Zone &Where) const {
  std::optional<Store> Last;
  for (const Stage &S : Group) {
    if (!Parts.covers(S, Where))
      continue;
    Store Own = S.Stores[0];
    Own.Value = Parts.decide(Own.Value, Where);
    Own.Condition = Parts.decide(Own.Condition, Where);
    if (constantOf(Own.Condition) == 0)
      continue;
    if (constantOf(Own.Condition))
      Own.Condition = nullptr;
    if (Own.Condition && Last) {
      Own.Value = select(Own.Condition, Own.Value, Last->Value);
      Own.Condition =
          Last->Condition ? either(Own.Condition, Last->Condition) : nullptr;
    }
    Last = Own;
  }
  return Last;
}

bool Straightener::isWall(const Zone &Where) const {
  const std::optional<Store> Own = storeIn(Where);
  return !Own || (!Own->Condition &&
                  (Own->Value->Kind == Op::Load || !readsState(R, Own->Value)));
}

std::optional<LinearStore> Straightener::formIn(const Zone &Where) const {
  std::optional<Store> Own = storeIn(Where);
  if (!Own)
    return std::nullopt;
  Own->Value = Parts.withOffsets(Own->Value, Where);
  if (!Own->Value)
    return std::nullopt;
  Result<LinearStore> Form = linearize(R, *Own);
  if (auto *Found = std::get_if<LinearStore>(&Form))
    return std::move(*Found);
  return std::nullopt;
}

bool Straightener::followsRules(const Zone &Where) const {
  const std::optional<LinearStore> Own = formIn(Where);
  if (!Own || !haveEqualSums({Own->Source}, {Middle.Source}))
    return false;
  // For each load, the weights that it has here and those that it should have.
  std::map<Expr, std::array<std::vector<Expr>, 2>, ById> Weights;
  for (const auto &[Load, Weight] : Own->Weights)
    Weights[Load][0].push_back(Weight);
  for (const auto &[Load, Weight] : Middle.Weights) {
    Access Element = Load->Element;
    for (int Axis = 0; Axis < R.Axes; ++Axis) {
      Index &At = Element.At[Axis];
      if (At.Offset == 0 || At.Offset != Where[Axis])
        continue;
      const Wall Rule = Walls[Axis][At.Offset > 0];
      if (Rule == Wall::Periodic)
        At = {Index::Form::Wrapped, At.Offset, Whole[Axis].Lo.Start,
              Whole[Axis].Hi.Start};
      else if (Rule != Wall::Fixed)
        At.Offset = Rule == Wall::Copy ? 0 : -At.Offset;
    }
    Weights[load(Element, Load->ValueType)][1].push_back(Weight);
  }
  return std::ranges::all_of(Weights, [](const auto &Entry) {
    return haveEqualSums(Entry.second[0], Entry.second[1]);
  });
}

/// An expression of the middle, made to hold for all the sweep's points.
Expr Straightener::underRules(Expr E) const {
  return rewrite(Parts.withOffsets(E, {}), [&](Expr N) {
    if (N->Kind != Op::Load || !isWritten(R, N->Element.Buffer))
      return N;
    Access Element = N->Element;
    for (int Axis = 0; Axis < R.Axes; ++Axis) {
      Index &At = Element.At[Axis];
      if (const Wall Rule = Walls[Axis][At.Offset > 0];
          At.Offset != 0 && Rule != Wall::Fixed)
        At = {Rule == Wall::Periodic ? Index::Form::Wrapped
                                     : Index::Form::Clamped,
              At.Offset, Whole[Axis].Lo.Start, Whole[Axis].Hi.Start};
    }
    return load(Element, N->ValueType);
  });
}

std::vector<Stage> Straightener::run() {
  const std::optional<LinearStore> Form = formIn({});
  if (!Form || isWall({}))
    return {};
  Middle = *Form;
  for (const auto &[Load, Weight] : Middle.Weights)
    for (const Index &At : Load->Element.At)
      if (std::abs(At.Offset) > 1)
        return {};

  Stage Sweep = Main;
  Sweep.Domain = Parts.domainOf({});
  PerWall<bool> Swept{};
  for (int Axis = 0; Axis < R.Axes; ++Axis)
    for (const int High : {0, 1}) {
      Zone Face{};
      Face[Axis] = High ? 1 : -1;
      if (isWall(Face))
        continue;
      Swept[Axis][High] = true;
      const auto End = High ? &Range::Hi : &Range::Lo;
      Sweep.Domain[Axis].*End = Whole[Axis].*End;
      if (std::ranges::none_of(Rules, [&](Wall Rule) {
            Walls[Axis][High] = Rule;
            return followsRules(Face);
          }))
        return {};
    }

  std::vector<Stage> Stages(1);
  for (const Zone &Where : Parts.all()) {
    bool Inside = true;
    for (int Axis = 0; Axis < R.Axes; ++Axis)
      Inside &= Where[Axis] == 0 || Swept[Axis][Where[Axis] > 0];
    if (Inside ? !followsRules(Where) : !isWall(Where))
      return {};
    if (const std::optional<Store> Own = storeIn(Where); Own && !Inside)
      Stages.push_back({.Where = Main.Where,
                        .Domain = Parts.domainOf(Where),
                        .Order = Main.Order,
                        .Stores = {*Own}});
  }
  Sweep.Stores = {*storeIn({})};
  Sweep.Stores[0].Value = underRules(Sweep.Stores[0].Value);
  // Only the middle's contributions are known, and they must cover the sweep.
  if (Swept != PerWall<bool>{})
    Sweep.ReductionUpdates.clear();
  for (ReductionUpdate &Term : Sweep.ReductionUpdates) {
    Term.Value = underRules(Parts.decide(Term.Value, {}));
    Term.Condition = Parts.decide(Term.Condition, {});
    if (constantOf(Term.Condition).value_or(0) != 0)
      Term.Condition = nullptr;
  }
  std::erase_if(Sweep.ReductionUpdates,
                [](const ReductionUpdate &Term) { return !Term.Value; });
  Stages[0] = std::move(Sweep);
  return Stages;
}

/// Whether the stage has more than a few points along every axis.
static bool isWide(const Region &R, const Stage &S) {
  return std::all_of(
      S.Domain.begin(), S.Domain.begin() + R.Axes, [](const Range &Of) {
        return constantDifference(Of.Hi.Start, Of.Lo.Start)
                   .value_or(LeastZonedExtent) >= LeastZonedExtent;
      });
}

/// The box that the stages fill, if all their bounds are within one of its own.
static std::optional<Domain>
boxOf(const Region &R, std::span<const Stage> Group, const Stage &Main) {
  Domain Whole = Main.Domain;
  for (int Axis = 0; Axis < R.Axes; ++Axis) {
    Expr &Lo = Whole[Axis].Lo.Start, &Hi = Whole[Axis].Hi.Start;
    for (const Stage &S : Group) {
      if (constantDifference(Lo, S.Domain[Axis].Lo.Start) > 0)
        Lo = S.Domain[Axis].Lo.Start;
      if (constantDifference(S.Domain[Axis].Hi.Start, Hi) > 0)
        Hi = S.Domain[Axis].Hi.Start;
    }
    for (const Stage &S : Group)
      for (const Bound &End : {S.Domain[Axis].Lo, S.Domain[Axis].Hi})
        if (constantDifference(End.Start, Lo).value_or(2) > 1 &&
            constantDifference(Hi, End.Start).value_or(2) > 1)
          return std::nullopt;
  }
  return Whole;
}

/// The stages from `First` on that store to one buffer, and do not look at what
/// the others store.
static std::span<const Stage> groupAt(const Region &R, size_t First) {
  size_t End = First;
  for (; End < R.Stages.size() && storesItsPoint(R.Stages[End]); ++End) {
    const Store &Own = R.Stages[End].Stores[0];
    if (Own.Element != R.Stages[First].Stores[0].Element ||
        std::ranges::any_of(loadsUnder({Own.Value, Own.Condition}),
                            [&](const Access &Element) {
                              return Element.Buffer == Own.Element.Buffer &&
                                     Element != Own.Element;
                            }))
      break;
  }
  return std::span(R.Stages).subspan(First, End - First);
}

/// A stage that reads its own point's older level must be the only one there.
static bool overwritesWhatItReads(const Region &R, std::span<const Stage> Group,
                                  const Domain &Whole) {
  const Zones Parts(R, Whole);
  for (const Zone &Where : Parts.all()) {
    bool Stored = false;
    for (const Stage &S : Group)
      if (Parts.covers(S, Where) && std::exchange(Stored, true) &&
          loadsFrom({S.Stores[0].Value, S.Stores[0].Condition},
                    S.Stores[0].Element.Buffer))
        return true;
  }
  return false;
}

void straightenEdges(Restated &Step) {
  const Region &R = Step.Region;
  std::vector<Stage> Stages;
  for (size_t First = 0; First < R.Stages.size();) {
    const std::span<const Stage> Group = groupAt(R, First);
    const auto Main = std::ranges::find_if(
        Group, [&](const Stage &S) { return isWide(R, S); });
    const std::optional<Domain> Whole =
        Main == Group.end() ? std::nullopt : boxOf(R, Group, *Main);
    std::vector<Stage> Straight;
    PerWall<Wall> Walls{};
    if (Whole && !overwritesWhatItReads(R, Group, *Whole)) {
      Straightener Attempt(R, Group, *Main, *Whole);
      Straight = Attempt.run();
      Walls = Attempt.Walls;
    }
    if (Straight.empty()) {
      Stages.push_back(R.Stages[First++]);
      continue;
    }
    Step.Mirrors.resize(Stages.size() + 1);
    for (int Axis = 0; Axis < R.Axes; ++Axis)
      for (const int High : {0, 1})
        Step.Mirrors.back()[Axis][High] = Walls[Axis][High] == Wall::Mirror;
    Step.Requires.push_back(Zones(R, *Whole).assumption());
    Stages.insert(Stages.end(), Straight.begin(), Straight.end());
    First += Group.size();
  }
  Step.Region.Stages = std::move(Stages);
}

} // namespace stencilc::analysis
