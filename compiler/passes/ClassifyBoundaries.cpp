// Stages that together fill a box are evaluated on each part of it. A face
// whose cells are set, copied or left alone is a layer of boundary cells. Any
// other face must do what the interior does, under some boundary condition for
// the reads that leave the box.
#include "passes/ClassifyBoundaries.h"

#include "analysis/LinearStore.h"
#include "analysis/SplitBox.h"
#include "analysis/Stages.h"
#include "analysis/Weights.h"
#include "ir/Affine.h"

#include <algorithm>
#include <span>
#include <utility>

namespace stencilc::passes {

using namespace analysis;
using namespace ir;

namespace {

constexpr std::array Conditions = {
    BoundaryCondition::Dirichlet, BoundaryCondition::Neumann,
    BoundaryCondition::Mirror, BoundaryCondition::Periodic};

class BoundaryClassifier {
public:
  /// `Main` is the one in `Group` that covers the interior.
  BoundaryClassifier(const Region &R, std::span<const Stage> Group,
                     const Stage &Main, const Domain &Whole)
      : R(R), Group(Group), Main(Main), Whole(Whole), Parts(R, Whole) {}

  /// The sweep, then a stage for each part that is boundary cells. Empty if no
  /// boundary condition explains the stages.
  std::vector<Stage> run();

private:
  std::optional<Store> storeIn(const BoxPart &Where) const;
  bool isBoundary(const BoxPart &Where) const;
  std::optional<LinearStore> formIn(const BoxPart &Where) const;
  bool obeysConditions(const BoxPart &Where) const;
  Expr underConditions(Expr E) const;

  const Region &R;
  std::span<const Stage> Group;
  const Stage &Main;
  Domain Whole;
  SplitBox Parts;
  LinearStore Interior;
  PerSide<BoundaryCondition> Boundaries{};
};

} // namespace

/// The group's stores to a part as one. The last counts, but where its
/// condition fails, the value of an earlier one stays.
std::optional<Store> BoundaryClassifier::storeIn(const BoxPart &Where) const {
  std::optional<Store> Last;
  for (const Stage &S : Group) {
    if (!Parts.covers(S, Where))
      continue;
    Store Assignment = S.Stores[0];
    Assignment.Value = Parts.decide(Assignment.Value, Where);
    Assignment.Condition = Parts.decide(Assignment.Condition, Where);
    if (constantOf(Assignment.Condition) == 0)
      continue;
    if (constantOf(Assignment.Condition))
      Assignment.Condition = nullptr;
    if (Assignment.Condition && Last) {
      Assignment.Value =
          select(Assignment.Condition, Assignment.Value, Last->Value);
      Assignment.Condition = Last->Condition
                                 ? either(Assignment.Condition, Last->Condition)
                                 : nullptr;
    }
    Last = Assignment;
  }
  return Last;
}

bool BoundaryClassifier::isBoundary(const BoxPart &Where) const {
  const std::optional<Store> Assignment = storeIn(Where);
  return !Assignment ||
         (!Assignment->Condition && (Assignment->Value->Kind == Op::Load ||
                                     !readsState(R, Assignment->Value)));
}

std::optional<LinearStore>
BoundaryClassifier::formIn(const BoxPart &Where) const {
  std::optional<Store> Assignment = storeIn(Where);
  if (!Assignment)
    return std::nullopt;
  Assignment->Value = Parts.withOffsets(Assignment->Value, Where);
  if (!Assignment->Value)
    return std::nullopt;
  Result<LinearStore> Form = linearize(R, *Assignment);
  if (auto *Linear = std::get_if<LinearStore>(&Form))
    return std::move(*Linear);
  return std::nullopt;
}

/// Whether the part's weights are the interior's, once the reads that leave the
/// box are redirected.
bool BoundaryClassifier::obeysConditions(const BoxPart &Where) const {
  const std::optional<LinearStore> Assignment = formIn(Where);
  if (!Assignment || !haveEqualSums({Assignment->Source}, {Interior.Source}))
    return false;
  // For each load, the weights that it has here and those that it should have.
  std::map<Expr, std::array<std::vector<Expr>, 2>, ById> Weights;
  for (const auto &[Load, Weight] : Assignment->Weights)
    Weights[Load][0].push_back(Weight);
  for (const auto &[Load, Weight] : Interior.Weights) {
    Access Element = Load->Element;
    for (int Axis = 0; Axis < R.Axes; ++Axis) {
      Index &At = Element.At[Axis];
      if (At.Offset == 0 || At.Offset != Where[Axis])
        continue;
      const BoundaryCondition Condition = Boundaries[Axis][At.Offset > 0];
      if (Condition == BoundaryCondition::Periodic)
        At = {Index::Form::Wrapped, At.Offset, Whole[Axis].Lo.Start,
              Whole[Axis].Hi.Start};
      else if (Condition != BoundaryCondition::Dirichlet)
        At.Offset = Condition == BoundaryCondition::Neumann ? 0 : -At.Offset;
    }
    Weights[load(Element, Load->ValueType)][1].push_back(Weight);
  }
  return std::ranges::all_of(Weights, [](const auto &Entry) {
    return haveEqualSums(Entry.second[0], Entry.second[1]);
  });
}

/// An expression of the interior, made to hold for all the sweep's points.
Expr BoundaryClassifier::underConditions(Expr E) const {
  return rewrite(Parts.withOffsets(E, {}), [&](Expr N) {
    if (N->Kind != Op::Load || !isWritten(R, N->Element.Buffer))
      return N;
    Access Element = N->Element;
    for (int Axis = 0; Axis < R.Axes; ++Axis) {
      Index &At = Element.At[Axis];
      At = indexUnder(Boundaries[Axis][At.Offset > 0], At.Offset,
                      Whole[Axis].Lo.Start, Whole[Axis].Hi.Start);
    }
    return load(Element, N->ValueType);
  });
}

std::vector<Stage> BoundaryClassifier::run() {
  const std::optional<LinearStore> Form = formIn({});
  if (!Form || isBoundary({}))
    return {};
  Interior = *Form;
  for (const auto &[Load, Weight] : Interior.Weights)
    for (const Index &At : Load->Element.At)
      if (std::abs(At.Offset) > 1)
        return {};

  Stage Sweep = Main;
  Sweep.Domain = Parts.domainOf({});
  PerSide<bool> Swept{};
  for (int Axis = 0; Axis < R.Axes; ++Axis)
    for (const int High : {0, 1}) {
      BoxPart Face{};
      Face[Axis] = High ? 1 : -1;
      if (isBoundary(Face))
        continue;
      Swept[Axis][High] = true;
      const auto End = High ? &Range::Hi : &Range::Lo;
      Sweep.Domain[Axis].*End = Whole[Axis].*End;
      if (std::ranges::none_of(Conditions, [&](BoundaryCondition Condition) {
            Boundaries[Axis][High] = Condition;
            return obeysConditions(Face);
          }))
        return {};
    }

  std::vector<Stage> Stages(1);
  for (const BoxPart &Where : Parts.all()) {
    bool Inside = true;
    for (int Axis = 0; Axis < R.Axes; ++Axis)
      Inside &= Where[Axis] == 0 || Swept[Axis][Where[Axis] > 0];
    if (Inside ? !obeysConditions(Where) : !isBoundary(Where))
      return {};
    if (const std::optional<Store> Assignment = storeIn(Where);
        Assignment && !Inside)
      Stages.push_back({.Where = Main.Where,
                        .Domain = Parts.domainOf(Where),
                        .Order = Main.Order,
                        .Stores = {*Assignment}});
  }
  Sweep.Stores = {*storeIn({})};
  Sweep.Stores[0].Value = underConditions(Sweep.Stores[0].Value);
  // Only the interior's reduction updates are known, so they are dropped if the
  // sweep is larger.
  if (Swept != PerSide<bool>{})
    Sweep.ReductionUpdates.clear();
  for (ReductionUpdate &Term : Sweep.ReductionUpdates) {
    Term.Value = underConditions(Parts.decide(Term.Value, {}));
    Term.Update = Parts.decide(Term.Update, {});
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
                   .value_or(LeastSplitExtent) >= LeastSplitExtent;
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

/// The stages from `First` on that store to one buffer, and read no neighbours
/// in it.
static std::span<const Stage> groupAt(const Region &R, size_t First) {
  size_t End = First;
  for (; End < R.Stages.size() && storesItsPoint(R.Stages[End]); ++End) {
    const Store &Assignment = R.Stages[End].Stores[0];
    if (Assignment.Element != R.Stages[First].Stores[0].Element ||
        std::ranges::any_of(
            loadsUnder({Assignment.Value, Assignment.Condition}),
            [&](const Access &Element) {
              return Element.Buffer == Assignment.Element.Buffer &&
                     Element != Assignment.Element;
            }))
      break;
  }
  return std::span(R.Stages).subspan(First, End - First);
}

/// Whether a stage loads an element that an earlier one of the group has
/// stored.
static bool overwritesWhatItReads(const Region &R, std::span<const Stage> Group,
                                  const Domain &Whole) {
  const SplitBox Parts(R, Whole);
  for (const BoxPart &Where : Parts.all()) {
    bool Stored = false;
    for (const Stage &S : Group)
      if (Parts.covers(S, Where) && std::exchange(Stored, true) &&
          loadsFrom({S.Stores[0].Value, S.Stores[0].Condition},
                    S.Stores[0].Element.Buffer))
        return true;
  }
  return false;
}

CanonicalRegion classifyBoundaries(CanonicalRegion Canonical) {
  const Region &R = Canonical.Region;
  std::vector<Stage> Stages;
  for (size_t First = 0; First < R.Stages.size();) {
    const std::span<const Stage> Group = groupAt(R, First);
    const auto Main = std::ranges::find_if(
        Group, [&](const Stage &S) { return isWide(R, S); });
    const std::optional<Domain> Whole =
        Main == Group.end() ? std::nullopt : boxOf(R, Group, *Main);
    std::vector<Stage> Classified;
    if (Whole && !overwritesWhatItReads(R, Group, *Whole))
      Classified = BoundaryClassifier(R, Group, *Main, *Whole).run();
    if (Classified.empty()) {
      Stages.push_back(R.Stages[First++]);
      continue;
    }
    Canonical.Assumptions.push_back(SplitBox(R, *Whole).assumption());
    Stages.insert(Stages.end(), Classified.begin(), Classified.end());
    First += Group.size();
  }
  Canonical.Region.Stages = std::move(Stages);
  return Canonical;
}

} // namespace stencilc::passes
