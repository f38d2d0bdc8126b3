// Turns a step's effects into stages. A stage runs to its end before the next
// starts, so statements that share a loop in the source undergo loop
// distribution. That is checked to keep every dependence.
#include "frontend/model/StageWriter.h"

#include "frontend/model/Alternation.h"
#include "frontend/model/CarriedScalars.h"
#include "frontend/model/Components.h"
#include "frontend/model/Exchanges.h"
#include "frontend/model/ExclusiveStores.h"
#include "frontend/model/Normalise.h"
#include "frontend/model/Placement.h"
#include "frontend/model/Scatter.h"
#include "frontend/model/Switches.h"
#include "ir/Text.h"

#include <algorithm>
#include <utility>

namespace stencilc::frontend {

constexpr size_t MaxStages = 2048;

static std::vector<Nest> nestsOf(const Worklist &Work, RegionContext &Context) {
  const auto EnabledBy = [&](const PathCondition &Switches) {
    return Context.Evolution.resolve(allOf(Switches));
  };
  std::vector<Nest> Nests;
  const std::vector<Effect> &Effects = Context.Step.Effects;
  for (size_t Number = 0; Number <= Effects.size(); ++Number) {
    for (Expr Read : Work.Samples) {
      const ReadInfo &Info = Context.Symbols.readInfo(Read);
      if (Info.EffectsBefore != Number || !Context.Builder.reductionOf(Read))
        continue;
      Nest &Sample = Nests.emplace_back();
      Sample.Action.Kind = Effect::Form::ReductionUpdate;
      Sample.Action.Value = Read;
      Sample.Action.Where = Info.Where;
      Sample.Enabled = EnabledBy(switchesOfRead(
          Read, Context.Step, Context.Evolution, Context.Symbols));
      Sample.Order = 2 * Number;
      Sample.Reduction = Context.Builder.reductionOf(Read);
    }
    if (Number == Effects.size())
      break;
    const Effect &Each = Effects[Number];
    if (Each.Kind == Effect::Form::Exchange ||
        (Each.Kind == Effect::Form::ReductionUpdate &&
         !Context.Builder.reductionOf(Each.ReductionId)))
      continue;
    Context.Builder.Where = Each.Where;
    Context.Builder.assume(EnabledBy(Each.Switches), Each.Switches);
    Nest Built = nestOf(Each, Context.Step, Context.Evolution, Context.Builder,
                        Context.Symbols);
    Built.Order = 2 * Number + 1;
    Built.Reduction = Context.Builder.reductionOf(Each.ReductionId);
    Built.Enabled = Built.Enabled ? Built.Enabled : EnabledBy(Each.Switches);
    Nests.push_back(std::move(Built));
  }
  return Nests;
}

/// Replaces the nests that are failures by guards.
static void excludeFailures(std::vector<Nest> &Nests,
                            const std::vector<Polynomial> &SharedExtents,
                            RegionContext &Context) {
  const auto IsFailure = [](const Nest &Each) {
    return Each.Action.Kind == Effect::Form::Failure;
  };
  for (Nest &Each : Nests) {
    if (!IsFailure(Each))
      continue;
    allowEmpty(Each, SharedExtents, Context.Symbols);
    Context.Builder.assume(Each.Enabled, Each.Action.Switches);
    Context.Builder.Where = Each.Action.Where;
    const auto Excluded = catchRejection([&] {
      excludeFailure(Each, Context.Builder, Context.Symbols);
      return std::monostate();
    });
    if (const auto *Rejected = std::get_if<Rejection>(&Excluded))
      refuse(Rejected->endsAttempt()
                 ? Rejected->Why
                 : Each.Action.Unmodelled.value_or(Rejected->Why),
             Rejected->Kind);
  }
  std::erase_if(Nests, IsFailure);
}

/// Whether `P` is positive for some large sizes.
static bool mayBePositive(const Polynomial &P) {
  return std::ranges::any_of(P.Terms, [&](const auto &Term) {
    return Term.second > 0 && (!Term.first.empty() || P.constant());
  });
}

/// Guards that two accesses never meet, or refuses if they must.
static void separate(const StageAccess &A, const StageAccess &B,
                     const StageWriter &StageA, const StageWriter &StageB,
                     RegionContext &Context) {
  PathCondition BothRun = {StageA.First.Enabled, StageB.First.Enabled};
  std::erase(BothRun, nullptr);
  Context.Builder.assume(allOf(BothRun), StageB.First.Action.Switches);
  Expr Apart = ir::integer(0, Type::I32);
  for (int Axis = 0; Axis < ir::MaxAxes && !StageA.Map.Item && !StageB.Map.Item;
       ++Axis)
    for (const Polynomial &Gap : {A.Range[Axis].First - B.Range[Axis].Last,
                                  B.Range[Axis].First - A.Range[Axis].Last})
      if (!(depends(Context.Symbols, Gap) & Varying) && mayBePositive(Gap) &&
          !(isNear(A.Range[Axis].First, B.Range[Axis].First) &&
            !Gap.constant() && isNear(A.Range[Axis].Last, B.Range[Axis].Last)))
        Apart = ir::either(ir::binary(Op::Greater, Gap.expr(), ir::integer(0)),
                           Apart);
  if (ir::constantOf(Apart) == 0)
    refuse(Obstacle::LoopOrder, B.Where,
           ir::cat("this and line ", A.Where.Line, " touch '",
                   Context.Builder.Region.Buffers[A.Element.Buffer].Name,
                   "' in an order that separate sweeps would change"));
  Context.Builder.guard(Apart, "edges-meet");
}

/// Whether two nests with the same blocks reach an element only with the same
/// values of their counters, and so in the order of their statements.
static bool meetInOneIteration(const StageAccess &A, const StageAccess &B,
                               const StageWriter &StageA,
                               const StageWriter &StageB) {
  if (StageA.First.Blocks.empty() ||
      StageA.First.Blocks != StageB.First.Blocks ||
      StageA.Map.Counter != StageB.Map.Counter || StageA.Map.Item ||
      StageB.Map.Item ||
      !std::ranges::equal(StageA.First.Loops, StageB.First.Loops,
                          [](const NestLoop &X, const NestLoop &Y) {
                            return X.Counter == Y.Counter && !X.Meaning &&
                                   !Y.Meaning && !X.Piece && !Y.Piece;
                          }))
    return false;
  for (int Axis = 0; Axis < ir::MaxAxes; ++Axis) {
    const ir::Index &X = A.Element.At[Axis], &Y = B.Element.At[Axis];
    if (StageA.Map.Counter[Axis] &&
        (A.Shape->Stride[Axis] == 0 || X.Kind != ir::Index::Form::Plain ||
         Y.Kind != X.Kind ||
         StageA.Map.Position[Axis] + X.Offset !=
             StageB.Map.Position[Axis] + Y.Offset))
      return false;
  }
  return true;
}

/// Whether the loops that two stages share in the source reach each element
/// through access `A` no later than through `B`. Distributing them then keeps
/// the order.
static bool staysInOrder(const StageAccess &A, const StageAccess &B,
                         const StageWriter &StageA, const StageWriter &StageB) {
  const std::vector<NestLoop> &Ours = StageA.First.Loops,
                              &Theirs = StageB.First.Loops;
  if (StageA.First.IsReordered || StageB.First.IsReordered)
    return meetInOneIteration(A, B, StageA, StageB);
  for (size_t Depth = 0; Depth < std::min(Ours.size(), Theirs.size()) &&
                         Ours[Depth].Source == Theirs[Depth].Source &&
                         Ours[Depth].Piece == Theirs[Depth].Piece;
       ++Depth) {
    Expr Counter = Ours[Depth].Counter;
    const int Axis = std::ranges::find(StageA.Map.Counter, Counter) -
                     StageA.Map.Counter.begin();
    if (Axis == ir::MaxAxes || StageB.Map.Counter[Axis] != Counter ||
        A.Shape->Stride[Axis] == 0 || Theirs[Depth].Counter != Counter ||
        Theirs[Depth].Meaning != Ours[Depth].Meaning ||
        A.Element.At[Axis].Kind != ir::Index::Form::Plain ||
        B.Element.At[Axis].Kind != ir::Index::Form::Plain)
      return false;
    const Polynomial &Here = StageA.Map.Position[Axis];
    const auto Later =
        ((StageB.Map.Position[Axis] + B.Element.At[Axis].Offset - Here -
          A.Element.At[Axis].Offset) *
         Here.coefficient(Counter) * (Ours[Depth].Descending ? -1 : 1))
            .constant();
    if (Later != 0)
      return Later && Later < 0;
  }
  return true;
}

static bool sharesLoop(const StageWriter &A, const StageWriter &B) {
  return !A.First.Action.Loops.empty() && !B.First.Action.Loops.empty() &&
         A.First.Action.Loops[0] == B.First.Action.Loops[0];
}

/// Whether the nests share no iteration, since a loop has been split.
static bool areInOtherPieces(const Nest &A, const Nest &B) {
  return std::ranges::any_of(A.Pieces, [&](const auto &Split) {
    const auto Other = B.Pieces.find(Split.first);
    return Other != B.Pieces.end() && Other->second != Split.second;
  });
}

/// Rising blocks keep the order of two points that differ along one axis only.
static bool keepsOrderInBlocks(const StageAccess &A, const StageAccess &B,
                               const Nest &Blocked) {
  int Differing = 0;
  for (int Axis = 0; Axis < ir::MaxAxes; ++Axis) {
    const ir::Index &X = A.Element.At[Axis], &Y = B.Element.At[Axis];
    Differing += X == Y ? 0 : X.Kind == Y.Kind ? 1 : 2;
  }
  return Differing == 0 ||
         (Differing == 1 && !Blocked.IsBulk &&
          std::ranges::none_of(Blocked.Loops, &NestLoop::Descending));
}

static void checkOrder(const StageWriter &Earlier, const StageWriter &Later,
                       RegionContext &Context) {
  const bool Same = &Earlier == &Later, Shares = sharesLoop(Earlier, Later);
  const bool InOtherPiece = areInOtherPieces(Earlier.First, Later.First);
  for (const StageAccess &A : Earlier.Accesses)
    for (const StageAccess &B : Later.Accesses) {
      if (A.Element.Buffer != B.Element.Buffer ||
          A.Element.StepOffset != B.Element.StepOffset ||
          (!A.IsStore && !B.IsStore))
        continue;
      // The source reads the element before a store that the stages put first.
      const bool Stale = A.IsStore && !B.IsStore && B.Order < A.Order &&
                         (B.IsHoisted || (!Same && !InOtherPiece));
      const bool Swapped = Same ? Earlier.First.IsReordered &&
                                      !keepsOrderInBlocks(A, B, Earlier.First)
                                : Shares && !staysInOrder(A, B, Earlier, Later);
      if (Stale || Swapped)
        separate(A, B, Earlier, Later, Context);
    }
  for (const ir::ReductionUpdate &A : Earlier.Stage.ReductionUpdates)
    for (const ir::ReductionUpdate &B : Later.Stage.ReductionUpdates)
      if (ir::Reduction &Into = Context.Builder.Region.Reductions[A.Reduction];
          A.Reduction == B.Reduction &&
          (Same ? Earlier.First.IsReordered : Shares))
        Into.Regrouped |= isReal(Into.ValueType) &&
                          (Into.Kind == ir::Reduction::Operator::Sum ||
                           Into.NeedsOrderedValues);
}

/// Chooses the direction of a memmove within one buffer, so that each element
/// is read before it is overwritten. The user's loops round it keep their own
/// directions.
static void directBulk(StageWriter &Copy) {
  const auto From =
      std::ranges::find_if(Copy.Accesses, [](const StageAccess &Each) {
        return !Each.IsStore && !Each.IsHoisted;
      });
  if (!Copy.First.IsBulk || From == Copy.Accesses.end() ||
      From->Element.Buffer != Copy.Accesses.back().Element.Buffer)
    return;
  const bool Backwards = std::ranges::lexicographical_compare(
      From->Element.At, Copy.Accesses.back().Element.At, {}, &ir::Index::Offset,
      &ir::Index::Offset);
  const std::vector<NestLoop> &Loops = Copy.First.Loops;
  for (ir::Loop &Each : Copy.Stage.Order)
    for (const NestLoop &Loop : Loops)
      if (Loop.Counter == Copy.Map.Counter[Each.Axis] &&
          Loop.Source == Loops.back().Source)
        Each.Descending = Backwards;
}

void buildStages(const Worklist &Work, RegionContext &Context) {
  std::vector<Nest> Nests = nestsOf(Work, Context);
  normaliseNests(Nests, Context);
  mergeScatters(Nests, Context.Evolution, Context.Symbols);
  const std::vector<Polynomial> Shared = sharedExtents(Nests);
  excludeFailures(Nests, Shared, Context);
  if (Nests.empty())
    refuse(Obstacle::NoSweep, Context.Builder.Region.Where,
           "the loop holds no sweep over an array");
  const std::vector<IterationMap> Maps = placeNests(Nests, Shared, Context);
  Context.Builder.assume(nullptr);
  findHull(Nests, Maps, Context);
  takeTurns(Nests, Maps, Context);
  std::deque<StageWriter> Writers;
  for (size_t Number = 0; Number < Nests.size(); ++Number) {
    const Nest &Each = Nests[Number];
    if (Writers.empty() ||
        isExchangeBetween(Writers.back().First, Each, Context.Step) ||
        !Writers.back().add(Each, Maps[Number]))
      Writers.emplace_back(Each, Maps[Number], Context).add(Each, Maps[Number]);
    if (Writers.size() > MaxStages)
      refuse(Obstacle::LongStep, Each.Action.Where,
             ir::cat("a step has more than ", MaxStages, " stages"));
  }
  placeExchanges(Writers, Context);
  for (auto Later = Writers.begin(); Later != Writers.end(); ++Later) {
    for (auto Earlier = Writers.begin(); Earlier <= Later; ++Earlier)
      checkOrder(*Earlier, *Later, Context);
    directBulk(*Later);
    Later->Stage.Place = Later->First.Order / 2;
    mergeExclusiveStores(Later->Stage);
    Context.Builder.Region.Stages.push_back(Later->Stage);
  }
  fuseComponents(Context.Builder.Region, Work.WatchedPlaces);
  checkWorkArrays(Context.Builder.Region);
  Context.Builder.assume(nullptr);
}

} // namespace stencilc::frontend
