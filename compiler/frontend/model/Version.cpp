#include "frontend/model/Version.h"

#include "frontend/eval/Names.h"
#include "frontend/model/Exchanges.h"
#include "frontend/model/HostAccess.h"
#include "frontend/model/HostReads.h"
#include "frontend/model/IndexTables.h"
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
        Context{Step,   Symbols, Evolution,      Builder,
                Arrays, Work,    AdviceOnRefusal} {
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
    findReplaced();
    findUsedScalars();
    Builder.Region.HostReexecutes = Built.Reexecutes =
        Repeats && !Step.IoCalls.empty();
    if (const IoCall *Call = findUnrepeatableCall()) {
      if (Call->When.empty() ||
          Assumed.SideExitTests.contains(Call->When.back()))
        return Rejection{Call->Why};
      return Advice(Assumed.withSideExit(Call->When.back(), Call->Why));
    }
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
    guardHostTables(IsReplaced, Built.Reexecutes, Context);
    Builder.Region.HostAccesses =
        findHostAccess(Code, Step, IsReplaced, Evolution);
    // Carried scalars that only the stages use may need reductions, which must
    // be known before the stages are built.
    for (Expr Scalar : ExprSet(Work.Carried))
      Builder.carry(Scalar, Scalar);
    buildStages(Work, Context);
    guardIndexTables(Context);
    if (Expr Root = addHostReads(IsReplaced, Built.CallsLate, Context)) {
      Assumptions Revised = Assumed;
      Revised.Arrays.insert(Root);
      return Advice(std::move(Revised));
    }
    Builder.finish();
    Builder.Region.MayFuse = Step.MayFuse;
    findUncertain();
    Built.Region = std::move(Builder.Region);
    Built.Parameters = Builder.Parameters;
    return std::move(Built);
  }

private:
  /// Whether a value comes from the grids, in this step or an earlier one.
  bool isFromGrid(Expr E) {
    std::vector<Expr> Pending = {E};
    ExprSet Seen;
    while (!Pending.empty())
      for (Expr Part : ir::nodesOf(std::exchange(Pending, {}))) {
        if (reductionIdOf(Part) ||
            (Part->Kind == Op::Lookup &&
             Evolution.isWritten(Evolution.resolve(Part->Operands[0]))))
          return true;
        if (Step.Next.contains(Part) && Seen.insert(Part).second)
          Pending.push_back(Step.Next.at(Part));
      }
    return false;
  }

  /// A statement is replaced if it has effects, or if it reads a grid that a
  /// later stage of the step changes.
  void findReplaced() {
    for (const StepStatement &Each : Step.Statements) {
      const bool Replaced =
          Each.HasEffects ||
          std::ranges::any_of(Each.Reads, [&](const StatementRead &Read) {
            return Read.Accessed->Kind == Op::Lookup &&
                   Symbols.readInfo(Read.Accessed).EffectsBefore <
                       Step.Effects.size() &&
                   Evolution.isWritten(
                       Evolution.resolve(Read.Accessed->Operands[0]));
          });
      IsReplaced.push_back(Replaced);
      if (!Step.Spares.empty())
        continue;
      if (Replaced && Each.Jumps)
        refuse("control-flow", Each.Source->Where,
               "this statement both works on a grid and jumps out of itself");
      if (Replaced && !Each.Source->Site)
        refuse("macro-statement", Each.Source->Where,
               "this works on a grid, but is no whole statement of this file");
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

  /// Calls that print or read the time are made after the stages of many steps,
  /// when only the last step's reductions are known. Returns the first call for
  /// which that is too late, if any.
  const IoCall *findUnrepeatableCall() {
    bool Fed = Step.Continues && isFromGrid(Step.Continues);
    for (const SideExit &Each : Step.SideExits) {
      Fed |= isFromGrid(allOf(Each.When));
      for (const auto &[Scalar, Next] : Step.Next)
        Fed |= !Each.Scalars.contains(Scalar) && isSeen(Scalar, Whole) &&
               isFromGrid(Next);
    }
    for (const auto &[Scalar, Next] : Step.Next)
      Fed |= Used.contains(Scalar) && isFromGrid(Next);
    bool WritesBytes = Arrays.WrittenTypes.contains(Type::I8) ||
                       Arrays.WrittenTypes.contains(Type::U8);
    for (const auto &[Scalar, Next] : Step.Next)
      WritesBytes |= sizeOf(Scalar->ValueType) == 1 && isFromGrid(Next);
    for (const IoCall &Call : Step.IoCalls) {
      std::vector<Expr> Inputs = Call.Arguments;
      Inputs.insert(Inputs.end(), Call.When.begin(), Call.When.end());
      if (Step.Spares.empty() && !IsReplaced[Call.StatementId] && !Fed &&
          !(Call.ReadsText && WritesBytes) &&
          (!Call.Stream || isInvariant(Call.Stream)) &&
          std::ranges::none_of(Inputs, [&](Expr E) { return isFromGrid(E); }))
        continue;
      return &Call;
    }
    return nullptr;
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
        Built.CallsLate = Built.Reexecutes && Each.When.empty() &&
                          Site.TypeName.empty() &&
                          ExitsAfterStages.size() == Step.SideExits.size();
      Replacement &New = Built.Replacements.emplace_back(
          Replacement{Site, Builder.Where, {}, nullptr});
      New.IsLast = isLastReplaced(Number);
      New.EndsSweeps = endsSweeps(Number);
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
