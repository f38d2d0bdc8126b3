#include "frontend/model/Version.h"

#include "frontend/eval/Names.h"
#include "frontend/model/Exchanges.h"
#include "frontend/model/HostAccess.h"
#include "frontend/model/HostRanges.h"
#include "frontend/model/HostReads.h"
#include "frontend/model/IndexTables.h"
#include "frontend/model/Replay.h"
#include "frontend/model/SharedSteps.h"
#include "frontend/model/SyncPoints.h"
#include "frontend/model/WholeSteps.h"

#include <algorithm>
#include <utility>

namespace stencilc::frontend {
namespace {

class VersionBuilder {
public:
  VersionBuilder(const Attempt &Current, const Trace &Step,
                 Recurrences &Evolution, SymbolTable &Symbols, Worklist &Work,
                 std::optional<Advice> &AdviceOnRefusal)
      : Code(Current.Code), Whole(Current.Whole),
        Repeats(Code.Kind == Node::Form::Loop), Step(Step),
        Evolution(Evolution), Assumed(Current.Assumed), Symbols(Symbols),
        Work(Work), Builder(Step, Evolution, Symbols, Work),
        Arrays(Evolution, Builder, Symbols, Assumed, AdviceOnRefusal),
        Context{Step,   Symbols, Evolution, Builder,
                Arrays, Work,    Assumed,   AdviceOnRefusal} {
    Builder.Where = Builder.Region.Where = Code.Where;
    Builder.LoadTable = [this](Expr Read) {
      Nest Nowhere;
      Nowhere.Action.Where = Builder.Where;
      return StageWriter(Nowhere, {}, Context).translate(Read);
    };
    for (const Effect &Each : Step.Effects)
      if (Each.Address)
        Arrays.WrittenTypes.insert(Each.Value->ValueType);
    // An element that is followed as a scalar may also lie in a lookup table.
    for (Expr Scalar : Step.Scalars)
      if (const Variable *Var = Symbols.variableOf(Scalar);
          Step.changes(Scalar) && (!Var || Var->MayBeAliased) &&
          !Symbols.isPointer(Scalar) &&
          pathOf(Symbols, Scalar).LastField.empty() &&
          (!Var || Var->TypeLayout->Kind != Layout::Form::Scalar))
        Arrays.WrittenElements.insert(Scalar->ValueType);
  }

  Outcome build() {
    if (auto Revised =
            mayReplay() ? adviseReplay(Assumed, Context) : std::nullopt)
      return Advice(std::move(*Revised));
    findReplaced();
    findUsedScalars();
    Builder.Region.HostReexecutes = Built.Reexecutes =
        Repeats && !Step.IoCalls.empty();
    if (auto Instead = planCalls())
      return std::move(*Instead);
    guardStreams();
    ExitsAfterStages = addSyncPoints(Code, IsReplaced, Context);
    if (!Step.Spares.empty()) {
      addWholeSteps();
    } else {
      addReplacements();
      if (Repeats && !Built.Reexecutes)
        addTopOfStep();
    }
    if (Step.IsShared)
      shareAmongTeam(
          Code, Assumed, Step,
          [&](Expr Scalar) { return isSeen(Scalar, Whole); },
          [&](Expr Value) { return isFromGrid(Value); }, Symbols, Built);
    translateExchanges(Context);
    guardHostTables(IsReplaced, Built.Reexecutes, Assumed.HostArrays, Context);
    Builder.Region.HostAccesses =
        findHostAccess(Code, Step, IsReplaced, Evolution);
    // Carried scalars that only the stages use may need reductions, which must
    // be known before the stages are built.
    for (Expr Scalar : ExprSet(Work.Carried))
      Builder.carry(Scalar, Scalar);
    buildStages(Work, Context);
    guardIndexTables(Context);
    // The runtime could not tell which points of such a stage's boxes store.
    if (WatchesGrids &&
        std::ranges::any_of(Builder.Region.Stages, [](const ir::Stage &Each) {
          return !Each.Congruences.empty();
        }))
      return withoutReplay();
    if (Expr Root = addHostReads(IsReplaced, Built.CallsLate, Context)) {
      Assumptions Revised = Assumed;
      Revised.Arrays.insert(Root);
      return Advice(std::move(Revised));
    }
    Builder.finish(premises());
    Builder.Region.MayFuse = Step.MayFuse;
    findUncertain();
    Built.Region = std::move(Builder.Region);
    Built.Parameters = Builder.Parameters;
    return std::move(Built);
  }

private:
  bool isFromGrid(Expr E) { return frontend::isFromGrid(E, Context); }

  /// What the call site evaluates to choose this version and to size its
  /// spares.
  std::vector<Expr> premises() const {
    std::vector<Expr> Values;
    Values.reserve(Assumed.Tests.size());
    for (const auto &[Test, Holds] : Assumed.Tests)
      Values.push_back(Test);
    for (const auto &[Scalar, Value] : Assumed.Constant)
      Values.insert(Values.end(), {Scalar, Value});
    for (const Spare &Each : Step.Spares)
      Values.push_back(Each.Bytes);
    return Values;
  }

  bool mayReplay() const {
    return Repeats && Assumed.MayReplay && !Step.IsShared &&
           Step.Spares.empty() && !hasExchanges(Step);
  }

  bool makesCalls(const StepStatement &Each) const {
    return std::ranges::count(Step.IoCalls, &Each - Step.Statements.data(),
                              &IoCall::StatementId) > 0;
  }

  /// Whether it reads a grid that a later stage of the step may change.
  bool readsTooSoon(const StepStatement &Each) {
    return std::ranges::any_of(Each.Reads, [&](const StatementRead &Read) {
      return Read.Accessed->Kind == Op::Lookup &&
             Symbols.readInfo(Read.Accessed).EffectsBefore <
                 Step.Effects.size() &&
             Evolution.isWritten(Evolution.resolve(Read.Accessed->Operands[0]));
    });
  }

  /// A statement is replaced if it has effects, or if it reads a grid that a
  /// later stage of the step changes. One that is replayed for its calls finds
  /// the grid as it was.
  void findReplaced() {
    for (const StepStatement &Each : Step.Statements) {
      const bool Replaced =
          Each.HasEffects ||
          (readsTooSoon(Each) && !(mayReplay() && makesCalls(Each)));
      IsReplaced.push_back(Replaced);
      if (!Step.Spares.empty())
        continue;
      if (Replaced && Each.Jumps)
        refuse(Obstacle::ExitWithinStep, Each.Source->Where,
               "this statement both works on a grid and may 'break', "
               "'continue' or 'return'");
      if (Replaced && !Each.Source->Site)
        refuse(Obstacle::MacroStatement, Each.Source->Where,
               "this sweep is only part of what a macro expands to");
    }
  }

  /// Whether code that runs as written may read what the text `Writer` leaves
  /// in a scalar.
  bool isSeen(Expr Scalar, Span Writer) const {
    const Variable *Var = Symbols.variableOf(Scalar);
    if (!Var || Var->Escapes)
      return true;
    // A read in a replaced statement does not count, since the trace shows what
    // that statement uses. But the trace speaks only for this version.
    const bool IsOnlyVersion =
        Assumed.Constant.empty() && Assumed.Tests.empty();
    return std::ranges::any_of(Var->Reads, [&](const Variable::Read &Read) {
      for (size_t Number = 0; Number < Step.Statements.size(); ++Number) {
        const Span Text = IsReplaced[Number] && Step.Spares.empty()
                              ? Step.Statements[Number].Source->Site->Text
                              : Span();
        if (Text.holds(Read.Offset) &&
            (IsOnlyVersion || Whole.holds(Read.Sees.Begin)) &&
            std::ranges::count(Step.SideExits, Number,
                               &SideExit::StatementId) == 0)
          return false;
      }
      return Read.Sees.meets(Writer);
    });
  }

  /// Finds the scalars that are live at the top of a step.
  void findUsedScalars() {
    std::vector<Expr> Pending = expressionsOf(Step);
    Pending.push_back(Step.Continues);
    for (const SideExit &Each : Step.SideExits) {
      Pending.insert(Pending.end(), Each.When.begin(), Each.When.end());
      for (const auto &[Scalar, Value] : Each.Scalars)
        if (isSeen(Scalar, Whole) && !(Symbols.depends(Value) & OnUnknown))
          Pending.push_back(Value);
    }
    for (const auto &[Scalar, Next] : Step.Next)
      if (isSeen(Scalar, Whole))
        Pending.push_back(Next);
    while (!Pending.empty())
      for (Expr Part : ir::nodesOf(std::exchange(Pending, {}))) {
        const Symbol *S = Symbols.symbol(Part);
        if (!S || !Used.insert(Part).second)
          continue;
        if (Step.Next.contains(Part))
          Pending.push_back(Step.Next.at(Part));
        if (S->Kind != Symbol::Form::Unknown)
          Pending.push_back(S->Root);
      }
  }

  bool isInvariant(Expr E) {
    return !(Symbols.depends(E) & Varying) &&
           !(Symbols.depends(Evolution.resolve(E)) & Varying);
  }

  /// A stream may throw, run the user's code, or write to the user's memory, so
  /// a guard checks that each is an ordinary one.
  void guardStreams() {
    for (const IoCall &Call : Step.IoCalls)
      if (Call.Stream)
        Builder.guard(ir::call(Call.StreamIsFile ? "stencilc_file_is_plain"
                                                 : "stencilc_stream_is_plain",
                               {ir::convert(Evolution.resolve(Call.Stream),
                                            Type::Pointer)},
                               Type::I32),
                      "stream");
  }

  /// Whether the user's own scalar code needs the grids' values in every step.
  bool controlUsesGrids() {
    bool Fed = Step.Continues && isFromGrid(Step.Continues);
    for (const SideExit &Each : Step.SideExits)
      Fed |= isFromGrid(allOf(Each.When));
    for (Expr Scalar : scalarsPassedOn())
      Fed |= isFromGrid(Step.Next.at(Scalar));
    return Fed;
  }

  /// The changing scalars whose values at the top of a step may matter.
  ExprSet scalarsPassedOn() const {
    ExprSet Live;
    for (const auto &[Scalar, Next] : Step.Next)
      if (Used.contains(Scalar) ||
          (std::ranges::any_of(Step.SideExits,
                               [&, Scalar = Scalar](const SideExit &Each) {
                                 return !Each.Scalars.contains(Scalar);
                               }) &&
           isSeen(Scalar, Whole)))
        Live.insert(Scalar);
    return Live;
  }

  /// Whether a call could be made after the stages of many steps, if the values
  /// of its own step were at hand.
  bool mayBeDelayed(const IoCall &Call) {
    bool WritesBytes = Arrays.WrittenTypes.contains(Type::I8) ||
                       Arrays.WrittenTypes.contains(Type::U8);
    for (const auto &[Scalar, Next] : Step.Next)
      WritesBytes |=
          Call.ReadsText && sizeOf(Scalar->ValueType) == 1 && isFromGrid(Next);
    return !(Call.ReadsText && WritesBytes) &&
           (!Call.Stream || isInvariant(Call.Stream));
  }

  /// The calls that need more than the last step's reductions.
  std::vector<const IoCall *> findCallsWithNeeds() {
    const bool Fed = !Step.IoCalls.empty() && controlUsesGrids();
    std::vector<const IoCall *> Calls;
    for (const IoCall &Call : Step.IoCalls) {
      std::vector<Expr> Inputs = Call.Arguments;
      Inputs.insert(Inputs.end(), Call.When.begin(), Call.When.end());
      if (Fed || !Step.Spares.empty() || IsReplaced[Call.StatementId] ||
          !mayBeDelayed(Call) || Call.isStore() || Call.Loop >= 0 ||
          readsTooSoon(Step.Statements[Call.StatementId]) ||
          Call.Source->Moves != Node::Transfer::None ||
          std::ranges::any_of(Inputs, [&](Expr E) { return isFromGrid(E); }))
        Calls.push_back(&Call);
    }
    return Calls;
  }

  Outcome withoutReplay() const {
    Assumptions Revised = Assumed;
    Revised.MayReplay = false;
    Revised.HostArrays.clear();
    return Advice(std::move(Revised));
  }

  /// Makes the call a side exit, if only some steps make it.
  Outcome exitAt(const IoCall &Call) const {
    if (Call.isStore() || (Call.Loop >= 0 && Assumed.MayReplay))
      return withoutReplay();
    if (Call.When.empty() || Assumed.SideExitTests.contains(Call.When.back()))
      return Rejection{Call.Why};
    return Advice(Assumed.withSideExit(Call.When.back(), Call.Why));
  }

  /// Decides whether host code is replayed with the values of each step (see
  /// Replay.h). Returns what to do instead, if some call cannot be put off.
  std::optional<Outcome> planCalls() {
    const std::vector<const IoCall *> Calls = findCallsWithNeeds();
    if (Calls.empty())
      return std::nullopt;
    if (!mayReplay() || std::ranges::none_of(Calls, [&](const IoCall *Call) {
          return isWorthReplaying(*Call, Assumed, Context);
        }))
      return exitAt(*Calls[0]);
    for (const IoCall *Call : Calls)
      if (Call->By != Threads::NoTeam || !mayBeDelayed(*Call) ||
          (IsReplaced[Call->StatementId] && !actionFor(*Call, Step)))
        return exitAt(*Call);
    const auto Prepared = catchRejection([&] {
      addHostInputs(Context);
      NextReads = addHostRanges(IsReplaced, Assumed, Context);
      findUsesOfReductions(scalarsPassedOn(), Context);
      return std::monostate();
    });
    if (const auto *Rejected = std::get_if<Rejection>(&Prepared))
      return Rejected->endsAttempt() ? *Rejected : withoutReplay();
    Built.Replays = true;
    WatchesGrids = !std::ranges::all_of(Builder.Region.HostRanges,
                                        &ir::HostRange::Written);
    return std::nullopt;
  }

  /// The stores and the output of a replaced statement.
  std::vector<HostAction> actionsOf(int Number) {
    std::vector<HostAction> Actions;
    for (const IoCall &Call : Step.IoCalls) {
      if (Call.StatementId != Number)
        continue;
      HostAction &Action = Actions.emplace_back(*actionFor(Call, Step));
      for (Expr &Value : Action.Values)
        Value = result(Value, Step.Statements[Number], false);
      if (Action.Condition)
        Action.Condition =
            result(Action.Condition, Step.Statements[Number], false);
    }
    return Actions;
  }

  /// Has the entry return a value, and gives the node that stands for it in a
  /// WriteBack.
  Expr exitValue(Expr Translated, bool IsPointer) {
    if (Translated->Kind == Op::Integer && !IsPointer)
      return Translated;
    std::vector<Expr> &Exits = Builder.Region.ExitValues;
    Expr Value =
        IsPointer ? ir::convert(Translated, Type::Pointer) : Translated;
    const size_t Number = std::ranges::find(Exits, Value) - Exits.begin();
    if (Number == Exits.size())
      Exits.push_back(Value);
    return ir::reduced(Number, Value->ValueType);
  }

  /// A value that a replaced statement computes, in terms of what the call site
  /// has: parameters and exit values.
  Expr result(Expr Value, const StepStatement &Statement, bool IsPointer) {
    if (!Built.Reexecutes) {
      Expr Reached = allOf(Statement.When);
      return exitValue(
          Builder.uniform(Evolution.resolve(
              Reached ? ir::select(Reached, Value, zero(Value->ValueType))
                      : Value)),
          IsPointer);
    }
    return Rewriter([&](Expr E, Rewriter &Self) -> Expr {
      if (E->Operands.empty() && !Symbols.symbol(E))
        return E;
      if (Symbols.symbol(E) && Symbols.symbol(E)->Kind <= Symbol::Form::Scalar)
        return Builder.parameter(E);
      if (E->Kind == Op::Lookup && !isFromGrid(E))
        refuse(Step.IoCalls[0].Why);
      if (reductionIdOf(E) || E->Kind == Op::Lookup ||
          E->Kind == Op::Assuming || Symbols.symbol(E)) {
        if (E->Kind == Op::Assuming)
          Builder.require(
              Expander(Symbols).modular(Evolution.resolve(E->Operands[0])), {},
              "empty");
        return E->Kind == Op::Assuming
                   ? Self(E->Operands[1])
                   : exitValue(Builder.uniform(Evolution.resolve(E)), false);
      }
      return E->Kind == Op::Exactly
                 ? ir::convert(Self(E->Operands[0]), E->ValueType)
                 : nullptr;
    })(Value);
  }

  /// Whether no later replaced statement can run in the same step as this one.
  bool isLastReplaced(size_t Number) const {
    const PathCondition &When = Step.Statements[Number].When;
    for (size_t Later = Number + 1; Later < Step.Statements.size(); ++Later)
      if (IsReplaced[Later] &&
          std::ranges::none_of(Step.Statements[Later].When, [&](Expr Test) {
            return std::ranges::count(When, negation(Test)) > 0;
          }))
        return false;
    return true;
  }

  /// See `Replacement::EndsSweeps`.
  Expr endsSweeps(size_t Number) {
    if (isLastReplaced(Number))
      return ir::integer(1);
    if (ExitsAfterStages.empty())
      return nullptr;
    const StepStatement &This = Step.Statements[Number];
    PathCondition NoneRuns;
    for (size_t Later = Number + 1; Later < Step.Statements.size(); ++Later) {
      if (!IsReplaced[Later])
        continue;
      PathCondition Further = Step.Statements[Later].When;
      std::erase_if(Further, [&](Expr Test) {
        return std::ranges::count(This.When, Test) > 0;
      });
      if (Further.empty() || Symbols.depends(allOf(Further)) & ~OnScalar ||
          Symbols.depends(Evolution.resolve(allOf(Further))) &
              ~(OnScalar | OnStep))
        return nullptr;
      NoneRuns.push_back(ir::unary(Op::Not, allOf(Further)));
    }
    return result(allOf(NoneRuns), This, false);
  }

  void addReplacements() {
    for (size_t Number = 0; Number < Step.Statements.size(); ++Number) {
      const StepStatement &Each = Step.Statements[Number];
      if (!IsReplaced[Number])
        continue;
      const TextSite &Site = *Each.Source->Site;
      Builder.Where = Each.Source->Where;
      if (Built.Replacements.empty())
        Built.CallsLate = Built.Reexecutes && !Built.Replays &&
                          Each.When.empty() && Site.TypeName.empty() &&
                          ExitsAfterStages.size() == Step.SideExits.size();
      Replacement &New = Built.Replacements.emplace_back(
          Replacement{Site, Builder.Where, {}, nullptr});
      New.IsLast = isLastReplaced(Number);
      New.EndsSweeps = endsSweeps(Number);
      if (Built.Replays) {
        New.Actions = actionsOf(Number);
        New.Reveals = NextReads[Number];
      }
      for (const auto &[Scalar, Value] : Each.Writes)
        if (Used.contains(Scalar) || isSeen(Scalar, Site.Text) ||
            Symbols.variableOf(Scalar)->IsTemporary)
          New.Writes.push_back(
              {Scalar, result(Value, Each, Symbols.isPointer(Scalar))});
      if (!Site.TypeName.empty() && Site.TypeName != "void")
        New.Value = result(Each.Value, Each, false);
    }
    Builder.Where = Builder.Region.Where;
  }

  void addWholeSteps() {
    checkSpareSizes(Context);
    Built.Spares = Step.Spares;
    Built.RepeatsLastStep = repeatsLastStep(Context);
    if (Built.RepeatsLastStep)
      return addTopOfStep();
    if (isFromGrid(Step.Continues))
      Built.EndsLoop = exitValue(Builder.uniform(Evolution.resolve(
                                     ir::unary(Op::Not, Step.Continues))),
                                 false);
    const auto IsLive = [&](Expr Scalar) {
      return Used.contains(Scalar) || isSeen(Scalar, Whole);
    };
    for (const auto &[Scalar, Value] : valuesAfterStep(IsLive, Context))
      Built.AtTop.push_back(
          {Scalar, exitValue(Value, Symbols.isPointer(Scalar))});
  }

  void addTopOfStep() {
    for (const auto &[Scalar, Next] : Step.Next) {
      Expr Value = nullptr;
      if (Used.contains(Scalar)) {
        Value = Builder.uniform(Evolution.resolve(Scalar));
      } else if (isSeen(Scalar, Whole) &&
                 std::ranges::any_of(ExitsAfterStages,
                                     [&](const SideExit *Each) {
                                       return !Each->Scalars.contains(Scalar);
                                     })) {
        // The last step may take a side exit before it assigns the scalar,
        // which must then hold the value from the step before.
        Expr Left = Evolution.resolve(Next);
        Value = Symbols.depends(Left) & Varying & ~OnStep
                    ? Builder.carry(Scalar, zero(Scalar->ValueType))
                    : Builder.uniform(ir::select(
                          ir::step(),
                          substitute(Left, ir::step(),
                                     ir::binary(Op::Subtract, ir::step(),
                                                ir::integer(1))),
                          zero(Scalar->ValueType)));
      }
      if (Value)
        Built.AtTop.push_back(
            {Scalar, exitValue(Value, Symbols.isPointer(Scalar))});
    }
  }

  /// See `Version::Uncertain`.
  void findUncertain() {
    std::vector<Expr> Pending = Builder.Parameters;
    for (const WriteBack &Each : Built.AtTop)
      Pending.push_back(Each.Scalar);
    for (const Replacement &Each : Built.Replacements)
      for (const WriteBack &Write : Each.Writes)
        Pending.push_back(Write.Scalar);
    for (ExprSet Seen; !Pending.empty();)
      for (Expr Part : ir::nodesOf(std::exchange(Pending, {}))) {
        const Symbol *S = Symbols.symbol(Part);
        if (!S || !Seen.insert(Part).second)
          continue;
        Pending.push_back(S->Root);
        if (!Evolution.isCertain(Part))
          Built.Uncertain.insert(Part);
      }
  }

  const Node &Code;
  Span Whole;
  bool Repeats;
  const Trace &Step;
  Recurrences &Evolution;
  const Assumptions &Assumed;
  SymbolTable &Symbols;
  Worklist &Work;
  RegionBuilder Builder;
  Buffers Arrays;
  RegionContext Context;
  Version Built;
  std::vector<bool> IsReplaced; ///< For each statement.
  ExprSet Used;
  /// If host code is replayed: see `addHostRanges`.
  std::vector<std::optional<size_t>> NextReads;
  bool WatchesGrids = false;
  std::vector<const SideExit *>
      ExitsAfterStages; ///< Those that come after the stages.
};

} // namespace

Outcome buildVersion(const Attempt &Current, const Trace &Step,
                     Recurrences &Evolution, SymbolTable &Symbols,
                     Worklist &Work, std::optional<Advice> &AdviceOnRefusal) {
  return VersionBuilder(Current, Step, Evolution, Symbols, Work,
                        AdviceOnRefusal)
      .build();
}

} // namespace stencilc::frontend
