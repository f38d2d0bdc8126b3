#include "frontend/ast/LoopHeads.h"

#include "clang/AST/ExprCXX.h"
#include "clang/AST/StmtCXX.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Regex.h"

using namespace clang;

namespace stencilc::frontend {

using outline::Hint;

static const Expr *conditionOfLoop(const Stmt &Loop) {
  if (const auto *For = dyn_cast<ForStmt>(&Loop))
    return For->getCond();
  if (const auto *While = dyn_cast<WhileStmt>(&Loop))
    return While->getCond();
  return cast<DoStmt>(Loop).getCond();
}

static Hint hintOfNames(const Stmt *Code) {
  static const llvm::Regex Time(
      "time|step|^(t|tt|nt|tmax|tend|tfinal|tstop)(_|$)|generation");
  static const llvm::Regex Iterations(
      "iter|cycle|sweep|converge|resid|(^|_)(it|its|itr|itmax|tol)(_|$)");
  const ValueDecl *Named = nullptr;
  if (const auto *Name = dyn_cast_or_null<DeclRefExpr>(Code))
    Named = Name->getDecl();
  else if (const auto *Member = dyn_cast_or_null<MemberExpr>(Code))
    Named = Member->getMemberDecl();
  Hint Best = Hint::None;
  // An iterator may be called `it` too.
  if (Named && Named->getType().getNonReferenceType()->isArithmeticType()) {
    const std::string Words =
        llvm::convertToSnakeFromCamelCase(Named->getNameAsString());
    Best = Time.match(Words)         ? Hint::Time
           : Iterations.match(Words) ? Hint::Iterations
                                     : Hint::None;
  }
  if (Code)
    for (const Stmt *Child : Code->children())
      Best = std::max(Best, hintOfNames(Child));
  return Best;
}

Hint hintOf(const Stmt &Loop, const ASTContext &Context) {
  if (isa<CXXForRangeStmt>(Loop))
    return Hint::None;
  const Expr *Test = conditionOfLoop(Loop);
  if (!Test || foldedValueOf(Test, Context))
    return Hint::Iterations;
  const auto *Compared = dyn_cast<BinaryOperator>(Test->IgnoreParenImpCasts());
  const ValueDecl *Left =
      Compared ? variableNamedBy(Compared->getLHS()) : nullptr;
  // Numerical analysts number their time levels by n.
  const bool IsTypical =
      Left && (Left->getType()->isRealFloatingType() ||
               (Left->getNameAsString() == "n" && isa<ForStmt>(Loop)));
  return std::max(hintOfNames(Test), IsTypical ? Hint::Iterations : Hint::None);
}

std::optional<int64_t> constantTripsOf(const Stmt &Loop,
                                       const ASTContext &Context) {
  if (!isa<ForStmt>(Loop))
    return isa<DoStmt>(Loop) &&
                   foldedValueOf(conditionOfLoop(Loop), Context) == 0
               ? std::optional<int64_t>(1)
               : std::nullopt;
  const auto &For = cast<ForStmt>(Loop);
  const Expr *Start = nullptr;
  if (const auto *Assignment = dyn_cast_or_null<BinaryOperator>(For.getInit()))
    Start = Assignment->getRHS();
  else if (const auto *Group = dyn_cast_or_null<DeclStmt>(For.getInit()))
    if (const auto *Counter = dyn_cast<VarDecl>(*Group->decl_begin()))
      Start = Counter->getInit();
  const auto *Test = dyn_cast_or_null<BinaryOperator>(For.getCond());
  if (!Test || !Test->isComparisonOp())
    return std::nullopt;
  const auto First = foldedValueOf(Start, Context),
             Bound = foldedValueOf(Test->getRHS(), Context);
  if (!First || !Bound)
    return std::nullopt;
  return std::abs(*Bound - *First) +
         (Test->getOpcode() == BO_LE || Test->getOpcode() == BO_GE);
}

void findCounters(const Stmt *Code, std::set<const ValueDecl *> &Into) {
  if (!Code)
    return;
  const Expr *Changed = nullptr;
  if (const auto *Unary = dyn_cast<UnaryOperator>(Code)) {
    if (Unary->isIncrementDecrementOp())
      Changed = Unary->getSubExpr();
  } else if (const auto *Call = dyn_cast<CXXOperatorCallExpr>(Code)) {
    if (Call->getOperator() == OO_PlusPlus)
      Changed = Call->getArg(0);
  } else if (const auto *Binary = dyn_cast<BinaryOperator>(Code)) {
    const auto *Sum =
        dyn_cast<BinaryOperator>(Binary->getRHS()->IgnoreParenImpCasts());
    if (Binary->getOpcode() == BO_AddAssign ||
        Binary->getOpcode() == BO_SubAssign ||
        (Binary->getOpcode() == BO_Assign && Sum && Sum->isAdditiveOp() &&
         variableNamedBy(Sum->getLHS()) == variableNamedBy(Binary->getLHS())))
      Changed = Binary->getLHS();
  }
  if (const ValueDecl *Counter = variableNamedBy(Changed);
      Counter && !Changed->getType()->isFloatingType())
    Into.insert(Counter);
  for (const Stmt *Child : Code->children())
    findCounters(Child, Into);
}

std::optional<int64_t> foldedValueOf(const Expr *Value,
                                     const ASTContext &Context) {
  Expr::EvalResult Result;
  if (!Value || Value->isValueDependent() ||
      !Value->EvaluateAsInt(Result, Context) ||
      !Result.Val.getInt().isSignedIntN(62))
    return std::nullopt;
  return Result.Val.getInt().getExtValue();
}

const ValueDecl *variableNamedBy(const Expr *Value) {
  const auto *Name =
      Value ? dyn_cast<DeclRefExpr>(Value->IgnoreParenCasts()) : nullptr;
  return Name && isa<VarDecl>(Name->getDecl()) ? Name->getDecl() : nullptr;
}

} // namespace stencilc::frontend
