// How the evaluator goes on past an obstacle: see Waivers.h.
#include "frontend/eval/Evaluator.h"

#include "frontend/eval/Names.h"

#include <algorithm>
#include <bit>
#include <span>
#include <utility>

namespace stencilc::frontend {

/// A refusal within a library's function is waived at the user's call of it.
bool Evaluator::mayWaive(const Rejection &Rejected) const {
  if (Rejected.Kind == Rejection::Form::OutOfBudget ||
      (Rejected.isFatal() && Rejected.Why.Kind == Obstacle::LongStep) ||
      (Rejected.Kind == Rejection::Form::LeavesTimeLoop &&
       Nesting.Loops.empty()) ||
      Nesting.LibraryCall)
    return false;
  return !Nesting.MayBeExcluded || Rejected.isFatal() ||
         Waived->covers(Rejected.Why);
}

void Evaluator::meet(const ir::RejectReason &Why) {
  Waived->Met.push_back({Why, Current.When, !Nesting.Loops.empty()});
}

Expr Evaluator::standIn(const Node &N, Type T) {
  return Waived->standIn(&N, T, !Nesting.Loops.empty());
}

/// As `SymbolTable::unknown`, but a value whose refusal is known is waived.
Expr Evaluator::unknown(Type T, const ir::RejectReason &Why, const Node &N,
                        Expr Target, int64_t Serial) {
  return Waived && Waived->covers(Why)
             ? standIn(N, T)
             : Symbols.unknown(T, Why, &N, Target, Serial);
}

/// Gives stand-ins to the variables that a call may set through its arguments.
void Evaluator::forgetArguments(const Node &Call) {
  for (const Node *Argument :
       Call.Kind == Form::Call ? Call.Children : Call.HiddenParts) {
    const Layout *Object =
        Argument->Kind == Form::Address ? Argument->Var->TypeLayout : nullptr;
    if (!Object || Object->Kind != Layout::Form::Scalar ||
        !isReal(Object->Scalar))
      continue;
    if (Expr Scalar = scalarAt(Symbols.address(*Argument->Var), Object->Scalar))
      Current.Scalars[Scalar] = standIn(*Argument, Object->Scalar);
  }
}

Expr Evaluator::computeOrWaive(const Node &N) {
  if (const auto Exit = Waived->EarlyExits.find(where(N));
      Exit != Waived->EarlyExits.end() && !Nesting.LibraryCall &&
      (N.Kind == Form::Break || N.Kind == Form::Return ||
       N.Kind == Form::Exit)) {
    meet(Exit->second);
    return nullptr;
  }
  // A node's children have waived their own refusals, unless they are a
  // library's. So for most nodes little is left to undo.
  std::optional<Checkpoint> Before;
  if (N.CallsSystemHeader || N.Kind == Form::OpenMP || N.Kind == Form::If)
    Before = save();
  const int Operators = Nesting.Operators;
  const size_t Targets = Nesting.Targets.size(), Calls = Nesting.Calls.size(),
               Loops = Nesting.Loops.size();
  const size_t IndirectCalls = Result.IndirectCalls.size();
  const ir::Location *LibraryCall = Nesting.LibraryCall;
  const std::variant<Expr, Rejection> Computed =
      catchRejection([&] { return compute(N); });
  const Expr *Value = std::get_if<Expr>(&Computed);
  if (!Nesting.Loops.empty() &&
      (N.Kind == Form::Opaque ||
       (N.Kind == Form::Call &&
        (!Value || (N.Callee->IsIndirect &&
                    Result.IndirectCalls.size() > IndirectCalls)))))
    forgetArguments(N);
  if (Value)
    return *Value;
  const Rejection &Rejected = std::get<Rejection>(Computed);
  Nesting.LibraryCall = LibraryCall;
  Nesting.Loops.resize(Loops);
  if (!mayWaive(Rejected))
    refuse(Rejected.Why, Rejected.Kind);
  if (Before)
    restore(*Before);
  Nesting.Operators = Operators;
  Nesting.Targets.resize(Targets);
  Nesting.Calls.resize(Calls);
  Waived->NeedsTeam |=
      Rejected.isFatal() && Rejected.Why.Kind == Obstacle::OpenMPTeam;
  meet(Rejected.Why);
  for (const Node *Part : N.Kind == Form::OpenMP ? N.Children : N.HiddenParts)
    run(*Part);
  return standIn(N, N.Type);
}

/// Whether it is part of a sweep that computes something, and not a mere copy.
static bool computesGrid(const Effect &Action, SymbolTable &Symbols) {
  return Action.Address && !Action.Loops.empty() &&
         isReal(Action.Value->ValueType) && Action.Value->Operands.size() > 1 &&
         Symbols.depends(Action.Value) & OnRead;
}

/// Evaluates an arm of a branch outside the sweeps. Its obstacles hold nothing
/// back if it ends the time loop, or if it has no sweeps, as output has none.
Expr Evaluator::armOrExit(const Node &N) {
  const Checkpoint Before = save();
  Expr Value = runOrExit(N);
  if (Waived->Met.size() == Before.Obstacles)
    return Value;
  const ir::RejectReason Why = Waived->Met[Before.Obstacles].Why;
  const auto Effects = std::span(Result.Effects).subspan(Before.Effects);
  const bool EndsLoop = !Current.Live &&
                        Result.SideExits.size() > Before.SideExits &&
                        Result.SideExits.back().LeavesLoop;
  if (Waived->covers(Why) ||
      (!EndsLoop && std::ranges::any_of(Effects, [&](const Effect &Each) {
        return computesGrid(Each, Symbols);
      })))
    return Value;
  // A side exit would hide that the arm passes on the result of a reduction.
  if (Current.Live &&
      std::ranges::any_of(Current.Scalars, [&](const auto &Entry) {
        return Symbols.depends(Entry.second) & OnReduction &&
               Entry.second != valueOf(Entry.first, Before.Current.Scalars);
      })) {
    Waived->Met.resize(Before.Obstacles);
    return Value;
  }
  restore(Before);
  takeSideExit(Why, EndsLoop);
  return zero(N.Type);
}

static ir::RejectReason whyNoAxis(Obstacle Kind, const ir::Location &Where,
                                  bool InSweep) {
  if (Kind == Obstacle::Patches)
    return refusal(Kind, Where, "each trip of this loop has a grid of its own");
  if (Kind == Obstacle::Blocks)
    return refusal(Kind, Where,
                   "this loop takes the grid block by block, through work "
                   "arrays that all the blocks share");
  return InSweep ? refusal(Obstacle::IterationOverRow, Where,
                           "this loop repeats its work on a row of the grid")
                 : refusal(Kind, Where,
                           "this loop repeats its sweeps within a step");
}

void Evaluator::loopOrWaive(const Node &N) {
  const Checkpoint Before = save();
  for (;;) {
    if (const auto Outer = Waived->OuterLoops.find(&N);
        Outer != Waived->OuterLoops.end()) {
      meet(whyNoAxis(Outer->second, where(N), !Nesting.Loops.empty()));
      return runOnce(N, false);
    }
    if (Waived->coversShapeAt(where(N)) && !Nesting.LibraryCall)
      return runOnce(N, true);
    const auto Evaluated = catchRejection([&] {
      loop(N);
      return std::monostate();
    });
    const auto *Rejected = std::get_if<Rejection>(&Evaluated);
    if (!Rejected)
      return;
    Nesting = Before.Nesting;
    if (!Waived->OuterLoops.contains(&N) && !mayWaive(*Rejected))
      refuse(Rejected->Why, Rejected->Kind);
    restore(Before);
    const ir::RejectReason &Why = Rejected->Why;
    if (Waived->OuterLoops.contains(&N) ||
        (Why.Kind == Obstacle::EarlyExit &&
         Waived->EarlyExits.emplace(Why.Where, Why).second))
      continue;
    meet(Why);
    return runOnce(N, true);
  }
}

/// Evaluates a loop's first iteration in place of the loop. If it
/// `ForgetsCounters`, the accesses that depend on them are left out.
void Evaluator::runOnce(const Node &N, bool ForgetsCounters) {
  if (ForgetsCounters)
    forEachNode(N, [&](const Node &Part) {
      if (Part.Kind != Form::Assign || Part.Children[0]->Kind != Form::Address)
        return;
      if (Expr Scalar =
              scalarAt(Symbols.address(*Part.Children[0]->Var), Part.Type))
        Current.Scalars[Scalar] = Waived->standIn(&Part, Part.Type, true);
    });
  const size_t Mark = Pending.size();
  const PathCondition Entry = Current.When;
  ++Nesting.Breakables;
  iterate(N);
  --Nesting.Breakables;
  arrive(Form::Break, Mark, Entry);
}

/// The effects within more than `Depth` loops whose arithmetic runs over most
/// axes, and the copies over as many. The others update edges or coefficients.
static std::vector<const Effect *> mainEffects(std::span<const Effect> Effects,
                                               size_t Depth,
                                               SymbolTable &Symbols) {
  const auto AxesOf = [&](const Effect &Each) {
    int Axes = 0;
    if (Each.Value && Each.Loops.size() > Depth)
      for (Expr Address : addressesOf(Each))
        Axes = std::max(Axes,
                        std::popcount(Symbols.depends(Address) & OnCounters));
    return Axes;
  };
  int Most = 1;
  for (const Effect &Each : Effects)
    if (Each.Value && Each.Value->Operands.size() > 1)
      Most = std::max(Most, AxesOf(Each));
  std::vector<const Effect *> Main;
  for (const Effect &Each : Effects)
    if (AxesOf(Each) >= Most)
      Main.push_back(&Each);
  return Main;
}

/// After one symbolic iteration of the open sweep, refuses it if the sweeps
/// within it cover the same elements in each trip, work on a block in
/// arrays that all blocks share, or have bounds of their own.
void Evaluator::checkIsOverSpace(const Node &N, const Checkpoint &Before) {
  const size_t Depth = Before.Nesting.Loops.size();
  const auto Moves = [&](Expr E) {
    return Symbols.depends(E) & OnPrevious &&
           std::ranges::any_of(ir::nodesOf({E}), [&](Expr Part) {
             const Symbol *Old = Symbols.symbol(Part, Symbol::Form::Previous);
             // Pointers that only trade places do not move.
             return Old && std::cmp_equal(Old->Offset, Depth) &&
                    !Symbols.symbol(valueOf(Old->Root, Current.Scalars));
           });
  };
  const auto IsReadAnew = [&](Expr Part) {
    return Part->Kind == Op::Lookup && Moves(Part);
  };
  const bool HasPatches = std::ranges::any_of(
      std::span(Result.Sweeps).subspan(Nesting.Loops.back()),
      [&](const Sweep &Inner) {
        return std::cmp_greater(Symbols.symbol(Inner.Counter)->Offset,
                                Depth + 1) &&
               std::ranges::any_of(ir::nodesOf({Inner.Hi}), IsReadAnew);
      });
  bool Overwrites = false, AnyMoves = false, HasBlocks = false;
  for (const Effect *Each :
       mainEffects(std::span(Result.Effects).subspan(Before.Effects), Depth + 1,
                   Symbols)) {
    bool StartMoves = false, EndMoves = false;
    for (const int Inner : std::span(Each->Loops).subspan(Depth + 1)) {
      StartMoves |= Moves(Result.Sweeps[Inner].Lo);
      EndMoves |= Moves(Result.Sweeps[Inner].Hi);
    }
    const auto Follows = [&](Expr Address) {
      return Symbols.depends(Address) & OnCounters &&
             (StartMoves || Moves(Address));
    };
    const bool StaysPut = Each->Address &&
                          Symbols.depends(Each->Address) & OnCounters &&
                          !Follows(Each->Address);
    Overwrites |= StaysPut;
    AnyMoves |= std::ranges::any_of(addressesOf(*Each), Follows);
    HasBlocks |= StaysPut && EndMoves && Each->Loops.size() > Depth + 2;
  }
  if ((!HasPatches && !(AnyMoves ? HasBlocks : Overwrites)) ||
      Nesting.LibraryCall)
    return;
  const Obstacle Kind = HasPatches ? Obstacle::Patches
                        : AnyMoves ? Obstacle::Blocks
                                   : Obstacle::InnerIteration;
  Waived->OuterLoops.emplace(&N, Kind);
  refuse(whyNoAxis(Kind, where(N), Depth > 0));
}

/// Notes a scalar that the open sweep carries into its stores. One that starts
/// afresh in each row is no obstacle, since it can be kept in a work array.
void Evaluator::meetCarried(const Node &N, Expr Scalar, Expr Initial,
                            size_t FirstEffect) {
  const int Depth = Nesting.Loops.size() - 1;
  if (Nesting.MayBeExcluded || Nesting.LibraryCall ||
      (Depth > 0 && Initial != Symbols.previous(Scalar, Depth - 1)))
    return;
  Expr Old = Symbols.previous(Scalar, Depth);
  if (std::ranges::any_of(std::span(Result.Effects).subspan(FirstEffect),
                          [&](const Effect &Each) {
                            return Each.Address && contains(Each.Value, Old);
                          }))
    meet(whyCarried(N, Scalar));
}

/// Gives a plain range to a sweep whose bounds come from waived code.
void Evaluator::waiveRange(const Node &N, Sweep &Range) {
  if (!Waived->hasStandIn(Range.Lo) && !Waived->hasStandIn(Range.Hi))
    return;
  Range.Lo = ir::integer(0);
  Range.Hi = Waived->standIn(&N, Type::I64, false);
  Range.Checks.clear();
}

bool Evaluator::isWaivedAccess(Expr Address, const ir::Location &Where) {
  if (!Waived)
    return false;
  Expr Base = Symbols.baseOf(Address);
  return Waived->hasStandIn(Address) || Waived->coversShapeAt(Where) ||
         (Base && Waived->isLost(Base));
}

/// The results of sums, maxima and minima in a value, but for those that only
/// start another.
static std::vector<Expr> reductionsIn(Expr Value, const Trace &Step,
                                      SymbolTable &Symbols) {
  std::vector<Expr> Results;
  if (Symbols.depends(Value) & OnReduction)
    for (Expr Part : ir::nodesOf({Value}))
      if (const auto Id = reductionIdOf(Part);
          Id && !Step.Reductions[*Id].IsSample &&
          !Step.Reductions[*Id].Name.empty())
        Results.push_back(Part);
  return Results;
}

/// Notes the results of earlier sweeps that a store uses, and replaces them.
void Evaluator::waiveReductions(Effect &Store, const Node &N) {
  ExprMap StandIns;
  for (Expr Used : reductionsIn(Store.Value, Result, Symbols)) {
    const ir::RejectReason Why =
        whyNotUsable(*reductionIdOf(Used), Store, Result);
    if (Why.Kind == Obstacle::GlobalReduction && !Store.Loops.empty())
      Waived->Met.push_back({Why, Current.When, true, *reductionIdOf(Used)});
    else if (!Waived->covers(Why))
      continue;
    StandIns[Used] = Waived->standIn(&N, Used->ValueType, false);
  }
  if (!StandIns.empty())
    Store.Value = Rewriter(StandIns)(Store.Value);
}

/// Whether the reduction is over an array that the step may change.
bool Evaluator::readsGrid(int ReductionId) {
  ExprSet Written;
  for (const Effect &Each : Result.Effects)
    if (Expr Base = Each.Address ? Symbols.baseOf(Each.Address) : nullptr)
      Written.insert(Base);
  return std::ranges::any_of(Result.Effects, [&](const Effect &Each) {
    const auto IsInGrid = [&](Expr Address) {
      // A member of a large object describes a patch, and not a cell.
      const auto Stride = Each.Loops.size() == 1
                              ? strideRank(Address, Symbols.counter(0), Symbols)
                              : std::nullopt;
      if (Stride && Stride->second > MaxComponents * sizeof(double))
        return false;
      Expr Base = Symbols.baseOf(Address);
      return !Base || Written.contains(Base) || Result.Next.contains(Base);
    };
    return Each.ReductionId == ReductionId &&
           (Waived->hasStandIn(Each.Value) ||
            std::ranges::any_of(addressesOf(Each), IsInGrid));
  });
}

/// At the end of the step, forgets the reductions that are over no grid, and
/// notes those that the next step's sweeps use.
void Evaluator::settleReductions() {
  std::erase_if(Waived->Met, [&](const MetObstacle &Each) {
    return Each.ReductionId >= 0 && !readsGrid(Each.ReductionId);
  });
  for (const auto &[Scalar, Next] : Result.Next) {
    if (std::ranges::none_of(
            reductionsIn(Next, Result, Symbols),
            [&](Expr Each) { return readsGrid(*reductionIdOf(Each)); }))
      continue;
    const auto User = std::ranges::find_if(
        Result.Effects, [&, Scalar = Scalar](const Effect &Each) {
          return computesGrid(Each, Symbols) && contains(Each.Value, Scalar);
        });
    if (User != Result.Effects.end())
      Waived->Met.push_back(
          {refusal(Obstacle::GlobalValue, Result.Sweeps[User->Loops[0]].Where,
                   "'" + nameOf(Symbols, Scalar) +
                       "' needs the whole of the step before"),
           User->When, true});
  }
}

} // namespace stencilc::frontend
