// The tree as C-like text, for --dump-ir-after=lower. Addresses count bytes,
// but one that is a pointer plus whole elements is printed as a subscript.
// `$old` is the value that the enclosing assignment replaces:
//
//   v[i] += p->w;   =>   v[i] = $old + load<double>(p + 8)
//
// Conversions of integers to 64 bits are left out.
#ifndef STENCILC_FRONTEND_SOURCE_TREEPRINTER_H
#define STENCILC_FRONTEND_SOURCE_TREEPRINTER_H

#include "frontend/source/Tree.h"

namespace stencilc::frontend {

std::string printTree(const Node &Root);
/// The function must have a body.
std::string printTree(const Function &Callee);

/// The text of an expression, with what decides whether it needs parentheses.
struct PrintedValue {
  /// From the loosest to the tightest. All of C's operators that bind less
  /// tightly than a comparison count as `Loose`.
  enum class Binding { Loose, Comparison, Sum, Product, Tight };
  std::string Text;
  Binding Binds = Binding::Tight;

  /// The text, as an operand that must bind at least as tightly as `Least`.
  std::string operand(Binding Least = Binding::Tight) const {
    return Binds < Least ? "(" + Text + ")" : Text;
  }
};

// These are shared with the printer of traces.
PrintedValue printConstant(ir::Expr Constant);
PrintedValue printBinary(ir::Op Operator, const PrintedValue &Left,
                         const PrintedValue &Right);
PrintedValue printSelect(const PrintedValue &Test, const PrintedValue &IfTrue,
                         const PrintedValue &IfFalse);

} // namespace stencilc::frontend

#endif
