#include "frontend/model/Variant.h"

#include "frontend/eval/Names.h"
#include "frontend/model/Exchanges.h"
#include "frontend/model/HostReads.h"
#include "frontend/model/Looks.h"
#include "frontend/model/Stops.h"

#include <algorithm>
#include <utility>

namespace stencilc::frontend {
namespace {

class VariantBuilder {
public:
  VariantBuilder(const Attempt &Current, const Trace &Step, Recurrences &Time,
                 Symbols &Table, Demands &Wanted,
                 std::optional<Advice> &AdviceOnRefusal)
      : Code(Current.Code), Whole(Current.Whole),
        Repeats(Code.Kind == Node::Form::Loop), Step(Step), Time(Time),
        Given(Current.Given), Table(Table), Wanted(Wanted),
        Out(Step, Time, Table, Wanted),
        Arrays(Time, Out, Table, Given, AdviceOnRefusal),
        With{Step, Table, Time, Out, Arrays} {
    Out.Where = Out.Region.Where = Code.Where;
    Out.LoadTable = [this](Expr Read) {
      Nest Nowhere;
      Nowhere.Does.Where = Out.Where;
      return StageWriter(Nowhere, {}, With).translate(Read);
    };
    for (const Effect &Each : Step.Effects)
      if (Each.Address)
        Arrays.WrittenTypes.insert(Each.Value->ValueType);
    // An element that is followed as a scalar may be in a table too.
    for (Expr Cell : Step.Cells)
      if (const Variable *Var = Table.variableOf(Cell);
          Step.changes(Cell) && (!Var || Var->MayBeAliased) &&
          !Table.isPointer(Cell) && pathOf(Table, Cell).LastField.empty() &&
          (!Var || Var->Of->Kind != Layout::Form::Scalar))
        Arrays.WrittenElements.insert(Cell->ValueType);
  }

  Outcome build() {
    findSkipped();
    findUsedCells();
    Out.Region.HostReexecutes = Made.Replays = Repeats && !Step.Quiet.empty();
    if (const QuietCall *Call = findUnrepeatableCall()) {
      if (Call->When.empty() || Given.Halting.contains(Call->When.back()))
        return Rejection{Call->Why};
      return Advice(Given.withSideExit(Call->When.back(), Call->Why));
    }
    guardStreams();
    Late = addStops(Code, Skipped, With);
    addSkips();
    if (Repeats && !Made.Replays)
      addTopOfStep();
    translateExchanges(With);
    guardHostTables(Skipped, Made.Replays, With);
    Out.Region.HostAccesses = findLooks(Code, Step, Skipped, Time);
    // What only the stages use must be known before they are listed.
    for (Expr Cell : ExprSet(Wanted.Carried))
      Out.carry(Cell, Cell);
    buildStages(Wanted, With);
    if (Expr Root = addHostReads(Skipped, Made.CallsLate, With)) {
      Assumptions Revised = Given;
      Revised.Arrays.insert(Root);
      return Advice(std::move(Revised));
    }
    Out.finish();
    Out.Region.MayFuse = Step.MayFuse;
    findUncertain();
    Made.Region = std::move(Out.Region);
    Made.Parameters = Out.Parameters;
    return std::move(Made);
  }

private:
  /// Whether a value comes from the grids, in this step or an earlier one.
  bool isFromGrid(Expr E) {
    std::vector<Expr> Pending = {E};
    ExprSet Seen;
    while (!Pending.empty())
      for (Expr Part : ir::nodesOf(std::exchange(Pending, {}))) {
        if (foldOf(Part) || (Part->Kind == Op::Lookup &&
                             Time.isWritten(Time.resolve(Part->Operands[0]))))
          return true;
        if (Step.Next.contains(Part) && Seen.insert(Part).second)
          Pending.push_back(Step.Next.at(Part));
      }
    return false;
  }

  /// A unit is skipped if it has stages, or reads what a later stage changes.
  void findSkipped() {
    for (const Unit &Each : Step.Units) {
      const bool Skips =
          Each.HasEffects ||
          std::ranges::any_of(Each.Reads, [&](const UnitRead &Read) {
            return Read.Place->Kind == Op::Lookup &&
                   Table.reading(Read.Place).Stamp < Step.Effects.size() &&
                   Time.isWritten(Time.resolve(Read.Place->Operands[0]));
          });
      Skipped.push_back(Skips);
      if (Skips && Each.Jumps)
        refuse("control-flow", Each.Source->Where,
               "this statement both works on a grid and jumps out of itself");
      if (Skips && !Each.Source->Place)
        refuse("macro-statement", Each.Source->Where,
               "this works on a grid, but is no whole statement of this file");
    }
  }

  /// Whether code that runs as written may see what `Writer` leaves in a cell.
  bool isSeen(Expr Cell, Span Writer) const {
    const Variable *Var = Table.variableOf(Cell);
    if (!Var || Var->Escapes)
      return true;
    // The trace shows what a skipped unit uses, but only in this variant.
    const bool IsOnlyVariant = Given.Constant.empty() && Given.Tests.empty();
    return std::ranges::any_of(Var->Reads, [&](const Variable::Read &Read) {
      for (size_t Number = 0; Number < Step.Units.size(); ++Number) {
        const Span Text =
            Skipped[Number] ? Step.Units[Number].Source->Place->Text : Span();
        if (Text.holds(Read.Offset) &&
            (IsOnlyVariant || Whole.holds(Read.Sees.Begin)) &&
            std::ranges::count(Step.Halts, Number, &Halt::Unit) == 0)
          return false;
      }
      return Read.Sees.meets(Writer);
    });
  }

  /// The cells whose values at the top of a step matter.
  void findUsedCells() {
    std::vector<Expr> Pending = expressionsOf(Step);
    Pending.push_back(Step.Continues);
    for (const Halt &Each : Step.Halts) {
      Pending.insert(Pending.end(), Each.When.begin(), Each.When.end());
      for (const auto &[Cell, Value] : Each.Cells)
        if (isSeen(Cell, Whole) && !(Table.depends(Value) & OnUnknown))
          Pending.push_back(Value);
    }
    for (const auto &[Cell, Next] : Step.Next)
      if (isSeen(Cell, Whole))
        Pending.push_back(Next);
    while (!Pending.empty())
      for (Expr Part : ir::nodesOf(std::exchange(Pending, {}))) {
        const Symbol *S = Table.symbol(Part);
        if (!S || !Used.insert(Part).second)
          continue;
        if (Step.Next.contains(Part))
          Pending.push_back(Step.Next.at(Part));
        if (S->Kind != Symbol::Form::Unknown)
          Pending.push_back(S->Root);
      }
  }

  bool isInvariant(Expr E) {
    return !(Table.depends(E) & Varying) &&
           !(Table.depends(Time.resolve(E)) & Varying);
  }

  /// A stream may throw, run the user's code, or write to the user's memory.
  void guardStreams() {
    for (const QuietCall &Call : Step.Quiet)
      if (Call.Stream && Made.Replays)
        Out.guard(
            ir::call(Call.StreamIsFile ? "stencilc_file_is_plain"
                                       : "stencilc_stream_is_plain",
                     {ir::convert(Time.resolve(Call.Stream), Type::Pointer)},
                     Type::I32),
            "stream");
  }

  /// Quiet statements are replayed after the stages of many steps, when only
  /// the last step's reductions are known. Where that will not do, they halt.
  const QuietCall *findUnrepeatableCall() {
    bool Fed = Step.Continues && isFromGrid(Step.Continues);
    for (const Halt &Each : Step.Halts) {
      Fed |= isFromGrid(allOf(Each.When));
      for (const auto &[Cell, Next] : Step.Next)
        Fed |= !Each.Cells.contains(Cell) && isSeen(Cell, Whole) &&
               isFromGrid(Next);
    }
    for (const auto &[Cell, Next] : Step.Next)
      Fed |= Used.contains(Cell) && isFromGrid(Next);
    bool WritesBytes = Arrays.WrittenTypes.contains(Type::I8) ||
                       Arrays.WrittenTypes.contains(Type::U8);
    for (const auto &[Cell, Next] : Step.Next)
      WritesBytes |= sizeOf(Cell->ValueType) == 1 && isFromGrid(Next);
    for (const QuietCall &Call : Step.Quiet) {
      std::vector<Expr> Inputs = Call.Arguments;
      Inputs.insert(Inputs.end(), Call.When.begin(), Call.When.end());
      if (!Skipped[Call.Unit] && !Fed && !(Call.ReadsText && WritesBytes) &&
          (!Call.Stream || isInvariant(Call.Stream)) &&
          std::ranges::none_of(Inputs, [&](Expr E) { return isFromGrid(E); }))
        continue;
      return &Call;
    }
    return nullptr;
  }

  Expr exitValue(Expr Translated, bool IsPointer) {
    if (Translated->Kind == Op::Integer && !IsPointer)
      return Translated;
    std::vector<Expr> &Exits = Out.Region.ExitValues;
    Expr Value =
        IsPointer ? ir::convert(Translated, Type::Pointer) : Translated;
    const size_t Number = std::ranges::find(Exits, Value) - Exits.begin();
    if (Number == Exits.size())
      Exits.push_back(Value);
    return ir::reduced(Number, Value->ValueType);
  }

  /// What a skipped unit computes, for the call site to write in its place.
  Expr result(Expr Value, const Unit &Of, bool IsPointer) {
    if (!Made.Replays) {
      Expr Reached = allOf(Of.When);
      return exitValue(
          Out.scalar(Time.resolve(
              Reached ? ir::select(Reached, Value, zero(Value->ValueType))
                      : Value)),
          IsPointer);
    }
    return Rewriter([&](Expr E, Rewriter &Self) -> Expr {
      if (E->Operands.empty() && !Table.symbol(E))
        return E;
      if (Table.symbol(E) && Table.symbol(E)->Kind <= Symbol::Form::Cell)
        return Out.parameter(E);
      if (E->Kind == Op::Lookup && !isFromGrid(E))
        refuse(Step.Quiet[0].Why);
      if (foldOf(E) || E->Kind == Op::Lookup || E->Kind == Op::Assuming ||
          Table.symbol(E)) {
        if (E->Kind == Op::Assuming)
          Out.require(Expander(Table).modular(Time.resolve(E->Operands[0])), {},
                      "empty");
        return E->Kind == Op::Assuming
                   ? Self(E->Operands[1])
                   : exitValue(Out.scalar(Time.resolve(E)), false);
      }
      return E->Kind == Op::Exactly
                 ? ir::convert(Self(E->Operands[0]), E->ValueType)
                 : nullptr;
    })(Value);
  }

  /// Whether no later skipped unit can run in the same step as this one.
  bool isLastSkipped(size_t Number) const {
    const Path &When = Step.Units[Number].When;
    for (size_t Later = Number + 1; Later < Step.Units.size(); ++Later)
      if (Skipped[Later] &&
          std::ranges::none_of(Step.Units[Later].When, [&](Expr Test) {
            return std::ranges::count(When, negation(Test)) > 0;
          }))
        return false;
    return true;
  }

  Expr endsSweeps(size_t Number) {
    if (isLastSkipped(Number))
      return ir::integer(1);
    if (Late.empty())
      return nullptr;
    const Unit &This = Step.Units[Number];
    Path NoneRuns;
    for (size_t Later = Number + 1; Later < Step.Units.size(); ++Later) {
      if (!Skipped[Later])
        continue;
      Path Further = Step.Units[Later].When;
      std::erase_if(Further, [&](Expr Test) {
        return std::ranges::count(This.When, Test) > 0;
      });
      if (Further.empty() || Table.depends(allOf(Further)) & ~OnCell ||
          Table.depends(Time.resolve(allOf(Further))) & ~(OnCell | OnStep))
        return nullptr;
      NoneRuns.push_back(ir::unary(Op::Not, allOf(Further)));
    }
    return result(allOf(NoneRuns), This, false);
  }

  void addSkips() {
    for (size_t Number = 0; Number < Step.Units.size(); ++Number) {
      const Unit &Each = Step.Units[Number];
      if (!Skipped[Number])
        continue;
      const Site &Place = *Each.Source->Place;
      Out.Where = Each.Source->Where;
      if (Made.Skips.empty())
        Made.CallsLate = Made.Replays && Each.When.empty() &&
                         Place.TypeName.empty() &&
                         Late.size() == Step.Halts.size();
      Skip &New = Made.Skips.emplace_back(Skip{Place, Out.Where, {}, nullptr});
      New.IsLast = isLastSkipped(Number);
      New.EndsSweeps = endsSweeps(Number);
      for (const auto &[Cell, Value] : Each.Writes)
        if (Used.contains(Cell) || isSeen(Cell, Place.Text) ||
            Table.variableOf(Cell)->IsTemporary)
          New.Writes.push_back(
              {Cell, result(Value, Each, Table.isPointer(Cell))});
      if (!Place.TypeName.empty() && Place.TypeName != "void")
        New.Value = result(Each.Value, Each, false);
    }
    Out.Where = Out.Region.Where;
  }

  void addTopOfStep() {
    for (const auto &[Cell, Next] : Step.Next) {
      Expr Value = nullptr;
      if (Used.contains(Cell)) {
        Value = Out.scalar(Time.resolve(Cell));
      } else if (isSeen(Cell, Whole) &&
                 std::ranges::any_of(Late, [&](const Halt *Each) {
                   return !Each->Cells.contains(Cell);
                 })) {
        // The last step may halt before it assigns the cell.
        Expr Left = Time.resolve(Next);
        Value = Table.depends(Left) & Varying & ~OnStep
                    ? Out.carry(Cell, zero(Cell->ValueType))
                    : Out.scalar(ir::select(
                          ir::step(),
                          substitute(Left, ir::step(),
                                     ir::binary(Op::Subtract, ir::step(),
                                                ir::integer(1))),
                          zero(Cell->ValueType)));
      }
      if (Value)
        Made.AtTop.push_back({Cell, exitValue(Value, Table.isPointer(Cell))});
    }
  }

  void findUncertain() {
    std::vector<Expr> Pending = Out.Parameters;
    for (const WriteBack &Each : Made.AtTop)
      Pending.push_back(Each.Cell);
    for (const Skip &Each : Made.Skips)
      for (const WriteBack &Write : Each.Writes)
        Pending.push_back(Write.Cell);
    for (ExprSet Seen; !Pending.empty();)
      for (Expr Part : ir::nodesOf(std::exchange(Pending, {}))) {
        const Symbol *S = Table.symbol(Part);
        if (!S || !Seen.insert(Part).second)
          continue;
        Pending.push_back(S->Root);
        if (!Time.isCertain(Part))
          Made.Uncertain.insert(Part);
      }
  }

  const Node &Code;
  Span Whole;
  bool Repeats;
  const Trace &Step;
  Recurrences &Time;
  const Assumptions &Given;
  Symbols &Table;
  Demands &Wanted;
  Translator Out;
  Buffers Arrays;
  Modelling With;
  Variant Made;
  std::vector<bool> Skipped; ///< For each unit.
  ExprSet Used;
  std::vector<const Halt *> Late; ///< Those that come after the stages.
};

} // namespace

Outcome buildVariant(const Attempt &Current, const Trace &Step,
                     Recurrences &Time, Symbols &Table, Demands &Wanted,
                     std::optional<Advice> &AdviceOnRefusal) {
  return VariantBuilder(Current, Step, Time, Table, Wanted, AdviceOnRefusal)
      .build();
}

} // namespace stencilc::frontend
