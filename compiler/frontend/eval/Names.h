// Symbols in the user's own terms. A scalar is a root and a byte offset; the
// layout of the root's type turns that back into text such as `grid->size[1]`.
#ifndef STENCILC_FRONTEND_EVAL_NAMES_H
#define STENCILC_FRONTEND_EVAL_NAMES_H

#include "frontend/eval/Symbols.h"

namespace stencilc::frontend {

/// The subscripts and members that lead from a root to a scalar or a member
/// array.
struct AccessPath {
  std::string Suffix; ///< Such as "[2].rows".
  const Layout *TypeLayout =
      nullptr;           ///< Null if the root's type has no such part.
  bool Nameable = true;  ///< No member on the way is private.
  std::string LastField; ///< Empty if it ends in an element.
  /// The records that it takes a member of.
  std::vector<const Layout *> Records;
};

/// What a pointer symbol points to, if that is known.
const Layout *pointeeOf(const SymbolTable &Symbols, Expr Root);
/// For a root that is a pointer, the suffix starts with an index.
AccessPath pathOf(const SymbolTable &Symbols, Expr ScalarOrMember);
/// `Object` followed by the suffix, with `p[0].x` written as `p->x`.
std::string withSuffix(const std::string &Object, const std::string &Suffix,
                       bool IsReference);
/// The name for messages and dumps, such as "f->rows".
std::string nameOf(const SymbolTable &Symbols, Expr E);

} // namespace stencilc::frontend

#endif
