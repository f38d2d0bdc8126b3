// How code uses its variables, going by the AST alone: which may change, which
// a pointer may reach, and which assignments each read may see. That tells
// which variables are constants, which need a check for aliasing, and which the
// call site must bring up to date.
#ifndef STENCILC_FRONTEND_AST_USES_H
#define STENCILC_FRONTEND_AST_USES_H

#include "frontend/ast/Directives.h"

#include "clang/AST/ASTContext.h"

namespace stencilc::frontend {

struct Uses {
  bool Modified = false; ///< It may change after its initialisation.
  bool Exposed = false;  ///< Its address may be known to other code.
  /// The last place that assigns to it by name, in the main file.
  size_t LastAssignment = 0;
};

/// Scans the code that can name a variable, when it is first asked about.
class UseScanner {
public:
  UseScanner(clang::ASTContext &Context, const Directives &Preprocessed)
      : Context(Context), Preprocessed(Preprocessed) {}
  Uses usesOf(const clang::VarDecl &D);

private:
  /// What is done with the object that an lvalue designates.
  struct Access {
    bool Assigns = false;
    bool Exposes = false;
  };
  void scan(const clang::Decl &Holder);
  void scan(const clang::Stmt *S, Access How);

  clang::ASTContext &Context;
  const Directives &Preprocessed;
  std::map<const clang::Decl *, Uses> ByVariable;
  std::set<const clang::Decl *> Scanned;
  bool HasAliases = false; ///< An attribute gives some static a second name.
};

/// The local names of the function that holds a marked loop.
struct LocalNames {
  std::map<const clang::NamedDecl *, Span> Scopes;
  std::map<const clang::Decl *, std::vector<Variable::Read>> Reads;
};

LocalNames localNamesOf(const clang::FunctionDecl &F,
                        const Directives &Preprocessed);
Span spanOf(clang::SourceRange Range, const Directives &Preprocessed);

} // namespace stencilc::frontend

#endif
