#include "frontend/ast/Exits.h"

#include "clang/AST/ExprCXX.h"
#include "clang/AST/StmtCXX.h"
#include "clang/Basic/SourceManager.h"

#include <map>
#include <set>

using namespace clang;

namespace stencilc::frontend {
namespace {

/// Tells the exits that count steps or time from those that look at results.
struct ExitCounter {
  ASTContext &Context;
  /// For each variable or member that the loop assigns: whether it is only ever
  /// incremented or decremented, as a step count or a simulated time is.
  std::map<const Decl *, bool> Advances{};

  static const Decl *scalarNamedBy(const Expr *E) {
    E = E->IgnoreParenImpCasts();
    if (const auto *Unary = dyn_cast<UnaryOperator>(E))
      return scalarNamedBy(Unary->getSubExpr());
    if (const auto *Member = dyn_cast<MemberExpr>(E))
      return Member->getMemberDecl();
    const auto *Name = dyn_cast<DeclRefExpr>(E);
    return Name ? Name->getDecl() : nullptr;
  }

  void findInductions(const Stmt *S) {
    if (!S)
      return;
    const auto *Unary = dyn_cast<UnaryOperator>(S);
    const auto *Binary = dyn_cast<BinaryOperator>(S);
    if (Unary && Unary->isIncrementDecrementOp())
      Advances.emplace(scalarNamedBy(Unary), true);
    if (Binary && Binary->isAssignmentOp())
      Advances.emplace(scalarNamedBy(Binary->getLHS()), true).first->second &=
          Binary->getOpcode() == BO_AddAssign ||
          Binary->getOpcode() == BO_SubAssign;
    if (const auto *Group = dyn_cast<DeclStmt>(S))
      for (const Decl *D : Group->decls())
        Advances[D] = false;
    for (const Stmt *Child : S->children())
      findInductions(Child);
  }

  bool usesInduction(const Expr *E) const {
    if (const auto *Binary = dyn_cast<BinaryOperator>(E->IgnoreParenImpCasts()))
      return usesInduction(Binary->getLHS()) || usesInduction(Binary->getRHS());
    const auto Entry = Advances.find(scalarNamedBy(E));
    return Entry != Advances.end() && Entry->first && Entry->second;
  }

  int dataTestsIn(const Expr *Test) const {
    if (!Test || Test->isValueDependent() || Test->isEvaluatable(Context))
      return 0;
    Test = Test->IgnoreParenImpCasts();
    const auto *Unary = dyn_cast<UnaryOperator>(Test);
    const auto *Binary = dyn_cast<BinaryOperator>(Test);
    if (Unary && Unary->getOpcode() == UO_LNot)
      return dataTestsIn(Unary->getSubExpr());
    if (Binary && Binary->isLogicalOp())
      return dataTestsIn(Binary->getLHS()) + dataTestsIn(Binary->getRHS());
    return !usesInduction(Test) &&
           !(Binary ? Binary->getLHS() : Test)->getType()->isPointerType();
  }

  /// An exit with a status of failure reports a fault, not a result.
  bool isExit(const Stmt &S, bool BreakLeaves) const {
    const auto *Call = dyn_cast<CallExpr>(&S);
    const FunctionDecl *Callee = Call ? Call->getDirectCallee() : nullptr;
    if (Callee && Callee->isNoReturn() && Call->getNumArgs() == 1)
      return !Call->getArg(0)->isValueDependent() &&
             Call->getArg(0)->getIntegerConstantExpr(Context).value_or(
                 llvm::APSInt::get(0)) == 0;
    return isa<ReturnStmt, GotoStmt>(S) || (BreakLeaves && isa<BreakStmt>(S));
  }

  int exitsIn(const Stmt *S, bool BreakLeaves, bool OnData) const {
    if (!S || isa<LambdaExpr>(S))
      return 0;
    int Count = OnData && isExit(*S, BreakLeaves);
    const auto *If = dyn_cast<IfStmt>(S);
    OnData |= If && dataTestsIn(If->getCond());
    BreakLeaves &=
        !isa<ForStmt, WhileStmt, DoStmt, CXXForRangeStmt, SwitchStmt>(S);
    for (const Stmt *Child : S->children())
      Count += exitsIn(Child, BreakLeaves, OnData);
    return Count;
  }

  bool callsMayExit(const Stmt *S, std::set<const Decl *> &Visited) const {
    if (!S)
      return false;
    const auto *Call = dyn_cast<CallExpr>(S);
    const FunctionDecl *F = Call ? Call->getDirectCallee() : nullptr;
    if (isa<CXXThrowExpr>(S) ||
        (Call && (isExit(*S, false) ||
                  (F && F->isNoReturn() && Call->getNumArgs() == 2))))
      return true; // With two arguments it is `longjmp`.
    if (Call && !(F && (F->getBuiltinID() ||
                        Context.getSourceManager().isInSystemHeader(
                            F->getLocation())))) {
      const Stmt *Body = F ? F->getBody() : nullptr;
      if (Body ? Visited.insert(F).second && callsMayExit(Body, Visited)
               : llvm::any_of(Call->arguments(), [](const Expr *Argument) {
                   return Argument->getType()->isRealFloatingType();
                 }))
        return true;
    }
    return llvm::any_of(S->children(), [&](const Stmt *Child) {
      return callsMayExit(Child, Visited);
    });
  }
};

} // namespace

bool hasComputedJump(const Stmt &S) {
  const auto *Assembly = dyn_cast<GCCAsmStmt>(&S);
  return isa<IndirectGotoStmt>(S) || (Assembly && Assembly->isAsmGoto()) ||
         llvm::any_of(S.children(), [](const Stmt *Child) {
           return Child && hasComputedJump(*Child);
         });
}

const Stmt *entryInto(const Stmt &S, bool InSwitch) {
  if (isa<LabelStmt>(S) || (isa<SwitchCase>(S) && !InSwitch))
    return &S;
  for (const Stmt *Child : S.children())
    if (const Stmt *Label =
            Child ? entryInto(*Child, InSwitch || isa<SwitchStmt>(S)) : nullptr)
      return Label;
  return nullptr;
}

bool callsMayExit(const Stmt &Loop, ASTContext &Context) {
  std::set<const Decl *> Visited;
  return ExitCounter{Context}.callsMayExit(&Loop, Visited);
}

int dataExitsOf(const Stmt &Loop, ASTContext &Context) {
  ExitCounter Counter{Context};
  const auto *For = dyn_cast<ForStmt>(&Loop);
  const auto *While = dyn_cast<WhileStmt>(&Loop);
  const auto *Do = dyn_cast<DoStmt>(&Loop);
  int Count = 0;
  for (const Stmt *Part : Loop.children())
    if (!For || Part != For->getInit())
      Counter.findInductions(Part);
  for (const Stmt *Part : Loop.children())
    Count += Counter.exitsIn(Part, true, false);
  return Count + Counter.dataTestsIn(For     ? For->getCond()
                                     : While ? While->getCond()
                                     : Do    ? Do->getCond()
                                             : nullptr);
}

} // namespace stencilc::frontend
