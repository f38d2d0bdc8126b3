#include "kernel/LowerStage.h"

#include "analysis/Reductions.h"
#include "ir/Errno.h"
#include "ir/Text.h"
#include "kernel/Lowering.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <ranges>

namespace stencilc::kernel {
namespace {

using Form = plan::KernelShape::Form;

/// Lowers a stage for one function.
class StageLowering {
public:
  StageLowering(const StageRequest &Request, const std::string &Name)
      : Request(Request), R(Request.Region), S(Request.Stage),
        F{.Name = symbol(Name, Opaque, InModule),
          .Kind = Function::Linkage::Kernel,
          .Parameters = {blockParameter(), Work}},
        Lower(R, F, bindings()) {
    for (const ir::ReductionUpdate &Update : S.ReductionUpdates)
      if (Request.Reductions != Reducing::None && !skips(Update))
        Accumulators.try_emplace(Update.Reduction,
                                 accumulatorFor(Update.Reduction));
  }

  /// The loops in `Order`, between the reading and the writing of the
  /// reductions' results.
  Function loopNest(const std::vector<ir::Loop> &Order) {
    for (const ir::Congruence &C : S.Congruences)
      if (C.picksSteps())
        F.Body.emplace_back(If{unary(ir::Op::Not, holds(C, 0)), {Return{}}});
    for (const auto &[Number, Each] : Accumulators)
      F.Body.emplace_back(
          Let{Each.Running, convert(Each.Result, Each.Running->ValueType)});
    Block Nest = pointInDomain(Order.back().Axis);
    for (const auto &[Axis, Descending] : Order | std::views::reverse)
      Nest = {For{Counters[Axis], boxOf(Axis).Lo, boxOf(Axis).Hi, integer(1),
                  std::move(Nest),
                  Descending ? For::Form::Descending : For::Form::Ascending,
                  Axis}};
    append(F.Body, std::move(Nest));
    for (const auto &[Number, Each] : Accumulators)
      F.Body.emplace_back(
          Assign{Each.Result, convert(Each.Running, Each.Result->ValueType)});
    return F;
  }

  Function scheduledNest(Expr Fallback) {
    const plan::KernelShape &Shape = Request.Shape;
    Schedule &Loops = F.Loops.emplace(Fallback, Counters);
    for (int Axis = 0; Axis < R.Axes; ++Axis)
      Loops.Box.push_back(boxOf(Axis));
    std::ranges::copy(Accumulators | std::views::values,
                      std::back_inserter(Loops.Accumulators));
    Loops.SumsInOrder = Request.Reductions == Reducing::SourceOrder;
    Loops.InteriorLo = Lower(Shape.Inside.Lo);
    Loops.InteriorHi = Lower(Shape.Inside.Hi);
    Loops.Interior = point(Shape.Inside.Simplified);
    Loops.WidestBytes = Shape.WidestSize;
    Loops.Row = Shape.Kind == Form::Simd      ? Schedule::Vectors::ByCompiler
                : Shape.Kind != Form::Vectors ? Schedule::Vectors::None
                : mayRepeatPoints()           ? Schedule::Vectors::Overlapping
                                              : Schedule::Vectors::ScalarTail;
    if (Request.Interleaves)
      describeGhosts(Loops);
    else if (Request.IsFused)
      Loops.Row = Schedule::Vectors::Whole;
    else if (Loops.Row == Schedule::Vectors::Overlapping && storesPacked())
      Loops.Row = Schedule::Vectors::Packed;
    if (Loops.Row != Schedule::Vectors::ScalarTail) {
      Loops.JamAxis = Shape.Jam.Axis;
      Loops.JamRows = Shape.Jam.Rows;
      Loops.JamRowsFor32 = Shape.Jam.RowsFor32;
      Loops.JamLag = Shape.Jam.Lag;
    }
    F.UsesVectorLibrary = Shape.UsesVectorLibrary;
    loopNest(Shape.Order);
    if (Shape.NarrowSize && Accumulators.empty())
      narrowLanes();
    return F;
  }

  /// The scheduled nest, for rows of a few vectors.
  Function shortNest(Expr Fallback) {
    scheduledNest(Fallback);
    F.Loops->Row = Schedule::Vectors::Short;
    F.Loops->JamRows = F.Loops->JamRowsFor32 = 1;
    return F;
  }

  /// The stage has the stores of all the loop's sweeps.
  Function fusedNest(const plan::FusedLoop &Loop,
                     const std::vector<plan::KernelShape> &Shapes) {
    scheduledNest(nullptr);
    Block &Sweeps = rowLoopOf(F).Body;
    Sweeps.clear();
    for (int Place = 0; Place < std::ssize(Loop.Stages); ++Place) {
      const auto &[IsInLoop, Lag] = Loop.Stages[Place];
      std::unordered_map<Expr, Expr> Trailing;
      for (int Axis = 0; Axis < R.Axes; ++Axis)
        Trailing[Counters[Axis]] = add(Counters[Axis], -Lag[Axis]);
      if (IsInLoop)
        Sweeps.emplace_back(
            rewritten(point(Shapes[Loop.FirstStage + Place].Inside.Simplified),
                      substitution(Trailing)));
    }
    return F;
  }

private:
  void narrowLanes() {
    ir::Stage Narrowed;
    Narrowed.Stores = Request.Shape.NarrowStores;
    F.Loops->Interior = point(Narrowed);
    F.Loops->WidestBytes = Request.Shape.NarrowSize;
    forEach<Point>(F.Body, [&](Point &Work) { Work = F.Loops->Interior; });
  }

  Bindings bindings() {
    Bindings Leaves{F.Parameters[0], ofWork("step"), ofWork("item")};
    for (int Axis = 0; Axis < R.Axes; ++Axis)
      Counters.push_back(variable(ir::cat("x", Axis), Long));
    Leaves.Counters = Counters;
    Leaves.Reduced = [this](int Number) {
      return Accumulators.at(Number).Running;
    };
    for (const ir::Store &Assignment : S.Stores)
      Leaves.Stored.insert(Assignment.Element.Buffer);
    Leaves.Packed = Request.Packed;
    Leaves.AlwaysUsesTable = true;
    return Leaves;
  }

  Expr ofWork(const char *Name) const {
    return labeled(member(Work, Name, Long), Name);
  }

  Interval boxOf(int Axis) const {
    const auto End = [&](const char *Name) {
      return labeled(
          subscript(member(member(Work, "box"), Name), integer(Axis), Long),
          ir::cat(Name, Axis));
    };
    return {End("lo"), End("hi")};
  }

  /// Whether to leave the update out. A kernel that sums in the source's order
  /// does not need the extra sum that bounds the error of reordering.
  bool skips(const ir::ReductionUpdate &Update) const {
    return Request.Reductions == Reducing::SourceOrder &&
           R.Reductions[Update.Reduction].IsBound;
  }

  Accumulator accumulatorFor(int Number) const {
    const ir::Reduction &Reduction = R.Reductions[Number];
    const bool AnyOrder = Request.Reductions == Reducing::AnyOrder;
    const bool Widens = AnyOrder && Reduction.ValueType == ir::Type::F32 &&
                        Reduction.Kind == ir::Reduction::Operator::Sum;
    Expr Results = member(Work, "reduced", Opaque, Mutable);
    return {variable(Reduction.Name,
                     Widens ? Double : scalar(Reduction.ValueType), Mutable),
            slotOf(subscript(Results, integer(Number)), Reduction.ValueType),
            Reduction.Kind,
            analysis::orderDecides(R, Number, Request.KeepsZeros && AnyOrder),
            Widens};
  }

  /// Computing a point twice is harmless if it only stores.
  /// The ends of a row take a second copy of the code, so that must be short.
  bool mayRepeatPoints() const {
    constexpr int LongestRepeated = 400;
    const plan::KernelShape &Shape = Request.Shape;
    return Accumulators.empty() && !F.Loops->Interior.Assignments.empty() &&
           std::ranges::all_of(S.Congruences, &ir::Congruence::picksSteps) &&
           Shape.Operations + Shape.Accesses <= LongestRepeated;
  }

  bool storesPacked() const {
    return Request.Packed.contains(S.Stores[0].Element.Buffer);
  }

  /// A row in one dimension has no ghosts, since its parts overlap instead.
  void describeGhosts(Schedule &Loops) {
    Loops.Row = Schedule::Vectors::Interleaved;
    for (const ir::Store &Each : S.Stores) {
      ir::Access Boundary = Each.Element;
      Boundary.Buffer += R.Buffers.size() / 2;
      Lower.element(Boundary);
      Loops.GhostsOf[Each.Element.Buffer] = {R.Axes > 1 ? Request.Ghosts : 0,
                                             Boundary.Buffer};
    }
    if (const int Stored = S.Stores[0].Element.Buffer; R.Axes == 3)
      Loops.Pitch = labeled(
          binary(ir::Op::Divide, F.Buffers.at(Stored).Dimensions[1].Stride,
                 integer(ir::sizeOf(R.Buffers[Stored].Element))),
          "pitch");
  }

  Expr onlyIf(ir::Expr Condition, Expr Value, Expr Otherwise) {
    return Condition ? select(Lower(Condition), Value, Otherwise) : Value;
  }

  /// The source's `fmax` and `fmin` ignore a NaN, whereas the comparison that
  /// replaces them would raise FE_INVALID. So a NaN is first replaced by a
  /// value that cannot change the result.
  Expr comparable(const ir::ReductionUpdate &Update, const Accumulator &How) {
    Expr Value = Lower(Update.Value);
    ir::Expr InSource = Update.Update;
    if (InSource && InSource->Kind == ir::Op::Convert)
      InSource = InSource->Operands[0];
    if (!InSource || InSource->Kind != ir::Op::Call || How.KeepsNaN)
      return Value;
    const bool Rises = How.Operator == ir::Reduction::Operator::Maximum;
    return select(equal(Value, Value), Value,
                  real(Rises ? -INFINITY : INFINITY, Value->ValueType));
  }

  void addUpdate(const ir::ReductionUpdate &Update, Point &Work) {
    const Accumulator &How = Accumulators.at(Update.Reduction);
    if (How.Widens) {
      Expr Term = Lower(Update.Value);
      Work.Assignments.push_back(
          {How.Running,
           onlyIf(Update.Condition, Term, real(-0.0, Term->ValueType)), nullptr,
           true});
      return;
    }
    Expr Next = Request.Reductions == Reducing::SourceOrder && Update.Update
                    ? Lower(Update.Update)
                    : combine(How, How.Running, comparable(Update, How));
    Next = onlyIf(Update.Condition, Next, How.Running);
    const auto Earlier =
        std::ranges::find(Work.Assignments, How.Running, &Assign::Target);
    if (Earlier == Work.Assignments.end()) {
      Work.Assignments.push_back({How.Running, Next});
      return;
    }
    // A second update of the same accumulator. A point evaluates all its values
    // before it assigns any, so substitute the first update into the second.
    Work.Discarded.push_back(Earlier->Value);
    Earlier->Value = substitution({{How.Running, Earlier->Value}})(Next);
  }

  Point point(const ir::Stage &Of) {
    Point Work;
    for (const auto &[Element, Value, Condition] : Of.Stores) {
      Expr Target = Lower.element(Element);
      // A store that may correct an earlier one, as a clamp does, joins it.
      const auto Earlier =
          std::ranges::find(Work.Assignments.rbegin(), Work.Assignments.rend(),
                            Target, &Assign::Target);
      if (Earlier != Work.Assignments.rend() && !Earlier->Condition) {
        Work.Discarded.push_back(Earlier->Value);
        Earlier->Value = onlyIf(Condition, Lower(Value), Earlier->Value);
        continue;
      }
      Work.Assignments.push_back(
          {Target, onlyIf(Condition, Lower(Value), zero(Target->ValueType)),
           Lower(Condition)});
    }
    for (const ir::ReductionUpdate &Update : Of.ReductionUpdates) {
      if (Request.Reductions != Reducing::None) {
        if (!skips(Update))
          addUpdate(Update, Work);
      } else if (ir::errorsUnder({Update.Value, Update.Condition})) {
        Expr Term = Lower(Update.Value);
        Work.Discarded.push_back(
            onlyIf(Update.Condition, Term, zero(Term->ValueType)));
      }
    }
    return Work;
  }

  /// Tells the runtime where in the source's order `errno` was set.
  Stmt noteErrno() {
    std::vector<Expr> Place;
    if (S.Points)
      Place = {Lower(ir::item())};
    else
      for (const auto &[Axis, Descending] : S.Order)
        Place.push_back(Descending ? unary(ir::Op::Negate, Counters[Axis])
                                   : Counters[Axis]);
    Place.resize(ir::MaxAxes, integer(0));
    return Evaluate{intrinsic("STENCILC_NOTE_ERRNO", Place)};
  }

  /// The innermost counter is the last term, where `strideLoops` looks for it.
  Expr holds(const ir::Congruence &C, int Innermost) {
    Expr Sum = Lower(C.Constant);
    const auto AddTerm = [&](ir::Expr Leaf, int64_t Factor) {
      if (Factor)
        Sum = binary(Factor > 0 ? ir::Op::Add : ir::Op::Subtract, Sum,
                     multiply(integer(std::abs(Factor)), Lower(Leaf)));
    };
    AddTerm(ir::step(), C.PerStep);
    for (int Axis = 0; Axis < R.Axes; ++Axis)
      AddTerm(ir::counter(Axis), Axis == Innermost ? 0 : C.PerAxis[Axis]);
    AddTerm(ir::counter(Innermost), C.PerAxis[Innermost]);
    return equal(remainder(Sum, integer(C.Modulus)), integer(0));
  }

  Block pointInDomain(int Innermost) {
    Block Body = {point(S)};
    if (Request.Shape.NotesErrors)
      Body.push_back(noteErrno());
    // A test that can become the loop's stride goes outermost.
    std::vector<ir::Congruence> Tests = S.Congruences;
    std::erase_if(Tests, std::mem_fn(&ir::Congruence::picksSteps));
    std::ranges::stable_partition(Tests, [&](const ir::Congruence &C) {
      return std::abs(C.PerAxis[Innermost]) != 1;
    });
    for (const ir::Congruence &C : Tests)
      Body = {If{holds(C, Innermost), std::move(Body)}};
    return Body;
  }

  const StageRequest &Request;
  const ir::Region &R;
  const ir::Stage &S;
  Expr Work = variable("work", namedType("const struct stencilc_work *"));
  std::vector<Expr> Counters;
  std::map<int, Accumulator> Accumulators;
  Function F;
  Lowering Lower;
};

/// Whether the stage's vector kernel visits its points in the source's order,
/// and can take its reductions so: see `splitOrderedSums`.
bool sumsInVectors(const StageRequest &Request) {
  const auto IsPlainSum = [&](const ir::ReductionUpdate &Term) {
    return Request.Region.Reductions[Term.Reduction].Kind ==
               ir::Reduction::Operator::Sum &&
           std::ranges::none_of(ir::nodesOf({Term.Update}), [](ir::Expr N) {
             return N->Kind == ir::Op::Select &&
                    N->Operands[0]->Variation & ir::WithReduced;
           });
  };
  const plan::KernelShape &Shape = Request.Shape;
  return Shape.Kind == Form::Vectors && Shape.Order == Request.Stage.Order &&
         Shape.Inside.Lo.empty() &&
         std::ranges::all_of(Request.Stage.ReductionUpdates, IsPlainSum);
}

} // namespace

std::vector<Function> lowerStage(const StageRequest &Request,
                                 const std::string &Name) {
  const plan::KernelShape &Shape = Request.Shape;
  if (Request.Interleaves)
    return {StageLowering(Request, Name).scheduledNest(nullptr)};
  if (Request.Reductions == Reducing::SourceOrder && !Request.Stage.Points &&
      !sumsInVectors(Request))
    return {StageLowering(Request, Name).loopNest(Request.Stage.Order)};
  if (Shape.Kind == Form::Scalar ||
      (Request.Reductions != Reducing::None && Shape.Kind != Form::Vectors))
    return {StageLowering(Request, Name).loopNest(Shape.Order)};
  Function Fallback =
      StageLowering(Request, Name + "_scalar").loopNest(Shape.Order);
  Function Main = StageLowering(Request, Name).scheduledNest(Fallback.Name);
  // A Simd kernel calls its fallback only for peeled edges, so without those it
  // needs none.
  if (Shape.Kind == Form::Simd && Shape.Inside.Lo.empty())
    return {std::move(Main)};
  if (!Shape.ServesShortRows ||
      Main.Loops->Row != Schedule::Vectors::Overlapping)
    return {std::move(Fallback), std::move(Main)};
  Function Short =
      StageLowering(Request, Name + "_short").shortNest(Fallback.Name);
  Main.Loops->ForShortRows = Short.Name;
  return {std::move(Fallback), std::move(Short), std::move(Main)};
}

Function lowerOverrunning(const StageRequest &Request,
                          const std::string &Name) {
  Function F = StageLowering(Request, Name).scheduledNest(nullptr);
  F.Loops->Row = Schedule::Vectors::Overrunning;
  return F;
}

Function lowerFusedLoop(const ir::Region &R,
                        const std::vector<plan::KernelShape> &Shapes,
                        const plan::FusedLoop &Loop,
                        const std::set<int> &Packed, const std::string &Name) {
  ir::Stage All;
  for (int Place = 0; Place < std::ssize(Loop.Stages); ++Place)
    if (Loop.Stages[Place].is_in_loop)
      std::ranges::copy(R.Stages[Loop.FirstStage + Place].Stores,
                        std::back_inserter(All.Stores));
  const StageRequest Request{.Region = R,
                             .Stage = All,
                             .Shape = Loop.Shape,
                             .Packed = Packed,
                             .IsFused = true};
  return StageLowering(Request, Name).fusedNest(Loop, Shapes);
}

} // namespace stencilc::kernel
