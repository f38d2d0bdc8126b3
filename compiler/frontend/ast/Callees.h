// Which functions some code may call, where lowering does not follow the call.
// The answer only says where to look for chains, so it need not be complete,
// and a function too many costs only time.
#ifndef STENCILC_FRONTEND_AST_CALLEES_H
#define STENCILC_FRONTEND_AST_CALLEES_H

#include "clang/AST/ASTContext.h"
#include "llvm/ADT/SetVector.h"

namespace stencilc::frontend {

class CalleeFinder {
public:
  using Functions = llvm::SetVector<const clang::FunctionDecl *>;

  explicit CalleeFinder(clang::ASTContext &Context) : Context(Context) {}

  /// The user's functions and lambdas that `Code` names, the overriders of its
  /// virtual calls, and the functions that fit its calls through pointers.
  Functions possibleCallees(const clang::Stmt &Code);

private:
  void addCallees(const clang::Stmt *Code, Functions &Into);
  void addTargets(const clang::CallExpr &Call, Functions &Into);
  void scanFile();
  void scan(const clang::DeclContext &Scope);
  void scan(const clang::Stmt *Code);

  clang::ASTContext &Context;
  bool HasScanned = false;
  /// The file's lambdas, and the functions whose addresses it takes.
  Functions Values;
  std::vector<const clang::CXXMethodDecl *> VirtualMethods;
};

} // namespace stencilc::frontend

#endif
