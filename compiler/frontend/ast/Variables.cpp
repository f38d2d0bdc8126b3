// Variables: their names at a call site, and what is known of their values.
#include "frontend/ast/Lowering.h"

#include "clang/AST/DeclTemplate.h"
#include "clang/Basic/SourceManager.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace clang;

namespace stencilc::frontend {

/// A larger constant table is read at run time.
constexpr int64_t MaxFoldedBytes = 4096;
/// A variable that merely happens to be constant is folded only if it could be
/// a radius or a mode, so that sizes stay parameters.
constexpr int64_t MaxFoldedValue = 16;

Variable *Lowering::temporary(QualType T) {
  Variable &New = Shared.Trees.Variables.emplace_back();
  New.Name = "a temporary";
  New.TypeLayout = layoutOf(T);
  New.Where = Where;
  New.IsTemporary = true;
  return &New;
}

std::string Lowering::linkName(const NamedDecl &D) {
  return Mangler.getName(&D);
}

/// Whether integer arithmetic has the same value wherever its names are seen,
/// and does not use `Except`.
bool Lowering::isStable(const Expr &E, const VarDecl *Except) {
  const Expr *Bare = E.IgnoreParenCasts();
  if (!E.getType()->isIntegralOrEnumerationType() ||
      !Bare->getType()->isIntegralOrEnumerationType())
    return false;
  if (const auto *Name = dyn_cast<DeclRefExpr>(Bare)) {
    const auto *Named = dyn_cast<VarDecl>(Name->getDecl());
    return Named ? Named != Except && !Usage.usesOf(*Named).Modified
                 : isa<EnumConstantDecl>(Name->getDecl());
  }
  if (const auto *Binary = dyn_cast<BinaryOperator>(Bare))
    return !Binary->isAssignmentOp() && isStable(*Binary->getLHS(), Except) &&
           isStable(*Binary->getRHS(), Except);
  if (const auto *Unary = dyn_cast<UnaryOperator>(Bare);
      Unary && Unary->getOpcode() == UO_Minus)
    return isStable(*Unary->getSubExpr(), Except);
  return Bare->isIntegerConstantExpr(Context);
}

/// The initialiser's value, if it can replace every read: `stride = nx + 2`
/// then relates two sizes that would otherwise be unrelated parameters.
Node *Lowering::scalarConstant(const VarDecl &D) {
  const VarDecl *Definition = nullptr;
  const Expr *Value = D.getAnyInitializer(Definition);
  const auto Type = scalarType(D.getType());
  if (!Value || isa<ParmVarDecl>(D) || !Type || Type == Pointer ||
      Value->isValueDependent() || Usage.usesOf(D).Modified)
    return nullptr;
  // An automatic variable's initialiser is rounded in the mode that was in
  // force when its declaration ran, which is not known here.
  if (isReal(*Type) && D.hasLocalStorage() && !D.isConstexpr() &&
      Context.getLangOpts().RoundingMath)
    return nullptr;
  const APValue *Folded = Definition->evaluateValue();
  const bool Small =
      Folded && Folded->isInt() && Folded->getInt().abs().ule(MaxFoldedValue);
  if (Folded ? !D.getType().isConstQualified() && !Small && IsMain
             : !D.hasLocalStorage() || !isStable(*Value, &D))
    return nullptr;
  Ranges.push_back(Definition->getSourceRange());
  // Lowering the initialiser also notes the text that it depends on.
  Node *Lowered = lower(Value);
  return Folded ? literal(*Folded, *Type) : Lowered;
}

Node *Lowering::aggregateConstant(const VarDecl &D, const Variable &Var) {
  const VarDecl *Definition = nullptr;
  const Expr *Value = D.getAnyInitializer(Definition);
  if (!Value || Var.TypeLayout->Size > MaxFoldedBytes ||
      isa<DecompositionDecl, ParmVarDecl>(D))
    return nullptr;
  if (const auto *Lambda =
          dyn_cast<LambdaExpr>(Value->IgnoreUnlessSpelledInSource());
      Lambda && Context.hasSameUnqualifiedType(Lambda->getType(), D.getType()))
    return Current.Loop && D.hasLocalStorage()
               ? closure(addressOf(&Var), *Lambda, true)
               : nullptr;
  // Such as {1, -1, cols, -cols}.
  const auto *List = dyn_cast<InitListExpr>(Value);
  const bool IsOfSizes =
      List && D.hasLocalStorage() &&
      llvm::all_of(List->inits(), [&](const Expr *E) { return isStable(*E); });
  // Under -frounding-math a constant is rounded to nearest, but the same
  // expression at run time is not, so nothing is folded.
  const bool IsFolded = !Context.getLangOpts().RoundingMath &&
                        (Definition->isConstexpr() ||
                         Value->isConstantInitializer(Context, false));
  if (Usage.usesOf(D).Modified || (!IsOfSizes && !IsFolded))
    return nullptr;
  Ranges.push_back(Definition->getSourceRange());
  return initialise(addressOf(&Var), Definition->getType(), Value);
}

/// Whether code anywhere can name it, by a name without the unnamed namespaces.
static bool hasQualifiedName(const NamedDecl &D) {
  if (D.getAccess() == AS_private || D.getAccess() == AS_protected)
    return false;
  const DeclContext *Scope = D.getDeclContext()->getRedeclContext();
  for (const NamespaceDecl *Space = nullptr;
       (Space = dyn_cast<NamespaceDecl>(Scope)) &&
       (Space->isAnonymousNamespace() || Space->isInline());) {
    Scope = Scope->getParent()->getRedeclContext();
    for (const NamedDecl *Twin : Scope->lookup(D.getDeclName()))
      if (Twin->getUnderlyingDecl()->getCanonicalDecl() != D.getCanonicalDecl())
        return false;
  }
  const auto *Outer = dyn_cast<NamedDecl>(Scope);
  return !Outer || hasQualifiedName(*Outer);
}

void Lowering::describeGlobal(const VarDecl &D, Variable &Var) {
  const bool Nameable = !D.isStaticLocal() && hasQualifiedName(D) &&
                        !isa<VarTemplateSpecializationDecl>(D);
  std::string Qualified = Var.Name;
  if (Context.getLangOpts().CPlusPlus && D.isFileVarDecl()) {
    PrintingPolicy Policy = Context.getPrintingPolicy();
    Policy.SuppressUnwrittenScope = true;
    llvm::raw_string_ostream Out(Qualified = "::");
    D.printQualifiedName(Out, Policy);
  }
  Var.IsThreadLocal |=
      D.getTLSKind() != VarDecl::TLS_None ||
      (Preprocessed.OpenMP &&
       llvm::any_of(Preprocessed.Pragmas, [&](const Pragma &P) {
         return P.Name == "omp" && P.Clauses[0].Name == "threadprivate" &&
                llvm::is_contained(P.Clauses[0].Arguments, Var.Name);
       }));
  if (!Var.IsThreadLocal && Nameable) {
    const bool Links =
        D.isExternallyVisible() && !Shared.StaticInMain.contains(linkName(D));
    Var.GlobalName = Links ? linkName(D) : Qualified;
    Var.StaticIn = Links ? "" : Path;
  }
  if (!IsMain || !Nameable || !D.getFirstDecl()->isFileVarDecl())
    return;
  Var.Spelling = Qualified;
  Var.Scope = {offsetOrInclusion(Preprocessed, D.getFirstDecl()->getLocation()),
               SIZE_MAX};
}

Variable *Lowering::variable(const VarDecl &D) {
  Variable *&Known =
      (D.hasLocalStorage() ? Current.Variables : Statics)[D.getCanonicalDecl()];
  const bool IsNew = !Known;
  if (IsNew) {
    Variable *&Linked = D.isExternallyVisible() && !D.hasLocalStorage()
                            ? Shared.Globals[linkName(D)]
                            : Known;
    if (!Linked)
      Linked = temporary(D.getMostRecentDecl()->getType());
    Known = Linked;
    // Another file may know the variable by another name.
    if (IsMain || Known->Spelling.empty()) {
      Known->Name = D.getNameAsString();
      Known->Where = locate(Preprocessed, D.getLocation());
    }
    const Uses Use = Usage.usesOf(D);
    Known->IsTemporary = false;
    Known->IsReference = D.getType()->isReferenceType();
    Known->Escapes = Use.Exposed || !D.hasLocalStorage();
    Known->MayBeAliased |= Use.Exposed && Use.Modified && !Known->IsReference;
    noteType(D.getType());
    if (const TypeSourceInfo *Written = D.getTypeSourceInfo())
      Ranges.emplace_back(
          D.getBeginLoc(),
          std::max(D.getLocation(), Written->getTypeLoc().getEndLoc()));
    if (!D.hasLocalStorage())
      describeGlobal(D, *Known);
  }
  Variable &Var = *Known;
  if (const auto Scope = Current.Locals.Scopes.find(&D);
      Scope != Current.Locals.Scopes.end() && Var.Spelling.empty()) {
    Var.Spelling = Var.Name;
    Var.Scope = Scope->second;
    Var.Reads = Current.Locals.Reads[&D];
    Var.IsThreadsOwn = D.hasLocalStorage() &&
                       (!Current.Team || Current.PrivateInTeam.contains(&D) ||
                        spanOf(Current.Team->getSourceRange(), Preprocessed)
                            .holds(Var.Scope.Begin));
  }
  if (!Var.Spelling.empty() && Current.Loop &&
      !spanOf(Current.Loop->getSourceRange(), Preprocessed)
           .holds(Var.Scope.Begin))
    spellExtents(D, Var);
  if (IsNew && !Var.Constant && !unmodelledAttribute(D)) {
    // The initialiser is outside any OpenMP construct round this use, so it
    // sees no private copies.
    llvm::SaveAndRestore Outside(Current.Privates, {});
    Var.Constant = Var.TypeLayout->Kind == Layout::Form::Scalar
                       ? scalarConstant(D)
                       : aggregateConstant(D, Var);
    if (const APValue *Value = D.getEvaluatedValue(); Value && Value->isInt() &&
                                                      !isa<ParmVarDecl>(D) &&
                                                      !Usage.usesOf(D).Modified)
      Var.KnownValue = Value->getInt().tryExtValue();
  }
  return &Var;
}

/// A structured binding or a capture that was made before the marked loop. The
/// call site can name it, and it may be a second name for anything.
Variable *Lowering::namedAlias(const ValueDecl &D) {
  Variable *&Known = Current.Variables[&D];
  if (Known)
    return Known;
  noteType(D.getType());
  Known = temporary(
      Context.getLValueReferenceType(D.getType().getNonReferenceType()));
  Known->Name = Known->Spelling = D.getNameAsString();
  Known->Scope = Current.Locals.Scopes.contains(&D)
                     ? Current.Locals.Scopes[&D]
                     : spanOf(Current.Function->getSourceRange(), Preprocessed);
  Known->IsTemporary = false;
  Known->IsReference = true;
  return Known;
}

/// Whether naming it may run an initialiser that the program could observe. A
/// call site would run that too soon.
static bool startsAtFirstUse(const VarDecl &D) {
  if (D.getTLSKind() != VarDecl::TLS_Dynamic || D.isStaticLocal())
    return false;
  const VarDecl *Definition = D.getDefinition();
  if (!Definition)
    return !D.hasAttr<ConstInitAttr>();
  if (!Definition->hasInit() || Definition->hasConstantInitialization())
    return false;
  const auto *Construct =
      dyn_cast<CXXConstructExpr>(unwrapped(Definition->getInit()));
  return !Construct ||
         !Construct->getConstructor()->getParent()->isInStdNamespace() ||
         !llvm::all_of(Construct->arguments(), [&](const Expr *Argument) {
           return Argument->isDefaultArgument() ||
                  Argument->isEvaluatable(D.getASTContext());
         });
}

/// The address of what a variable's or a structured binding's name stands for.
Node *Lowering::named(const ValueDecl &D) {
  if (const auto Own = Current.Privates.find(&D); Own != Current.Privates.end())
    return addressOf(Own->second);
  if (Current.Initialised.contains(&D))
    return valueOf(Current.Initialised.at(&D));
  if (const auto Why = unmodelledAttribute(D))
    return opaque(Obstacle::Extension, *Why);
  if (Node *InClosure = captured(&D))
    return InClosure;
  if (const auto *Binding = dyn_cast<BindingDecl>(&D)) {
    const bool IsEarlier = Current.Locals.Scopes.contains(&D) &&
                           !spanOf(Current.Loop->getSourceRange(), Preprocessed)
                                .holds(Current.Locals.Scopes[&D].Begin);
    return IsEarlier && !Binding->getBinding()->refersToBitField()
               ? valueOf(namedAlias(D))
               : lower(Binding->getBinding());
  }
  if (startsAtFirstUse(llvm::cast<VarDecl>(D)))
    return opaque(Obstacle::CallInEveryStep,
                  "the first use of the thread-local '" + D.getNameAsString() +
                      "' may run its initialiser");
  const Variable *Var = variable(llvm::cast<VarDecl>(D));
  return Var->IsReference ? valueOf(Var) : addressOf(Var);
}

} // namespace stencilc::frontend
