#include "frontend/ast/Targets.h"

#include "clang/AST/DeclTemplate.h"
#include "clang/AST/ExprCXX.h"
#include "clang/Basic/SourceManager.h"
#include "llvm/ADT/SetVector.h"

#include <map>

using namespace clang;

namespace stencilc::frontend {

void forEachUserDecl(const Decl &D,
                     llvm::function_ref<void(const Decl &)> Visit) {
  if (D.getASTContext().getSourceManager().isInSystemHeader(D.getLocation()))
    return;
  if (const auto *Template = dyn_cast<ClassTemplateDecl>(&D))
    for (const Decl *Each : Template->specializations())
      forEachUserDecl(*Each, Visit);
  if (const auto *Template = dyn_cast<FunctionTemplateDecl>(&D))
    for (const Decl *Each : Template->specializations())
      forEachUserDecl(*Each, Visit);
  if (D.isTemplated())
    return;
  Visit(D);
  if (const auto *Scope = dyn_cast<DeclContext>(&D))
    for (const Decl *Each : Scope->decls())
      forEachUserDecl(*Each, Visit);
}

namespace {

/// Which variables, fields, results and functions each one may get its value
/// from. It ignores the order of statements, and tells no two objects apart.
class PointerFlow {
public:
  using Places = llvm::SetVector<const Decl *>;

  explicit PointerFlow(const ASTContext &Context) {
    forEachUserDecl(*Context.getTranslationUnitDecl(),
                    [&](const Decl &D) { scan(D); });
  }

  /// The places that a value may come from, directly or not.
  Places sourcesOf(const Expr &E) {
    Places Found;
    addPlaces(&E, Found);
    for (size_t Next = 0; Next < Found.size(); ++Next)
      Found.set_union(From[Found[Next]]);
    return Found;
  }

  Places AddressTaken, External;

private:
  /// A function stands for its own address, so the results of all functions
  /// share another place.
  static const Decl *resultOf(const FunctionDecl &F) {
    return F.getTranslationUnitDecl();
  }

  static const Decl *placeOf(const ValueDecl &D) {
    const auto *Parameter = dyn_cast<ParmVarDecl>(&D);
    const auto *F =
        Parameter ? dyn_cast<FunctionDecl>(D.getDeclContext()) : nullptr;
    if (F && Parameter->getFunctionScopeIndex() <
                 F->getCanonicalDecl()->getNumParams())
      return F->getCanonicalDecl()->getParamDecl(
          Parameter->getFunctionScopeIndex());
    return D.getCanonicalDecl();
  }

  static void addPlaces(const Expr *E, Places &Into) {
    E = E->IgnoreParenCasts();
    if (const auto *Name = dyn_cast<DeclRefExpr>(E)) {
      Into.insert(placeOf(*Name->getDecl()));
    } else if (const auto *Member = dyn_cast<MemberExpr>(E)) {
      Into.insert(placeOf(*Member->getMemberDecl()));
    } else if (const auto *Call = dyn_cast<CallExpr>(E)) {
      if (const FunctionDecl *F = Call->getDirectCallee())
        Into.insert(resultOf(*F));
    } else {
      for (const Stmt *Child : E->children())
        if (const auto *Part = dyn_cast_or_null<Expr>(Child))
          addPlaces(Part, Into);
    }
  }

  void flow(const Decl *To, const Expr *Value) {
    const Type *T =
        Value ? Value->getType()->getPointeeOrArrayElementType() : nullptr;
    if (T && (T->isFunctionType() || T->isFunctionPointerType()))
      addPlaces(Value, From[To]);
  }

  void flowToParameters(const FunctionDecl *F, ArrayRef<const Expr *> Values) {
    if (!F)
      return;
    for (const auto [Parameter, Value] :
         llvm::zip(F->parameters(), Values.take_back(F->getNumParams())))
      flow(placeOf(*Parameter), Value);
  }

  void scan(const Decl &D) {
    if (const auto *Var = dyn_cast<VarDecl>(&D)) {
      flow(placeOf(*Var), Var->getInit());
      scan(Var->getInit(), nullptr);
    }
    if (const auto *Constructor = dyn_cast<CXXConstructorDecl>(&D))
      for (const CXXCtorInitializer *Init : Constructor->inits())
        flow(Init->getMember(), Init->getInit());
    if (const auto *F = dyn_cast<FunctionDecl>(&D)) {
      if (F->isExternallyVisible())
        External.insert(F->getCanonicalDecl());
      if (F->doesThisDeclarationHaveABody())
        scan(F->getBody(), F);
    }
  }

  void scan(const Stmt *S, const FunctionDecl *Within) {
    if (!S)
      return;
    const auto *Call = dyn_cast<CallExpr>(S);
    if (Call)
      flowToParameters(Call->getDirectCallee(),
                       {Call->getArgs(), Call->getNumArgs()});
    if (const auto *Construct = dyn_cast<CXXConstructExpr>(S))
      flowToParameters(Construct->getConstructor(),
                       {Construct->getArgs(), Construct->getNumArgs()});
    if (const auto *Return = dyn_cast<ReturnStmt>(S); Return && Within)
      flow(resultOf(*Within), Return->getRetValue());
    if (const auto *Binary = dyn_cast<BinaryOperator>(S);
        Binary && Binary->getOpcode() == BO_Assign) {
      Places Targets;
      addPlaces(Binary->getLHS(), Targets);
      for (const Decl *Target : Targets)
        flow(Target, Binary->getRHS());
    }
    if (const auto *List = dyn_cast<InitListExpr>(S))
      if (const RecordDecl *Record = List->getType()->getAsRecordDecl())
        for (const auto [Field, Value] :
             llvm::zip(Record->fields(), List->inits()))
          flow(Field, Value);
    if (const auto *Name = dyn_cast<DeclRefExpr>(S);
        Name && isa<FunctionDecl>(Name->getDecl()))
      AddressTaken.insert(placeOf(*Name->getDecl()));
    for (const Stmt *Child : S->children())
      if (!Call || Child != Call->getCallee() || !Call->getDirectCallee())
        scan(Child, Within);
  }

  std::map<const Decl *, Places> From;
};

bool overrides(const CXXMethodDecl &Method, const CXXMethodDecl &Base) {
  return Method.getCanonicalDecl() == Base.getCanonicalDecl() ||
         llvm::any_of(
             Method.overridden_methods(),
             [&](const CXXMethodDecl *Each) { return overrides(*Each, Base); });
}

} // namespace

std::vector<const FunctionDecl *> targetsOfPointer(const Expr &Callee,
                                                   ASTContext &Context) {
  PointerFlow Flow(Context);
  const QualType Wanted = Callee.getType()->getPointeeType();
  std::vector<const FunctionDecl *> Targets;
  for (const PointerFlow::Places &Guess :
       {Flow.sourcesOf(Callee), Flow.AddressTaken, Flow.External}) {
    for (const Decl *Each : Guess)
      if (const auto *F = dyn_cast<FunctionDecl>(Each);
          F && !F->isCXXInstanceMember() && !F->isMain() &&
          Context.hasSameFunctionTypeIgnoringExceptionSpec(
              F->getMostRecentDecl()->getType(), Wanted))
        Targets.push_back(F->getMostRecentDecl());
    if (!Targets.empty())
      break;
  }
  return Targets;
}

std::vector<const FunctionDecl *> overridersOf(const CXXMethodDecl &Method,
                                               ASTContext &Context) {
  llvm::SetVector<const FunctionDecl *> All;
  forEachUserDecl(*Context.getTranslationUnitDecl(), [&](const Decl &D) {
    if (const auto *Each = dyn_cast<CXXMethodDecl>(&D);
        Each && Each->isVirtual() &&
        !Each->getCanonicalDecl()->isPureVirtual() && overrides(*Each, Method))
      All.insert(Each->getCanonicalDecl());
  });
  return {All.begin(), All.end()};
}

} // namespace stencilc::frontend
