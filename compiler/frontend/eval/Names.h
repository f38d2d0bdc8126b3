// Cells and addresses in the user's own terms.
#ifndef STENCILC_FRONTEND_EVAL_NAMES_H
#define STENCILC_FRONTEND_EVAL_NAMES_H

#include "frontend/eval/Symbols.h"

namespace stencilc::frontend {

/// The way from a root to a cell or a member array.
struct AccessPath {
  std::string Suffix;         ///< Such as "[2].rows".
  const Layout *Of = nullptr; ///< Null if the root's type has no such part.
  bool Nameable = true;       ///< No member on the way is private.
  std::string LastField;      ///< Empty if it ends in an element.
  std::vector<const Layout *> Records; ///< Those that it takes a member of.
};

/// What a pointer symbol points to, if that is known.
const Layout *pointeeOf(const Symbols &Table, Expr Root);
/// For a root that is a pointer, the suffix starts with an index.
AccessPath pathOf(const Symbols &Table, Expr CellOrMember);
/// `Object` followed by the suffix, with `p[0].x` written as `p->x`.
std::string withSuffix(const std::string &Object, const std::string &Suffix,
                       bool IsReference);
/// For people: "f->rows".
std::string nameOf(const Symbols &Table, Expr E);

} // namespace stencilc::frontend

#endif
