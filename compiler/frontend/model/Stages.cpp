// Turns a step's effects into stages. A stage runs to its end before the next
// starts, so statements that share a loop in the source are checked to be
// separable.
#include "frontend/model/StageWriter.h"

#include "frontend/model/Exchanges.h"
#include "ir/Text.h"

#include <algorithm>
#include <numeric>
#include <utility>

namespace stencilc::frontend {

constexpr size_t MaxStages = 64;

static std::vector<Nest> nestsOf(const Demands &Wanted, Modelling &With) {
  std::vector<Nest> Nests;
  const std::vector<Effect> &Effects = With.Step.Effects;
  for (size_t Number = 0; Number <= Effects.size(); ++Number) {
    for (Expr Read : Wanted.Samples) {
      const Reading &How = With.Table.reading(Read);
      if (How.Stamp != Number || !With.Out.reductionOf(Read))
        continue;
      Nest &Sample = Nests.emplace_back();
      Sample.Does.Kind = Effect::Form::ReductionUpdate;
      Sample.Does.Value = Read;
      Sample.Does.Where = How.Where;
      Sample.Order = 2 * Number;
      Sample.Reduction = With.Out.reductionOf(Read);
    }
    if (Number == Effects.size())
      break;
    const Effect &Each = Effects[Number];
    if (Each.Kind == Effect::Form::Exchange ||
        (Each.Kind == Effect::Form::ReductionUpdate &&
         !With.Out.reductionOf(Each.Fold)))
      continue;
    With.Out.Where = Each.Where;
    Nest Made = nestOf(Each, With.Step, With.Time, With.Out, With.Table);
    Made.Order = 2 * Number + 1;
    Made.Reduction = With.Out.reductionOf(Each.Fold);
    if (Each.Kind == Effect::Form::Failure)
      excludeFailure(Made, With.Out, With.Table);
    else
      Nests.push_back(std::move(Made));
  }
  return Nests;
}

/// For some large sizes.
static bool mayBePositive(const Polynomial &P) {
  return std::ranges::any_of(P.Terms, [&](const auto &Term) {
    return Term.second > 0 && (!Term.first.empty() || P.constant());
  });
}

/// Guards that two accesses never meet, or refuses if they must.
static void separate(const Touch &A, const Touch &B, const StageWriter &OfA,
                     const StageWriter &OfB, Modelling &With) {
  Expr Apart = ir::integer(0, Type::I32);
  for (int Axis = 0; Axis < ir::MaxAxes && !OfA.Place.Item && !OfB.Place.Item;
       ++Axis)
    for (const Polynomial &Gap : {A.Range[Axis].First - B.Range[Axis].Last,
                                  B.Range[Axis].First - A.Range[Axis].Last})
      if (!(depends(With.Table, Gap) & Varying) && mayBePositive(Gap) &&
          !(isNear(A.Range[Axis].First, B.Range[Axis].First) &&
            !Gap.constant() && isNear(A.Range[Axis].Last, B.Range[Axis].Last)))
        Apart = ir::either(ir::binary(Op::Greater, Gap.expr(), ir::integer(0)),
                           Apart);
  if (ir::constantOf(Apart) == 0)
    refuse("loop-order", B.Where,
           ir::cat("this and line ", A.Where.Line, " touch '",
                   With.Out.Region.Buffers[A.Element.Buffer].Name,
                   "' in an order that separate sweeps would change"));
  With.Out.guard(Apart, "edges-meet");
}

/// Whether the loops that two stages share reach an element by `A` no later
/// than by `B`.
static bool staysInOrder(const Touch &A, const Touch &B, const StageWriter &OfA,
                         const StageWriter &OfB) {
  const std::vector<NestLoop> &Ours = OfA.First.Loops,
                              &Theirs = OfB.First.Loops;
  for (size_t Depth = 0; Depth < std::min(Ours.size(), Theirs.size()) &&
                         Ours[Depth].Source == Theirs[Depth].Source;
       ++Depth) {
    Expr Counter = Ours[Depth].Counter;
    const int Axis = std::ranges::find(OfA.Place.Counter, Counter) -
                     OfA.Place.Counter.begin();
    if (Axis == ir::MaxAxes || OfB.Place.Counter[Axis] != Counter ||
        A.Of->Stride[Axis] == 0 || OfA.First.IsReordered ||
        A.Element.At[Axis].Kind != ir::Index::Form::Plain ||
        B.Element.At[Axis].Kind != ir::Index::Form::Plain)
      return false;
    const Polynomial &Here = OfA.Place.Position[Axis];
    const auto Later =
        ((OfB.Place.Position[Axis] + B.Element.At[Axis].Offset - Here -
          A.Element.At[Axis].Offset) *
         Here.coefficient(Counter) * (Ours[Depth].Descending ? -1 : 1))
            .constant();
    if (Later != 0)
      return Later && Later < 0;
  }
  return true;
}

static bool sharesLoop(const StageWriter &A, const StageWriter &B) {
  return !A.First.Does.Loops.empty() && !B.First.Does.Loops.empty() &&
         A.First.Does.Loops[0] == B.First.Does.Loops[0];
}

static void checkOrder(const StageWriter &Earlier, const StageWriter &Later,
                       Modelling &With) {
  const bool Same = &Earlier == &Later, Shares = sharesLoop(Earlier, Later);
  for (const Touch &A : Earlier.Touches)
    for (const Touch &B : Later.Touches) {
      if (A.Element.Buffer != B.Element.Buffer ||
          A.Element.StepOffset != B.Element.StepOffset ||
          (!A.IsStore && !B.IsStore))
        continue;
      // The source read the element before a store that now comes first.
      const bool Stale = A.IsStore && !B.IsStore && B.Order < A.Order &&
                         (!Same || B.IsHoisted);
      const bool Swapped =
          Same ? Earlier.First.IsReordered && A.Element != B.Element
               : Shares && !staysInOrder(A, B, Earlier, Later);
      if (Stale || Swapped)
        separate(A, B, Earlier, Later, With);
    }
  for (const ir::ReductionUpdate &A : Earlier.Stage.ReductionUpdates)
    for (const ir::ReductionUpdate &B : Later.Stage.ReductionUpdates)
      if (ir::Reduction &Into = With.Out.Region.Reductions[A.Reduction];
          A.Reduction == B.Reduction &&
          (Same ? Earlier.First.IsReordered : Shares))
        Into.Regrouped |= isReal(Into.ValueType) &&
                          (Into.Kind == ir::Reduction::Operator::Sum ||
                           Into.NeedsOrderedValues);
}

/// A memmove within one buffer reads each element before it is overwritten.
/// The user's loops round it keep their own directions.
static void directBulk(StageWriter &Copy) {
  const auto From = std::ranges::find_if(Copy.Touches, [](const Touch &Each) {
    return !Each.IsStore && !Each.IsHoisted;
  });
  if (!Copy.First.IsBulk || From == Copy.Touches.end() ||
      From->Element.Buffer != Copy.Touches.back().Element.Buffer)
    return;
  const bool Backwards = std::ranges::lexicographical_compare(
      From->Element.At, Copy.Touches.back().Element.At, {}, &ir::Index::Offset,
      &ir::Index::Offset);
  const std::vector<NestLoop> &Loops = Copy.First.Loops;
  for (ir::Loop &Each : Copy.Stage.Order)
    for (const NestLoop &Loop : Loops)
      if (Loop.Counter == Copy.Place.Counter[Each.Axis] &&
          Loop.Source == Loops.back().Source)
        Each.Descending = Backwards;
}

/// The sweeps with the most loops and reads come first, and fix the buffers'
/// origins; smaller nests are then placed against them.
static std::vector<Frame> placeNests(std::vector<Nest> &Nests,
                                     Modelling &With) {
  std::vector<size_t> Order(Nests.size());
  std::iota(Order.begin(), Order.end(), 0);
  std::vector<std::tuple<size_t, bool, size_t>> Weight;
  Weight.reserve(Nests.size());
  for (const Nest &Each : Nests) {
    const std::vector<Reference> References = referencesOf(Each, With.Table);
    Weight.emplace_back(
        Each.Loops.size(), Each.Does.Address,
        std::ranges::count_if(References, [&](const Reference &Access) {
          return With.Time.isWritten(Access.Address);
        }));
  }
  std::ranges::stable_sort(Order, std::greater(),
                           [&](size_t Number) { return Weight[Number]; });
  const Nest &Largest = Nests[Order[0]];
  if (Largest.Loops.empty())
    refuse("no-sweep", With.Out.Region.Where,
           "the loop holds no sweep over an array");
  if (Largest.Loops.size() > ir::MaxAxes)
    refuse("limit", Largest.Does.Where,
           "the grid has more than three dimensions");
  const size_t Axes = With.Out.Region.Axes = Largest.Loops.size();
  std::vector<Frame> Frames(Nests.size());
  std::vector<size_t> Sweeps;
  // Reading a sweep through shows which cells its buffers are known to have.
  const auto Survey = [&] {
    for (const size_t Number : std::exchange(Sweeps, {}))
      StageWriter(Nests[Number], Frames[Number], With)
          .add(Nests[Number], Frames[Number]);
  };
  for (const size_t Number : Order) {
    Nest &Each = Nests[Number];
    if (Each.Loops.size() < Axes)
      Survey();
    prepare(Each, With);
    const Frame &Place = Frames[Number] = frameOf(Each, With);
    if (Each.Loops.size() < Axes || Place.Item)
      continue;
    Sweeps.push_back(Number);
    StageWriter Only(Each, Place, With);
    if (Each.Does.Address)
      Only.touchStore();
    for (size_t Axis = 0; Number == Order[0] && Axis < Axes; ++Axis)
      With.Main[Axis] = Only.rangeOf(Place.Point[Axis].with(ir::step(), 0),
                                     boxOf(Each.Loops));
    for (Interval &Range : With.Main)
      Range.First = Range.First.with(ir::step(), 0);
  }
  Survey();
  return Frames;
}

void buildStages(const Demands &Wanted, Modelling &With) {
  std::vector<Nest> Nests = nestsOf(Wanted, With);
  if (Nests.empty())
    refuse("no-sweep", With.Out.Region.Where,
           "the loop holds no sweep over an array");
  const std::vector<Frame> Frames = placeNests(Nests, With);
  std::deque<StageWriter> Writers;
  for (size_t Number = 0; Number < Nests.size(); ++Number) {
    const Nest &Each = Nests[Number];
    if (Writers.empty() ||
        isExchangeBetween(Writers.back().First, Each, With.Step) ||
        !Writers.back().add(Each, Frames[Number]))
      Writers.emplace_back(Each, Frames[Number], With)
          .add(Each, Frames[Number]);
    if (Writers.size() > MaxStages)
      refuse("limit", Each.Does.Where,
             ir::cat("a step has more than ", MaxStages, " stages"));
  }
  placeExchanges(Writers, With);
  for (auto Later = Writers.begin(); Later != Writers.end(); ++Later) {
    for (auto Earlier = Writers.begin(); Earlier <= Later; ++Earlier)
      checkOrder(*Earlier, *Later, With);
    directBulk(*Later);
    With.Out.Region.Stages.push_back(Later->Stage);
  }
}

} // namespace stencilc::frontend
