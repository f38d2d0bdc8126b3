#include "frontend/ast/Callees.h"

#include "clang/AST/ExprCXX.h"
#include "clang/Basic/SourceManager.h"

#include <algorithm>
#include <utility>

using namespace clang;

namespace stencilc::frontend {

/// The function that the expression names, or the lambda that it makes.
static const FunctionDecl *functionNamedBy(const Stmt &Code) {
  if (const auto *Lambda = dyn_cast<LambdaExpr>(&Code))
    return Lambda->getCallOperator();
  if (const auto *Member = dyn_cast<MemberExpr>(&Code))
    return dyn_cast<FunctionDecl>(Member->getMemberDecl());
  const auto *Name = dyn_cast<DeclRefExpr>(&Code);
  return Name ? dyn_cast<FunctionDecl>(Name->getDecl()) : nullptr;
}

static bool isUsers(const Decl &D) {
  return !D.getASTContext().getSourceManager().isInSystemHeader(
      D.getLocation());
}

static bool overrides(const CXXMethodDecl &Method, const Decl &Base) {
  return Method.getCanonicalDecl() == Base.getCanonicalDecl() ||
         llvm::any_of(
             Method.overridden_methods(),
             [&](const CXXMethodDecl *Next) { return overrides(*Next, Base); });
}

/// The type of a pointer or a `std::function` through which the call goes.
static const FunctionProtoType *indirectType(const CallExpr &Call) {
  if (const FunctionDecl *Direct = Call.getDirectCallee()) {
    const auto *Method = dyn_cast<CXXMethodDecl>(Direct);
    const CXXRecordDecl *Class = Method ? Method->getParent() : nullptr;
    return Class && Class->isInStdNamespace() && Class->getIdentifier() &&
                   Class->getName() == "function" &&
                   Method->getOverloadedOperator() == OO_Call
               ? Method->getType()->getAs<FunctionProtoType>()
               : nullptr;
  }
  const Expr *Callee = Call.getCallee();
  const QualType T = Callee->hasPlaceholderType(BuiltinType::BoundMember)
                         ? Expr::findBoundMemberType(Callee)
                         : Callee->getType()->getPointeeType();
  return T.isNull() ? nullptr : T->getAs<FunctionProtoType>();
}

void CalleeFinder::scan(const Stmt *Code) {
  if (!Code)
    return;
  if (const FunctionDecl *Named = functionNamedBy(*Code))
    Values.insert(Named);
  const auto *Call = dyn_cast<CallExpr>(Code);
  for (const Stmt *Child : Code->children())
    if (!Call || !Call->getDirectCallee() || Child != Call->getCallee())
      scan(Child);
}

void CalleeFinder::scan(const DeclContext &Scope) {
  for (const Decl *D : Scope.decls()) {
    if (!isUsers(*D) || D->isTemplated())
      continue;
    if (const auto *Method = dyn_cast<CXXMethodDecl>(D);
        Method && Method->isVirtual())
      VirtualMethods.push_back(Method);
    if (const auto *Constructor = dyn_cast<CXXConstructorDecl>(D))
      for (const CXXCtorInitializer *Init : Constructor->inits())
        scan(Init->getInit());
    if (const auto *Initialised = dyn_cast<VarDecl>(D))
      scan(Initialised->getInit());
    if (const auto *F = dyn_cast<FunctionDecl>(D))
      scan(F->doesThisDeclarationHaveABody() ? F->getBody() : nullptr);
    else if (const auto *Inner = dyn_cast<DeclContext>(D))
      scan(*Inner);
  }
}

void CalleeFinder::scanFile() {
  if (!std::exchange(HasScanned, true))
    scan(*Context.getTranslationUnitDecl());
}

void CalleeFinder::addTargets(const CallExpr &Call, Functions &Into) {
  if (const auto *Method =
          dyn_cast_or_null<CXXMethodDecl>(Call.getDirectCallee());
      Method && Method->isVirtual()) {
    scanFile();
    for (const CXXMethodDecl *Each : VirtualMethods)
      if (overrides(*Each, *Method))
        Into.insert(Each);
  }
  const FunctionProtoType *Wanted = indirectType(Call);
  if (!Wanted)
    return;
  scanFile();
  const auto Alike = [&](QualType A, QualType B) {
    return Context.hasSameUnqualifiedType(A.getNonReferenceType(),
                                          B.getNonReferenceType());
  };
  for (const FunctionDecl *Each : Values)
    if (const auto *Own = Each->getType()->getAs<FunctionProtoType>();
        Own && std::ranges::equal(Own->getParamTypes(), Wanted->getParamTypes(),
                                  Alike))
      Into.insert(Each);
}

void CalleeFinder::addCallees(const Stmt *Code, Functions &Into) {
  if (!Code)
    return;
  if (const FunctionDecl *Named = functionNamedBy(*Code))
    Into.insert(Named);
  if (const auto *Call = dyn_cast<CallExpr>(Code))
    addTargets(*Call, Into);
  // What a lambda calls is found when its own body is searched.
  if (!isa<LambdaExpr>(Code))
    for (const Stmt *Child : Code->children())
      addCallees(Child, Into);
}

CalleeFinder::Functions CalleeFinder::possibleCallees(const Stmt &Code) {
  Functions Found;
  addCallees(&Code, Found);
  Found.remove_if([](const FunctionDecl *F) {
    return !isUsers(*F) || F->isDependentContext();
  });
  return Found;
}

} // namespace stencilc::frontend
