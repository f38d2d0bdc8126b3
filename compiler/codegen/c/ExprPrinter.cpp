#include "codegen/c/ExprPrinter.h"

#include "codegen/c/Literals.h"
#include "ir/Text.h"

namespace stencilc::codegen {

/// C's precedences, from the loosest.
enum class Binds {
  Conditional,
  Or,
  And,
  BitOr,
  BitXor,
  BitAnd,
  Comparison,
  Shift,
  Sum,
  Product,
  Prefix,
  Postfix,
};

static Binds precedenceOf(ir::Op Operator) {
  switch (Operator) {
  case ir::Op::Add:
  case ir::Op::Subtract:
    return Binds::Sum;
  case ir::Op::ShiftLeft:
  case ir::Op::ShiftRight:
    return Binds::Shift;
  case ir::Op::BitAnd:
    return Binds::BitAnd;
  case ir::Op::BitOr:
    return Binds::BitOr;
  case ir::Op::BitXor:
    return Binds::BitXor;
  default:
    return ir::isComparison(Operator) ? Binds::Comparison : Binds::Product;
  }
}

/// How tightly an operand must bind, unless it continues a chain on the left.
/// Compilers warn about sums under shifts and bitwise operators, about
/// comparisons of comparisons, and about `&&` under `||`.
static Binds neededUnder(Binds Operator) {
  switch (Operator) {
  case Binds::Or:
  case Binds::And:
    return Binds::Comparison;
  case Binds::Comparison:
    return Binds::Sum;
  case Binds::Product:
    return Binds::Prefix;
  default:
    return Binds::Product;
  }
}

using kernel::Expr;
using kernel::Op;

struct ExprPrinter::Printed {
  Phrase Text;
  Binds Precedence = Binds::Postfix;

  Phrase atLeast(Binds Needed) && {
    return Precedence >= Needed ? std::move(Text)
                                : joined("(", std::move(Text), ")");
  }

  /// `*this Token Right`. A chain of one precedence is one phrase, so that its
  /// terms fill lines evenly.
  Printed infix(const char *Token, Binds Own, Printed Right) && {
    std::vector<Phrase> Terms;
    if (Precedence == Own && Own != Binds::Comparison && Own != Binds::Shift)
      Terms = std::move(Text.Parts);
    else
      Terms.push_back(std::move(*this).atLeast(neededUnder(Own)));
    Terms.back() = joined(std::move(Terms.back()), ir::cat(" ", Token));
    Terms.push_back(std::move(Right).atLeast(neededUnder(Own)));
    return {{Phrase::Form::Aligned, std::move(Terms)}, Own};
  }

  Printed prefixed(std::string Token) && {
    return {joined(std::move(Token), std::move(*this).atLeast(Binds::Prefix)),
            Binds::Prefix};
  }
};

Phrase ExprPrinter::print(Expr E) const { return printNode(E, true).Text; }

Phrase ExprPrinter::printCondition(Expr E) const { return printTruth(E).Text; }

Phrase ExprPrinter::printBound(Expr E) const {
  return printNode(E, true).atLeast(Binds::Sum);
}

/// Compilers warn about a product, a shift or a real used as a truth value.
ExprPrinter::Printed ExprPrinter::printTruth(Expr E) const {
  const bool IsPlain = E->Kind != Op::Binary && E->Kind != Op::Unary &&
                       E->Kind != Op::Select && !E->ValueType.isReal();
  if (E->is(ir::Op::Not) && E->Operands[0]->is(ir::Op::Not))
    return printTruth(E->Operands[0]->Operands[0]);
  if (E->IsTruth || IsPlain)
    return printNode(E, false);
  return printNode(E, false).infix("!=", Binds::Comparison, {"0"});
}

ExprPrinter::Printed ExprPrinter::printBinary(Expr E) const {
  Expr Left = E->Operands[0], Right = E->Operands[1];
  ir::Op Operator = E->Operator;
  if (Operator == ir::Op::Add && ir::isSigned(Right->ValueType.Element) &&
      constantOf(Right) < 0 && constantOf(Right) > INT32_MIN) {
    Operator = ir::Op::Subtract;
    Right = kernel::integer(-Right->Number, Right->ValueType);
  }
  // C converts a literal to the other operand's type, except in a shift.
  const Binds Own = precedenceOf(Operator);
  const bool Converts =
      Own != Binds::Shift && !(constantOf(Left) && constantOf(Right));
  Printed First = printNode(Left, Converts);
  // Compilers take `!a == b` and `!a & b` for mistakes.
  if (Left->is(ir::Op::Not))
    First = {std::move(First).atLeast(Binds::Postfix)};
  Printed Result = std::move(First).infix(ir::spelling(Operator), Own,
                                          printNode(Right, Converts));
  if (!E->ValueType.isMask() || Own != Binds::Comparison)
    return Result;
  return call("STENCILC_MASK", {spelling(E->ValueType), Result.Text}, {});
}

ExprPrinter::Printed ExprPrinter::printSelection(Expr E) const {
  const std::vector<Expr> &Of = E->Operands;
  if (E->IsTruth && constantOf(Of[2]) == 0 && constantOf(Of[1]) != 1)
    return printTruth(Of[0]).infix("&&", Binds::And, printTruth(Of[1]));
  if (E->IsTruth && constantOf(Of[1]) == 1 && constantOf(Of[2]) != 0)
    return printTruth(Of[0]).infix("||", Binds::Or, printTruth(Of[2]));
  const bool Converts = !constantOf(Of[1]) || !constantOf(Of[2]);
  Printed Result = {
      phrase(Phrase::Form::Aligned, printTruth(Of[0]).atLeast(Binds::Or),
             joined("? ", printNode(Of[1], Converts).atLeast(Binds::Or)),
             joined(": ", printNode(Of[2], Converts).Text)),
      Binds::Conditional};
  // C would promote it to `int`.
  if (E->ValueType.isScalar() && ir::sizeOf(E->ValueType.Element) < 4)
    return std::move(Result).prefixed("(" + spelling(E->ValueType) + ")");
  return Result;
}

ExprPrinter::Printed ExprPrinter::printConversion(Expr E) const {
  Expr Value = E->Operands[0];
  if (Value->ValueType.hasLanes())
    return call("__builtin_convertvector", {print(Value)},
                {typeName(E->ValueType)});
  return printNode(Value, false).prefixed("(" + spelling(E->ValueType) + ")");
}

ExprPrinter::Printed ExprPrinter::printMemory(Expr E) const {
  const std::vector<Expr> &Of = E->Operands;
  const std::string Through = "*(" + spelling(E->ValueType) + " *)";
  if (E->Kind == Op::Element)
    return call(Buffers.at(E->Number).Name, {}, Of);
  if (E->Kind == Op::RowPointer)
    return printNode(Of[0], false).prefixed("*(stencilc_row const *)");
  if (E->Kind == Op::Lookup)
    return printNode(Of[0], false)
        .infix("+", Binds::Sum, printNode(Of[1], true))
        .prefixed(Through);
  Expr Index = E->Kind == Op::Load && E->Number
                   ? multiply(kernel::integer(E->Number), Of[1])
                   : Of[1];
  Printed Entry = {joined(printNode(Of[0], false).atLeast(Binds::Postfix), "[",
                          print(Index), "]")};
  if (E->Kind == Op::Load && E->ValueType.hasLanes())
    return std::move(Entry).prefixed(Through + "&");
  return Entry;
}

ExprPrinter::Printed ExprPrinter::printVector(Expr E) const {
  const std::vector<Expr> &Of = E->Operands;
  if (E->Kind == Op::Shuffle)
    return call(Of.size() == 3 ? "STENCILC_JOIN" : "STENCILC_SLIDE",
                {ir::cat(ir::sizeOf(E->ValueType.Element))}, Of);
  return call(E->Kind == Op::Splat ? "STENCILC_SPLAT" : "STENCILC_RAMP",
              {spelling(E->ValueType), printNode(Of[0], false).Text}, {});
}

ExprPrinter::Printed ExprPrinter::printCall(Expr E) const {
  if (!E->has(kernel::Unfolded))
    return call((E->has(kernel::InModule) ? Prefix : "") + E->Name, {},
                E->Operands);
  Expr First = E->Operands[0];
  return call(
      E->Name,
      {call("STENCILC_UNFOLDED", {spelling(First->ValueType)}, {First}).Text},
      {E->Operands.begin() + 1, E->Operands.end()});
}

ExprPrinter::Printed
ExprPrinter::call(const std::string &Name, std::vector<Phrase> First,
                  const std::vector<Expr> &Arguments) const {
  for (Expr Argument : Arguments)
    First.push_back(print(Argument));
  return {joined(Name + "(", separated(Phrase::Form::Aligned, std::move(First)),
                 ")")};
}

ExprPrinter::Printed ExprPrinter::printNode(Expr E, bool IsConverted) const {
  const std::vector<Expr> &Of = E->Operands;
  // These two are only seen in dumps, before the last pass.
  if (!E->Label.empty())
    return {E->Label};
  if (E->has(kernel::Predicated)) {
    kernel::Node Plain = *E;
    Plain.Flags &= ~kernel::Predicated;
    Plain.Operands.pop_back();
    return call("where", {}, {Of.back(), intern(std::move(Plain))});
  }
  switch (E->Kind) {
  case Op::Integer:
  case Op::Real: {
    const std::string Text = numberLiteral(E, IsConverted);
    return {Text,
            Text[0] == '-' || Text[0] == '(' ? Binds::Prefix : Binds::Postfix};
  }
  case Op::Variable:
    return {Variables.of(E)};
  case Op::Symbol:
    return {(E->has(kernel::InModule) ? Prefix : "") + E->Name};
  case Op::String:
    return {stringLiteral(E->Name)};
  case Op::Member:
    return {
        joined(printNode(Of[0], false).atLeast(Binds::Postfix),
               (Of[0]->ValueType.Name.ends_with('*') ? "->" : ".") + E->Name)};
  case Op::AddressOf:
    return printNode(Of[0], false).prefixed("&");
  case Op::List: {
    std::vector<Phrase> Entries;
    Entries.reserve(Of.size());
    for (Expr Entry : Of)
      Entries.push_back(print(Entry));
    return {separated(Phrase::Form::Braced, std::move(Entries))};
  }
  case Op::Field:
    return {joined("." + E->Name + " = ", print(Of[0]))};
  case Op::Convert:
    return printConversion(E);
  case Op::Unary: {
    if (E->is(ir::Op::Not))
      return printTruth(Of[0]).prefixed("!");
    // Two minus signs must not meet.
    Printed Operand = printNode(Of[0], false);
    if (Of[0]->Kind == Op::Unary || Of[0]->Operands.empty())
      Operand = {std::move(Operand).atLeast(Binds::Postfix)};
    return std::move(Operand).prefixed(ir::spelling(E->Operator));
  }
  case Op::Binary:
    return printBinary(E);
  case Op::Select:
    return printSelection(E);
  case Op::Call:
  case Op::Intrinsic:
    return printCall(E);
  case Op::Local:
    return {ir::cat("local", E->Number)};
  case Op::Iterate:
  case Op::Final:
    return call(E->Kind == Op::Final ? "final" : "iterate", {}, Of);
  case Op::Comma:
    return call("",
                {printNode(Of[0], false).prefixed("(void)").Text,
                 printNode(Of[1], false).Text},
                {});
  case Op::Splat:
  case Op::Ramp:
  case Op::Shuffle:
    return printVector(E);
  default:
    return printMemory(E);
  }
}

} // namespace stencilc::codegen
