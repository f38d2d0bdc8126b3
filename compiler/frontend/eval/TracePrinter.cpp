#include "frontend/eval/TracePrinter.h"

#include "frontend/eval/Names.h"
#include "frontend/source/TreePrinter.h"
#include "ir/Text.h"

#include <algorithm>

namespace stencilc::frontend {

using ir::cat;

static std::string printSymbol(Expr E, const SymbolTable &Symbols) {
  const Symbol &S = *Symbols.symbol(E);
  switch (S.Kind) {
  case Symbol::Form::Address:
  case Symbol::Form::Member:
    return "&" + nameOf(Symbols, E);
  case Symbol::Form::Counter:
    return cat("i", S.Offset);
  case Symbol::Form::Previous:
    return cat("previous(", nameOf(Symbols, E), ")");
  case Symbol::Form::Unknown:
    return cat("unknown[", S.Why.Id, "]");
  default:
    return nameOf(Symbols, E);
  }
}

using PrintedValues = std::unordered_map<Expr, PrintedValue>;

/// The element of type `T` at an address, whose parts have been printed.
static std::string printElement(const char *Access, Type T, Expr Address,
                                const PrintedValues &Printed) {
  if (Expr Bytes = Address->Kind == Op::Add ? Address->Operands[1] : nullptr;
      Bytes && Bytes->Kind == Op::Multiply &&
      ir::constantOf(Bytes->Operands[1]) == sizeOf(T))
    return cat(Printed.at(Address->Operands[0]).operand(), "[",
               Printed.at(Bytes->Operands[0]).Text, "]");
  return cat(Access, "<", ir::spelling(T), ">(", Printed.at(Address).Text, ")");
}

static PrintedValue printOperation(Expr E, const PrintedValues &Printed,
                                   const SymbolTable &Symbols) {
  std::vector<PrintedValue> Operands;
  std::vector<std::string> Texts;
  for (Expr Operand : E->Operands) {
    Operands.push_back(Printed.at(Operand));
    Texts.push_back(Operands.back().Text);
  }
  switch (E->Kind) {
  case Op::Integer:
  case Op::Real:
    return printConstant(E);
  case Op::Parameter:
    return {printSymbol(E, Symbols)};
  case Op::Lookup:
    return {printElement("load", Symbols.readInfo(E).ValueType, E->Operands[0],
                         Printed)};
  case Op::Convert:
  case Op::Exactly:
    if (isInteger(E->ValueType) && isInteger(E->Operands[0]->ValueType))
      return Operands[0];
    return {cat("(", ir::spelling(E->ValueType), ")", Operands[0].operand())};
  case Op::Select:
    return printSelect(Operands[0], Operands[1], Operands[2]);
  case Op::Call:
    return {cat(E->Callee, "(", ir::join(Texts), ")")};
  case Op::Local:
    return {cat("local", E->Number)};
  case Op::After:
  case Op::Iterate:
  case Op::Final:
    return {cat(ir::spelling(E->Kind), "(", ir::join(Texts), ")")};
  case Op::Assuming:
    return {cat("assuming(", Texts[0], " >= 0, ", Texts[1], ")")};
  case Op::ReductionResult:
    return {cat("reduction", Texts[0], "(from ", Texts[1], ")")};
  default:
    return Operands.size() == 2
               ? printBinary(E->Kind, Operands[0], Operands[1])
               : PrintedValue{ir::spelling(E->Kind) + Operands.at(0).operand()};
  }
}

static PrintedValues printParts(Expr Value, const SymbolTable &Symbols) {
  // A shared node is printed at each use, which can grow exponentially.
  constexpr size_t Longest = 4000;
  PrintedValues Printed;
  for (Expr Part : ir::nodesOf({Value})) {
    PrintedValue Next = printOperation(Part, Printed, Symbols);
    if (Next.Text.size() > Longest)
      Next.Text.replace(Longest, std::string::npos, "...");
    Printed[Part] = std::move(Next);
  }
  return Printed;
}

std::string printValue(Expr Value, const SymbolTable &Symbols) {
  return printParts(Value, Symbols).at(Value).Text;
}

static std::string printCondition(const PathCondition &When,
                                  const SymbolTable &Symbols) {
  std::string Text;
  for (Expr Test : When)
    Text += cat(Text.empty() ? " if " : " and ", printValue(Test, Symbols));
  return Text;
}

std::string printAssumptions(const Assumptions &Assumed,
                             const SymbolTable &Symbols) {
  const UnrollLimits &Trips = Assumed.Unroll;
  std::string Text =
      cat("  unroll up to ", Trips.Outer, " trips, ", Trips.Inner,
          " in a sweep, ", Trips.Storeless, " without stores\n");
  const auto Assume = [&](Expr What, const std::string &Claim) {
    Text += cat("  assume ", printValue(What, Symbols), Claim, "\n");
  };
  for (Expr Root : Assumed.Arrays)
    Assume(Root, " is an array");
  for (const auto &[Test, Why] : Assumed.SideExitTests)
    Assume(Test, " is a side exit");
  for (const auto &[Scalar, Value] : Assumed.Constant)
    Assume(Scalar, " == " + printValue(Value, Symbols));
  for (Expr Test : Assumed.Unmerged)
    Assume(Test, " is an option");
  for (const auto &[Size, Other] : Assumed.Equal)
    Assume(Size, " == " + printValue(Other, Symbols));
  for (const auto &[Test, Holds] : Assumed.Tests)
    if (Holds)
      Assume(Test, " holds");
  return Text;
}

static std::string printSweep(const Sweep &Loop, const SymbolTable &Symbols) {
  return cat("for ", printValue(Loop.Counter, Symbols),
             Loop.Descending ? " down [" : " in [",
             printValue(Loop.Lo, Symbols), ", ", printValue(Loop.Hi, Symbols),
             ")",
             ir::constantOf(Loop.Stride) == 1
                 ? ""
                 : " by " + printValue(Loop.Stride, Symbols));
}

static std::string printEffect(const Effect &Action, const Trace &Step,
                               const SymbolTable &Symbols) {
  constexpr const char *Operators[] = {"sum", "maximum", "minimum"};
  switch (Action.Kind) {
  case Effect::Form::Store:
    return cat(printElement("store", Action.Value->ValueType, Action.Address,
                            printParts(Action.Address, Symbols)),
               " = ", printValue(Action.Value, Symbols));
  case Effect::Form::ReductionUpdate: {
    const SweepReduction &Into = Step.Reductions[Action.ReductionId];
    return cat("reduction", Action.ReductionId, " (",
               Into.IsSample ? "last value"
                             : Operators[static_cast<int>(Into.Kind)],
               " ", Into.Name.empty() ? "of a flag" : Into.Name, ") takes ",
               printValue(Action.Value, Symbols));
  }
  case Effect::Form::Failure:
    return "fail";
  case Effect::Form::Exchange:
    break;
  }
  return printValue(Action.Value, Symbols);
}

std::string printTrace(const Trace &Step, const SymbolTable &Symbols) {
  std::ostringstream Text;
  const auto Line = [&](size_t Depth) -> std::ostream & {
    return Text << std::string(2 * Depth + 2, ' ');
  };
  std::vector<int> Open;
  for (size_t Number = 0; Number <= Step.Effects.size(); ++Number) {
    for (const SideExit &Exit : Step.SideExits)
      if (Exit.EffectsBefore == Number)
        Line(0) << "side exit" << printCondition(Exit.When, Symbols) << ": "
                << Exit.Why.Cause << '\n';
    if (Number == Step.Effects.size())
      break;
    const Effect &Action = Step.Effects[Number];
    size_t Depth = std::ranges::mismatch(Open, Action.Loops).in1 - Open.begin();
    for (Open = Action.Loops; Depth < Open.size(); ++Depth)
      Line(Depth) << printSweep(Step.Sweeps[Open[Depth]], Symbols) << '\n';
    Line(Depth) << printEffect(Action, Step, Symbols)
                << printCondition(Action.When, Symbols) << '\n';
  }
  for (const IoCall &Call : Step.IoCalls)
    Line(0) << "io at line " << Call.Why.Where.Line
            << printCondition(Call.When, Symbols) << '\n';
  for (const auto &[Scalar, Value] : Step.Next)
    Line(0) << "next " << printValue(Scalar, Symbols) << " = "
            << printValue(Value, Symbols) << '\n';
  if (Step.Continues)
    Line(0) << "continue if " << printValue(Step.Continues, Symbols) << '\n';
  return Text.str();
}

} // namespace stencilc::frontend
