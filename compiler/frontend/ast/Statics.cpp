// A function's static variables, which have no name at a call site. One that is
// initialised at run time is reached through a reference that is null until
// then, so the step that initialises it runs as written:
//
//   static vector<double> work(n);   =>   if (&work == 0) a side exit
#include "frontend/ast/Lowering.h"

#include "frontend/ast/Exits.h"
#include "frontend/ast/Templates.h"
#include "frontend/source/LocalStatics.h"

#include "clang/AST/ASTLambda.h"

using namespace clang;

namespace stencilc::frontend {

/// The statement in a block of `S` that declares `D`.
static const Stmt *declaringStatement(const VarDecl &D, const Stmt &S) {
  for (const Stmt *Child : S.children()) {
    const auto *Group = dyn_cast_or_null<DeclStmt>(Child);
    if (Group && llvm::is_contained(Group->decls(), &D))
      return isa<CompoundStmt>(S) ? Group : nullptr;
    if (const Stmt *Inner = Child ? declaringStatement(D, *Child) : nullptr)
      return Inner;
  }
  return nullptr;
}

/// Notes where each of the function's static variables is declared, if the
/// program has only one copy of that declaration.
void Lowering::locateStatics(const FunctionDecl &F) {
  if (isInstantiated(F) || (F.isInlined() && F.isExternallyVisible()))
    return;
  for (const Decl *D : F.decls()) {
    const auto *Static = dyn_cast<VarDecl>(D);
    const auto Known = Statics.find(D);
    if (!Static || !Static->isStaticLocal() || Static->isExternallyVisible() ||
        Known == Statics.end() || Known->second->IsThreadLocal)
      continue;
    if (const Stmt *Group = declaringStatement(*Static, *F.getBody()))
      if (const auto Site =
              siteOf(Preprocessed, Group->getSourceRange(), false))
        setDeclarationEnd(*Known->second, Path, Site->Text.End);
  }
}

/// Whether the file compiles the function's text for this function alone.
static bool hasTextOfItsOwn(const FunctionDecl &F) {
  int Compiled = 0;
  forEachDefinition(F.getASTContext(), [&](const FunctionDecl &Other) {
    Compiled += !Other.isDependentContext() &&
                Other.getBody()->getBeginLoc() == F.getBody()->getBeginLoc();
  });
  return Compiled == 1 && !isLambdaCallOperator(&F) && !F.isConstexpr();
}

Node *Lowering::initialiseStatic(const VarDecl &D) {
  const std::string Cause = "the static variable '" + D.getNameAsString() +
                            "' is initialised at run time";
  const Stmt *Body = Current.Function->getBody();
  const Stmt *Group = IsMain ? declaringStatement(D, *Body) : nullptr;
  const auto Site = Group ? siteOf(Preprocessed, Group->getSourceRange(), false)
                          : std::nullopt;
  if (!Site || isa<DecompositionDecl>(D) || unmodelledAttribute(D) ||
      variable(D)->IsThreadLocal ||
      entryInto(*enclosing(Group, Body)[1], false) ||
      !hasTextOfItsOwn(*Current.Function))
    return opaque(Obstacle::StaticInitialiser, Cause);
  Variable *Reference = temporary(
      Context.getLValueReferenceType(D.getType().getNonReferenceType()));
  Reference->Name = D.getNameAsString();
  Reference->IsTemporary = false;
  Reference->IsReference = true;
  Reference->InitialisedAt = Site->Text.End;
  Current.Initialised[&D] = Reference;
  return make(
      Form::If, ir::Type::I32,
      {valueOf(Reference), sequence({}), opaque(Obstacle::SomeSteps, Cause)});
}

} // namespace stencilc::frontend
