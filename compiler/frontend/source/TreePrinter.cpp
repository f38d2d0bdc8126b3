#include "frontend/source/TreePrinter.h"

#include "ir/Obstacles.h"
#include "ir/Text.h"

#include <algorithm>
#include <utility>

namespace stencilc::frontend {

using ir::cat;
using Binding = PrintedValue::Binding;

PrintedValue printConstant(ir::Expr Constant) {
  if (Constant->Kind == ir::Op::Integer)
    return {cat(Constant->Number)};
  const std::string Digits = cat(Constant->RealValue);
  const bool LooksWhole = Digits.find_first_of(".en") == std::string::npos;
  return {cat(Digits, LooksWhole ? ".0" : "",
              Constant->ValueType == ir::Type::F32 ? "f" : "")};
}

PrintedValue printBinary(ir::Op Operator, const PrintedValue &Left,
                         const PrintedValue &Right) {
  using ir::Op;
  // Shifts and masks get parentheses round any operand that is not simple.
  Binding Own = Binding::Loose, OfLeft = Binding::Tight,
          OfRight = Binding::Tight;
  if (Operator == Op::Add || Operator == Op::Subtract) {
    Own = OfLeft = Binding::Sum;
    OfRight = Binding::Product;
  } else if (Operator == Op::Multiply || Operator == Op::Divide ||
             Operator == Op::Remainder) {
    Own = OfLeft = Binding::Product;
  } else if (ir::isComparison(Operator)) {
    Own = Binding::Comparison;
    OfLeft = OfRight = Binding::Sum;
  }
  return {cat(Left.operand(OfLeft), " ", ir::spelling(Operator), " ",
              Right.operand(OfRight)),
          Own};
}

PrintedValue printSelect(const PrintedValue &Test, const PrintedValue &IfTrue,
                         const PrintedValue &IfFalse) {
  return {cat(Test.operand(Binding::Comparison), " ? ",
              IfTrue.operand(Binding::Comparison), " : ",
              IfFalse.operand(Binding::Comparison)),
          Binding::Loose};
}

namespace {

class TreePrinter {
public:
  void statement(const Node &N, int Depth) {
    if (Budget < 0)
      return;
    --Budget;
    const std::vector<const Node *> &Children = N.Children;
    switch (N.Kind) {
    case Form::Sequence:
    case Form::Block:
      for (const Node *Child : Children)
        statement(*Child, Depth);
      return;
    case Form::Breakable:
    case Form::OpenMP:
      line(Depth, N.Kind == Form::OpenMP ? cat("openmp ", nameOf(N.Directive))
                                         : "breakable");
      for (const Node *Child : Children)
        statement(*Child, Depth + 1);
      return;
    case Form::If:
      line(Depth, "if " + value(*Children[0]).Text);
      statement(*Children[1], Depth + 1);
      return clause("else", *Children[2], Depth);
    case Form::Loop:
      line(Depth, cat(N.TestsAfterBody ? "do, then while " : "while ",
                      value(*Children[0]).Text));
      statement(*Children[1], Depth + 1);
      return clause("next", *Children[2], Depth);
    default:
      line(Depth, value(N).Text);
    }
  }

  std::string text() const { return Budget < 0 ? Text + "...\n" : Text; }

private:
  using Form = Node::Form;

  static const char *nameOf(Construct Directive) {
    constexpr const char *Names[] = {"parallel", "task",      "loop",
                                     "single",   "exclusive", "barrier"};
    return Names[static_cast<int>(Directive)];
  }

  static std::string nameOf(const Variable &Var) {
    return Var.IsTemporary ? "<" + Var.Name + ">" : Var.Name;
  }

  void line(int Depth, const std::string &Line) {
    Text.append(size_t(2) * Depth, ' ').append(Line).append("\n");
  }

  /// A keyword and its statements, unless there are none.
  void clause(const char *Keyword, const Node &Body, int Depth) {
    if (Body.Kind == Form::Sequence && Body.Children.empty())
      return;
    line(Depth, Keyword);
    statement(Body, Depth + 1);
  }

  /// `Name(children)`.
  PrintedValue applied(const std::string &Name, const Node &N) {
    std::vector<std::string> Arguments;
    Arguments.reserve(N.Children.size());
    for (const Node *Child : N.Children)
      Arguments.push_back(value(*Child).Text);
    return {cat(Name, "(", ir::join(Arguments), ")")};
  }

  /// What a Load or an Assign accesses.
  std::string object(const char *Access, const Node &N) {
    const Node &Address = *N.Children[0];
    if (Address.Kind == Form::Address &&
        Address.Var->TypeLayout->Kind == Layout::Form::Scalar)
      return nameOf(*Address.Var);
    if (Address.Kind == Form::Binary && Address.Operator == ir::Op::Add)
      if (const Node &Bytes = *Address.Children[1];
          Bytes.Kind == Form::Binary && Bytes.Operator == ir::Op::Multiply &&
          ir::constantOf(Bytes.Children[1]->Value) == ir::sizeOf(N.Type))
        return cat(value(*Address.Children[0]).operand(), "[",
                   value(*Bytes.Children[0]).Text, "]");
    return cat(Access, "<", ir::spelling(N.Type), ">(", value(Address).Text,
               ")");
  }

  /// Statements inside an expression, on one line.
  PrintedValue inlineStatement(const Node &N) {
    std::string Outer = std::exchange(Text, "");
    statement(N, 0);
    std::string Inner = std::exchange(Text, std::move(Outer));
    std::ranges::replace(Inner, '\n', ';');
    return {"{" + Inner + "}"};
  }

  PrintedValue value(const Node &N) {
    if (--Budget < 0)
      return {"..."};
    const auto Child = [&](int Number) { return value(*N.Children[Number]); };
    const char *Type = ir::spelling(N.Type);
    switch (N.Kind) {
    case Form::Constant:
      return printConstant(N.Value);
    case Form::Address:
      return {"&" + nameOf(*N.Var)};
    case Form::Member:
      return applied("member_array", N);
    case Form::Load:
      return {object("load", N)};
    case Form::Assign:
      return {cat(object("store", N), " = ", Child(1).Text), Binding::Loose};
    case Form::Old:
      return {"$old"};
    case Form::Unary:
      return {ir::spelling(N.Operator) + Child(0).operand()};
    case Form::Binary:
      return printBinary(N.Operator, Child(0), Child(1));
    case Form::Convert:
      if (N.Type == ir::Type::I64 && isInteger(N.Children[0]->Type))
        return Child(0);
      return {cat("(", Type, ")", Child(0).operand())};
    case Form::Call:
      return applied(N.Callee->Name, N);
    case Form::Math:
      return applied(N.Name, N);
    case Form::IoCall:
      return applied("io " + N.Name, N);
    case Form::Unknown:
      return {"unknown"};
    case Form::Copy:
    case Form::Swap:
      return applied(cat(N.Kind == Form::Swap     ? "swap"
                         : N.Children.size() == 2 ? "copy"
                         : N.FillsWithUnknown     ? "fill_unknown"
                                                  : "clear",
                         "<", N.TypeLayout->Size, " bytes>"),
                     N);
    case Form::MoveBytes:
      return applied(cat("memmove<", Type, ">"), N);
    case Form::ClearBytes:
      return applied(cat("memclear<", Type, ">"), N);
    case Form::Allocate:
      return applied("allocate", N);
    case Form::Free:
      return applied("free", N);
    case Form::Exit:
      return {"exit"};
    case Form::Opaque:
    case Form::Fatal:
      return {cat(N.Kind == Form::Fatal ? "fatal[" : "opaque[",
                  refusal(N.Obstacle, {}, "").Id, ": ", N.Cause, "]")};
    case Form::Declare:
      return {cat("declare ", nameOf(*N.Var),
                  N.Children.empty() ? "" : " = " + Child(0).Text),
              Binding::Loose};
    case Form::If:
      return printSelect(Child(0), Child(1), Child(2));
    case Form::Break:
      return {"break"};
    case Form::Continue:
      return {"continue"};
    case Form::Return:
      return {N.Children.empty() ? "return" : "return " + Child(0).Text};
    case Form::Sequence:
      return N.Children.size() == 1 ? Child(0) : applied("sequence", N);
    case Form::OpenMP:
    case Form::Block:
    case Form::Loop:
    case Form::Breakable:
      break;
    }
    return inlineStatement(N);
  }

  std::string Text;
  /// The nodes that may still be printed. A shared node is printed at each use,
  /// which can take exponential time.
  int Budget = 1'000'000;
};

} // namespace

std::string printTree(const Node &Root) {
  TreePrinter Printer;
  Printer.statement(Root, 1);
  return cat("loop at line ", Root.Where.Line, "\n", Printer.text());
}

std::string printTree(const Function &Callee) {
  std::vector<std::string> Parameters;
  Parameters.reserve(Callee.Parameters.size());
  for (const Variable *Each : Callee.Parameters)
    Parameters.push_back(Each->Name);
  TreePrinter Printer;
  Printer.statement(*Callee.Body, 1);
  return cat("function ", Callee.Name, "(", ir::join(Parameters), ")\n",
             Printer.text());
}

} // namespace stencilc::frontend
