// C text, valid as C++ too, that names the user's scalars at a call site. Where
// a scalar has no usable name, such as a private member, it is reached by its
// address:
//
//   grid->rows     or     *(stencilc_alias_4 *)((char *)grid + 8)
#ifndef STENCILC_FRONTEND_REWRITE_SPELLING_H
#define STENCILC_FRONTEND_REWRITE_SPELLING_H

#include "frontend/Frontend.h"
#include "frontend/eval/Symbols.h"

namespace stencilc::frontend {

/// A name that starts with `Prefix` and is particular to `Content`.
std::string uniqueName(const std::string &Prefix, const std::string &Content);

/// `E` as C text. Each shared part and each floating-point product is computed
/// once, in a declaration of its own. `Leaf` spells the Parameter and Reduced
/// nodes.
std::string spell(Expr E, const std::function<std::string(Expr)> &Leaf,
                  const ir::Location &Where);

class Speller {
public:
  /// Adds to `Into` the declarations that its text needs.
  Speller(const SymbolTable &Symbols, const std::vector<Declaration> &Locals,
          const ParsedFile &File, MarkedLoop &Into)
      : Symbols(Symbols), Locals(Locals), File(File), Into(Into) {}

  /// The value of a scalar or an address; 0 if its memory does not exist.
  std::string value(Expr Symbol);
  std::string assignment(Expr Scalar, const std::string &Value, Type ValueType);
  /// A constant expression that is true if the symbol's type has the size that
  /// was modelled; empty if there is none.
  std::string sizeCheck(Expr Symbol);

  /// Refuses text that the user's macros would change.
  void checkMacros(const std::string &Text, size_t At) const;

  /// The scalars whose memory need not exist. If null, that is every scalar
  /// behind a pointer.
  const ExprSet *Uncertain = nullptr;
  /// The variable that remembers the last page that was found to exist.
  std::string KnownPage;
  bool UsesKnownPage = false;
  size_t Offset = 0;  ///< Where the text will stand.
  ir::Location Where; ///< For refusals.
  /// Tests that the program has the means to reach other files' variables.
  std::set<std::string> Imports;
  std::map<size_t, Edit> Captures; ///< The capture lists to write out.

private:
  bool isVisible(const Variable &Var) const;
  std::optional<std::string> lvalue(Expr Symbol);
  bool isMacro(const std::string &Name, size_t At) const;
  void fixLayouts(Expr Symbol);
  std::string integerAddress(Expr Scalar);
  void addExistence(Expr Symbol, std::vector<std::string> &Tests);
  std::string storage(Expr Scalar);
  std::string address(Expr Root);
  std::string localStaticAddress(const Variable &Var, size_t End);
  std::string initialisedAddress(const Variable &Var);
  std::string globalAddress(const Variable &Var);

  const SymbolTable &Symbols;
  const std::vector<Declaration> &Locals;
  const ParsedFile &File;
  MarkedLoop &Into;
};

} // namespace stencilc::frontend

#endif
