#include "frontend/model/HostRanges.h"

#include "frontend/model/Replay.h"
#include "frontend/model/Subscripts.h"

#include <algorithm>

namespace stencilc::frontend {
namespace {

/// Whether the runtime can tell a resolved value before it runs the step.
bool isKnownAhead(Expr E, RegionContext &Context) {
  return !(Context.Symbols.depends(E) &
           (OnCounters | OnReduction | OnUnknown | OnPrevious)) &&
         std::ranges::none_of(ir::nodesOf({E}), [&](Expr Part) {
           const Symbol *S =
               Context.Symbols.symbol(Part, Symbol::Form::Carried);
           return (S && isFromGrid(S->Root, Context)) ||
                  (Part->Kind == Op::Lookup &&
                   Context.Evolution.isWritten(Part->Operands[0]) &&
                   !Context.Symbols.isPointer(Part));
         });
}

/// The degree of a size in the values that are not constants.
int runTimeFactors(Expr Size) {
  if (ir::constantOf(Size))
    return 0;
  if (Size->Kind == Op::Convert)
    return runTimeFactors(Size->Operands[0]);
  if (Size->Kind != Op::Multiply)
    return 1;
  return runTimeFactors(Size->Operands[0]) + runTimeFactors(Size->Operands[1]);
}

class RangeWriter {
public:
  RangeWriter(const Assumptions &Assumed, RegionContext &Context)
      : Assumed(Assumed), Context(Context), Step(Context.Step),
        Symbols(Context.Symbols), Builder(Context.Builder),
        EndsEarly(!Step.SideExits.empty() ||
                  isFromGrid(Step.Continues, Context)) {}

  /// Returns the place of the statement's reads of grids, if it has any.
  std::optional<size_t> addStatement(int Number, bool IsReplaced) {
    Place.reset();
    for (const StatementRead &Each : Step.Statements[Number].Reads)
      if (!IsReplaced)
        addRead(Each.Accessed, {Each.When, -1, Each.Where});
    for (const IoCall &Call : Step.IoCalls)
      if (Call.StatementId == Number)
        addCall(Call);
    return Place;
  }

  /// The region itself must not depend on an array that host code writes.
  void checkHostArrays() {
    std::vector<Expr> Roots = expressionsOf(Step);
    Roots.push_back(Step.Continues);
    for (const SideExit &Each : Step.SideExits)
      Roots.push_back(allOf(Each.When));
    for (const auto &[Scalar, Next] : Step.Next)
      Roots.push_back(Next);
    for (Expr Part : ir::nodesOf(Roots))
      if (Part->Kind == Op::Lookup && !Symbols.isPointer(Part) &&
          Symbols.baseOf(Part->Operands[0]) &&
          Assumed.HostArrays.contains(Symbols.baseOf(Part->Operands[0])))
        fail();
  }

private:
  /// Where in the step an access is made.
  struct Site {
    PathCondition When;
    int Loop = -1;
    ir::Location Where;
  };

  [[noreturn]] void fail() const {
    refuse(Obstacle::CallInEveryStep, Builder.Where,
           "the memory that this accesses is not known before its step");
  }

  /// Two stores outside sweeps may have become one stage, and so may the two
  /// arms of a branch. Nothing can look between those.
  void notePlace(size_t EffectsBefore, const Site &At) {
    const std::vector<Effect> &Effects = Step.Effects;
    if ((EffectsBefore > 0 && EffectsBefore < Effects.size() &&
         Effects[EffectsBefore - 1].Loops.empty() &&
         Effects[EffectsBefore].Loops.empty()) ||
        std::ranges::any_of(At.When, [&](Expr Test) {
          return Step.MergedTests.contains(Test) ||
                 Step.MergedTests.contains(negation(Test));
        }))
      fail();
    Place = EffectsBefore;
    Context.Work.WatchedPlaces.insert(static_cast<int>(EffectsBefore));
  }

  void addRead(Expr Read, const Site &At) {
    if (Read->Kind != Op::Lookup || Symbols.isPointer(Read) ||
        takesSideExit(At.When, Symbols.readInfo(Read).EffectsBefore, Step))
      return;
    // Outside a loop, HostReads.h has the arrays that no stage stores to.
    if (At.Loop < 0 && !Context.Evolution.isWritten(
                           Context.Evolution.resolve(Read->Operands[0])))
      return;
    add(Read->Operands[0], ir::integer(sizeOf(Read->ValueType)), false, At);
    notePlace(Symbols.readInfo(Read).EffectsBefore, At);
  }

  void addCall(const IoCall &Call) {
    const Site At{Call.When, Call.Loop, Call.Why.Where};
    const std::vector<Expr> &Arguments = Call.Arguments;
    if (Call.isStore())
      return add(Arguments[0], ir::integer(sizeOf(Arguments[1]->ValueType)),
                 true, At);
    if (takesSideExit(Call.When, Call.EffectsBefore, Step))
      return;
    if (Call.Loop >= 0) {
      std::vector<Expr> Roots = Arguments;
      Roots.push_back(allOf(Call.When));
      for (Expr Part : ir::nodesOf(Roots))
        if (Part->Kind == Op::Lookup &&
            Symbols.readInfo(Part).Loop == Call.Loop)
          addRead(Part, At);
    }
    if (Call.Source->Moves == Node::Transfer::ToVector)
      addVector(Arguments[0], Arguments[1], At);
    if (Call.Source->Moves != Node::Transfer::FromMemory ||
        isInOwnScalar(Arguments[0]))
      return;
    Expr Bytes = ir::binary(Op::Multiply, Arguments[1], Arguments[2]);
    if (isWholeGrid(Arguments[0], Bytes, Call.Loop >= 0))
      refuse(Call.Why);
    add(Arguments[0], Bytes, false, At);
    notePlace(Call.EffectsBefore, At);
  }

  /// Logging every store would cost far more than tiles save, so such output
  /// had better end a tile. A block counts as the grid if it has as many
  /// run-time sizes as that has axes, or if it is a large constant.
  bool isWholeGrid(Expr Address, Expr Bytes, bool InLoop) {
    constexpr int64_t LongestRow = 256 << 10;
    int Axes = 0;
    for (const Effect &Each : Step.Effects)
      Axes = std::max(Axes, static_cast<int>(Each.Loops.size()));
    if (Axes < 2 ||
        !Context.Evolution.isWritten(Context.Evolution.resolve(Address)))
      return false;
    const std::optional<int64_t> Constant = ir::constantOf(Bytes);
    return Constant ? *Constant > LongestRow
                    : runTimeFactors(Bytes) + InLoop >= Axes;
  }

  /// Whether the address lies in a variable that the step declares, or in one
  /// that is a single number. No stage stores to either.
  bool isInOwnScalar(Expr Address) const {
    Expr Root = Symbols.rooted(Address).Root;
    const Variable *Var = Root && Symbols.symbol(Root) &&
                                  !Symbols.symbol(Root, Symbol::Form::Scalar)
                              ? Symbols.variableOf(Root)
                              : nullptr;
    return Var && (Step.Locals.contains(Var) ||
                   Var->TypeLayout->Kind == Layout::Form::Scalar);
  }

  /// The storage that a vector has on entry. Any that it gets later is new.
  void addVector(Expr Begin, Expr End, const Site &At) {
    Builder.Where = At.Where;
    if (Symbols.depends(Begin) & OnUnknown)
      return;
    if (!Symbols.symbol(Begin, Symbol::Form::Scalar) ||
        Context.Evolution.resolve(Symbols.symbol(Begin)->Root) !=
            Symbols.symbol(Begin)->Root)
      fail();
    Builder.Region.HostRanges.push_back(
        {ir::select(ir::step(), ir::integer(0), ir::integer(1)),
         ir::convert(Builder.parameter(Begin), Type::Pointer),
         ir::binary(Op::Subtract, Builder.parameter(End),
                    Builder.parameter(Begin)),
         true});
  }

  /// Whether evaluating it could fault in a step, or under a condition, in
  /// which the source does not.
  bool mayFault(Expr Resolved, bool IsSure) {
    return std::ranges::any_of(ir::nodesOf({Resolved}), [&](Expr Part) {
      const bool Divides =
          (Part->Kind == Op::Divide || Part->Kind == Op::Remainder) &&
          !ir::constantOf(Part->Operands[1]);
      Expr Risky = Part->Kind == Op::Lookup ? Part->Operands[0]
                   : Divides                ? Part->Operands[1]
                                            : nullptr;
      return Risky &&
             (!IsSure ||
              (EndsEarly &&
               Symbols.depends(Context.Evolution.withPeriodicSymbols(Risky)) &
                   (OnStep | OnCarried)));
    });
  }

  /// Translates a resolved value, in which a loop's counter becomes `Counted`.
  Expr translate(Expr Resolved, const Box &Points, Expr Counted) {
    return Rewriter([&](Expr E, Rewriter &Self) -> Expr {
      if (Points.contains(E))
        return Counted;
      if (Symbols.depends(E) & (OnReduction | OnUnknown | OnPrevious))
        fail();
      if (E->Kind != Op::Lookup)
        return Symbols.depends(E) & (OnCounters | OnRead)
                   ? Builder.translate(E, Self)
                   : Builder.uniform(E);
      Expr Address = E->Operands[0];
      if (Symbols.isPointer(E))
        return ir::convert(
            ir::indirect(ir::convert(Self(Address), Type::Pointer)), Type::I64);
      if (Context.Evolution.isWritten(Address))
        fail();
      if (!(Symbols.depends(E) & OnCounters))
        return Builder.uniform(E);
      std::vector<Polynomial> Checks;
      const Subscript Table = subscriptOf(Address, Points, Context.Evolution,
                                          Checks, Symbols, Builder.Where);
      for (const Polynomial &Check : Checks)
        Builder.require(Check, Points);
      return Context.Arrays.lookup(Table, E->ValueType, Points, std::ref(Self));
    })(Resolved);
  }

  void add(Expr Address, Expr Bytes, bool Written, const Site &At) {
    Builder.Where = At.Where;
    const auto Resolve = [&](Expr E) { return Context.Evolution.resolve(E); };
    // A test that the runtime cannot make, and all after it, are taken to hold.
    PathCondition Tests;
    for (Expr Test : At.When) {
      if (!isKnownAhead(Resolve(Test), Context))
        break;
      Tests.push_back(Resolve(Test));
    }
    const bool IsSure = Tests.size() == At.When.size();
    Expr Count = ir::integer(1), Counted = nullptr;
    Box Points;
    if (At.Loop >= 0) {
      const Sweep &Range = Step.Sweeps[At.Loop];
      Expander Expand(Symbols);
      const Polynomial Lo = Expand.exact(Resolve(Range.Lo)),
                       Hi = Expand.exact(Resolve(Range.Hi)),
                       Stride = Expand.exact(Resolve(Range.Stride));
      for (Expr Check : Range.Checks)
        Expand.Checks.push_back(Expand.exact(Resolve(Check)));
      for (const Polynomial &Check : Expand.Checks)
        Builder.require(Check);
      if (depends(Symbols, Lo + 2 * Hi + 4 * Stride) & Varying)
        fail();
      Points[Range.Counter] = {Lo, Hi - 1};
      Count = divided(Hi - Lo + Stride - 1, Stride).expr();
      Expr Along = ir::binary(Op::Multiply, ir::item(), Builder.index(Stride));
      Counted = Range.Descending
                    ? ir::binary(Op::Subtract, Builder.index(Hi - 1), Along)
                    : ir::binary(Op::Add, Builder.index(Lo), Along);
    }
    Address = Resolve(Address);
    Bytes = Resolve(Bytes);
    if (mayFault(Address, IsSure) || mayFault(Bytes, IsSure) ||
        mayFault(Count, IsSure))
      fail();
    if (!Tests.empty())
      Count = ir::select(allOf(Tests), Count, ir::integer(0));
    Builder.Region.HostRanges.push_back(
        {Builder.uniform(Count),
         ir::convert(translate(Address, Points, Counted), Type::Pointer),
         translate(Bytes, Points, Counted), Written});
  }

  const Assumptions &Assumed;
  RegionContext &Context;
  const Trace &Step;
  SymbolTable &Symbols;
  RegionBuilder &Builder;
  /// The runtime may prepare steps, or parts of one, that never run.
  bool EndsEarly;
  std::optional<size_t> Place;
};

} // namespace

void addHostInputs(RegionContext &Context) {
  const std::vector<IoCall> &Calls = Context.Step.IoCalls;
  RegionBuilder &Builder = Context.Builder;
  const auto IsInput = [](const IoCall &Call) {
    return Call.Source->Moves == Node::Transfer::FromFile;
  };
  if (std::ranges::none_of(Calls, IsInput))
    return;
  for (const IoCall &Call : Calls) {
    if (!Call.Stream || !Call.StreamIsFile)
      continue;
    Expr Stream = Call.Stream;
    if (IsInput(Call) && !Call.When.empty())
      Stream = ir::select(allOf(Call.When), Stream, ir::integer(0));
    Stream = Context.Evolution.resolve(Stream);
    if (Context.Symbols.depends(Stream) & Varying & ~OnStep ||
        (IsInput(Call) && std::ranges::any_of(Calls, [&](const IoCall &Other) {
           return !IsInput(Other) && Other.Stream == Call.Stream;
         })))
      refuse(Call.Why);
    Builder.Where = Call.Why.Where;
    ir::HostInput Input{ir::convert(Builder.uniform(Stream), Type::Pointer), -1,
                        Call.Source->Format};
    if (IsInput(Call)) {
      const Type T = Call.Value->ValueType;
      Input.Carried = std::ssize(Builder.Region.Carried);
      Expr Scalar = Builder.Inputs[Call.Value] = ir::carried(Input.Carried, T);
      Builder.Region.Carried.push_back({Call.Source->Name, T, zero(T), Scalar});
    }
    Builder.Region.HostInputs.push_back(Input);
  }
}

std::vector<std::optional<size_t>>
addHostRanges(const std::vector<bool> &IsReplaced, const Assumptions &Assumed,
              RegionContext &Context) {
  RangeWriter Writer(Assumed, Context);
  Writer.checkHostArrays();
  std::vector<std::optional<size_t>> NextRead(IsReplaced.size());
  for (size_t Number = 0, First = 0; Number < IsReplaced.size(); ++Number)
    if (const auto Place = Writer.addStatement(Number, IsReplaced[Number]))
      for (; First < Number; ++First)
        NextRead[First] = Place;
  Context.Builder.Where = Context.Builder.Region.Where;
  return NextRead;
}

} // namespace stencilc::frontend
