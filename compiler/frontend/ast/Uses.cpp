#include "frontend/ast/Uses.h"

#include "clang/AST/Attr.h"
#include "clang/AST/ExprCXX.h"
#include "clang/AST/StmtCXX.h"
#include "clang/Basic/SourceManager.h"
#include "clang/Lex/Preprocessor.h"

using namespace clang;

namespace stencilc::frontend {

Span spanOf(SourceRange Range, const Directives &Preprocessed) {
  const SourceLocation Last = Preprocessed.PP->getSourceManager()
                                  .getExpansionRange(Range.getEnd())
                                  .getEnd();
  return {offsetOrInclusion(Preprocessed, Range.getBegin()),
          offsetOrInclusion(Preprocessed, Last) + 1};
}

/// A structured binding names a part of a hidden variable.
static const Decl *variableNamedBy(const DeclRefExpr &Name) {
  const auto *Binding = dyn_cast<BindingDecl>(Name.getDecl());
  return (Binding ? Binding->getDecomposedDecl() : Name.getDecl())
      ->getCanonicalDecl();
}

/// A use exposes the variable unless it is of a form that is listed here.
void UseScanner::scan(const Stmt *S, Access How) {
  constexpr Access Reads, Exposes{true, true};
  const auto Assigning = [&] { return Access{true, How.Exposes}; };
  if (!S)
    return;
  if (const auto *E = dyn_cast<Expr>(S); E && E->isPRValue())
    How = Reads;
  if (const auto *Name = dyn_cast<DeclRefExpr>(S)) {
    Uses &Use = ByVariable[variableNamedBy(*Name)];
    Use.Modified |= How.Assigns;
    Use.Exposed |= How.Exposes;
    if (How.Assigns)
      Use.LastAssignment =
          std::max(Use.LastAssignment,
                   offsetOrInclusion(Preprocessed, Name->getLocation()));
    return;
  }
  if (const auto *Cast = dyn_cast<CastExpr>(S);
      Cast &&
      (Cast->getCastKind() == CK_LValueToRValue ||
       Cast->getCastKind() == CK_NoOp || Cast->getCastKind() == CK_ToVoid))
    return scan(Cast->getSubExpr(), How);
  if (const auto *Member = dyn_cast<MemberExpr>(S);
      Member && isa<FieldDecl>(Member->getMemberDecl()))
    return scan(Member->getBase(), How);
  if (const auto *Element = dyn_cast<ArraySubscriptExpr>(S))
    if (const auto *Decay = dyn_cast<ImplicitCastExpr>(Element->getBase());
        Decay && Decay->getCastKind() == CK_ArrayToPointerDecay) {
      scan(Element->getIdx(), Reads);
      return scan(Decay->getSubExpr(), How);
    }
  if (const auto *Binary = dyn_cast<BinaryOperator>(S);
      Binary && (Binary->isAssignmentOp() || Binary->isCommaOp())) {
    scan(Binary->getLHS(), Binary->isCommaOp() ? Reads : Assigning());
    return scan(Binary->getRHS(), How);
  }
  if (const auto *Unary = dyn_cast<UnaryOperator>(S);
      Unary && Unary->isIncrementDecrementOp())
    return scan(Unary->getSubExpr(), Assigning());
  const auto *Construct = dyn_cast<CXXConstructExpr>(S);
  if (isa<CompoundStmt, IfStmt, ForStmt, WhileStmt, DoStmt, CXXForRangeStmt,
          SwitchStmt, SwitchCase, LabelStmt, AttributedStmt,
          UnaryExprOrTypeTraitExpr>(S) ||
      (Construct && Construct->getConstructor()->isTrivial()))
    How = Reads;
  else if (!isa<ParenExpr, FullExpr, ConditionalOperator>(S))
    How = Exposes;
  for (const Stmt *Child : S->children())
    scan(Child, How);
}

void UseScanner::scan(const Decl &Holder) {
  constexpr Access Exposes{true, true};
  HasAliases |= Holder.hasAttr<AliasAttr>();
  const auto *Initialised = dyn_cast<VarDecl>(&Holder);
  scan(Initialised ? Initialised->getInit() : Holder.getBody(), Exposes);
  if (const auto *Constructor = dyn_cast<CXXConstructorDecl>(&Holder))
    for (const CXXCtorInitializer *Init : Constructor->inits())
      scan(Init->getInit(), Exposes);
}

Uses UseScanner::usesOf(const VarDecl &D) {
  // In C++, templates and local classes may name a static variable too.
  const Decl *Owner = nullptr;
  if (D.hasLocalStorage() ||
      (D.isStaticLocal() && !Context.getLangOpts().CPlusPlus))
    Owner = dyn_cast_or_null<FunctionDecl>(D.getParentFunctionOrMethod());
  else if (!D.isExternallyVisible() && !Context.getLangOpts().CPlusPlus)
    Owner = Context.getTranslationUnitDecl();
  if (Owner && Scanned.insert(Owner).second) {
    scan(*Owner);
    if (isa<TranslationUnitDecl>(Owner))
      for (const Decl *Each : Context.getTranslationUnitDecl()->decls())
        scan(*Each);
  }
  const QualType T = Context.getBaseElementType(D.getType());
  const CXXRecordDecl *Class = T->getAsCXXRecordDecl();
  Class = Class ? Class->getDefinition() : nullptr;
  // Constructors, default member initialisers and destructors see `this`.
  const bool RunsCode = D.hasAttr<CleanupAttr>() || T.isDestructedType() ||
                        (Class && !Class->isLambda() && !Class->isTrivial());
  Uses Use = ByVariable[D.getCanonicalDecl()];
  if (!Owner || RunsCode || D.hasAttr<UsedAttr>() ||
      (HasAliases && !D.hasLocalStorage()))
    Use.Modified = Use.Exposed = true;
  if (Class && Class->isLambda())
    Use.Modified = !Class->getLambdaCallOperator()->isConst();
  Use.Modified &= !T.isConstQualified() || (Class && Class->hasMutableFields());
  Use.Modified |= T.isVolatileQualified() || T->isReferenceType();
  return Use;
}

namespace {

/// Finds a function's local names, and what each read of one may see.
struct LocalScanner {
  const Directives &Preprocessed;
  LocalNames Names{};
  std::vector<Span> Loops{};
  bool HasLabels = false;
  /// Where each variable was last assigned on every path to here; 0 if nowhere.
  std::map<const Decl *, size_t> Since{};
  std::vector<std::pair<const Decl *, size_t>> Overwritten{};

  void assign(const Decl *Var, size_t At) {
    Overwritten.emplace_back(Var, std::exchange(Since[Var], At));
  }

  /// Forgets all but the first `Kept` assignments, when leaving code that may
  /// not have run.
  void rewind(size_t Kept) {
    for (; Overwritten.size() > Kept; Overwritten.pop_back())
      Since[Overwritten.back().first] = Overwritten.back().second;
  }

  void read(const Decl *Var, size_t At) {
    Span Sees{Since[Var], At + 1};
    for (const Span Loop : Loops)
      if (Loop.Begin >= Sees.Begin)
        Sees.End = std::max(Sees.End, Loop.End);
    Names.Reads[Var].push_back({At, Sees});
  }

  void declare(const Decl *D, Span Scope) {
    if (const auto *Enum = dyn_cast<EnumDecl>(D))
      for (const Decl *Each : Enum->enumerators())
        declare(Each, Scope);
    if (const auto *Unpacked = dyn_cast<DecompositionDecl>(D))
      for (const Decl *Each : Unpacked->bindings())
        declare(Each, Scope);
    if (const auto *Named = dyn_cast<NamedDecl>(D); Named && !isa<TagDecl>(D)) {
      assign(D, offsetOrInclusion(Preprocessed, D->getLocation()));
      Names.Scopes[Named] = {Since[D], Scope.End};
    }
  }

  /// Returns whether there are OpenMP directives, whose clauses read variables.
  bool readClauses(const Stmt &S) {
    bool Any = false;
    for (const Pragma *P : pragmasBefore(Preprocessed, S.getBeginLoc())) {
      Any |= P->Name == "omp";
      for (const Clause &C : P->Clauses)
        for (const auto &[D, Scope] : Names.Scopes)
          if (P->Name == "omp" && C.Name != "private" && C.Name != "shared" &&
              llvm::is_contained(C.Arguments, D->getNameAsString()))
            read(D, offsetOrInclusion(Preprocessed, S.getBeginLoc()));
    }
    return Any;
  }

  void scan(const Stmt *S, Span Scope, bool IsOperand = false) {
    if (!S)
      return;
    // What a construct assigns may be a thread's own copy.
    const bool IsConstruct = !IsOperand && !isa<DeclStmt>(S) && readClauses(*S);
    const size_t Before = Overwritten.size();
    scanParts(S, Scope);
    if (IsConstruct)
      rewind(Before);
  }

  void scanParts(const Stmt *S, Span Scope) {
    HasLabels |= isa<LabelStmt>(S);
    if (const auto *Name = dyn_cast<DeclRefExpr>(S))
      return read(variableNamedBy(*Name),
                  offsetOrInclusion(Preprocessed, Name->getLocation()));
    if (const auto *Group = dyn_cast<DeclStmt>(S))
      for (const Decl *D : Group->decls())
        declare(D, Scope);
    const auto *Binary = dyn_cast<BinaryOperator>(S);
    if (Binary && Binary->getOpcode() == BO_Assign)
      if (const auto *Name = dyn_cast<DeclRefExpr>(Binary->getLHS());
          Name && isa<VarDecl>(Name->getDecl())) {
        scan(Binary->getRHS(), Scope, true);
        assign(Name->getDecl(),
               offsetOrInclusion(Preprocessed, Name->getLocation()));
        return;
      }
    const bool IsLoop = isa<ForStmt, WhileStmt, DoStmt, CXXForRangeStmt>(S);
    if (IsLoop || isa<CompoundStmt, IfStmt, SwitchStmt, CXXCatchStmt>(S))
      Scope = spanOf(S->getSourceRange(), Preprocessed);
    if (const auto *Handler = dyn_cast<CXXCatchStmt>(S);
        Handler && Handler->getExceptionDecl())
      declare(Handler->getExceptionDecl(), Scope);
    const auto *For = dyn_cast<ForStmt>(S);
    if (For)
      scan(For->getInit(), Scope);
    if (IsLoop)
      Loops.push_back(Scope);
    const bool InOrder =
        isa<CompoundStmt>(S) || (Binary && Binary->isCommaOp());
    const size_t Before = Overwritten.size();
    for (const Stmt *Child : S->children()) {
      if (!InOrder)
        rewind(Before);
      // A jump to the label passes every assignment since the `switch`.
      if (isa_and_nonnull<SwitchCase>(Child))
        for (const auto &[Var, At] : Since)
          if (At)
            assign(Var, 0);
      if (!For || Child != For->getInit())
        scan(Child, Scope, isa<Expr>(S) && isa_and_nonnull<Expr>(Child));
    }
    if (!InOrder)
      rewind(Before);
    if (IsLoop)
      Loops.pop_back();
  }
};

} // namespace

LocalNames localNamesOf(const FunctionDecl &F, const Directives &Preprocessed) {
  LocalScanner Scanner{Preprocessed};
  const Span Whole = spanOf(F.getSourceRange(), Preprocessed);
  for (const ParmVarDecl *Parameter : F.parameters())
    Scanner.Names.Scopes[Parameter] = Whole;
  Scanner.scan(F.getBody(), Whole);
  for (auto &[D, Reads] : Scanner.Names.Reads)
    for (Variable::Read &Each : Reads)
      Each.Sees = Scanner.HasLabels ? Whole : Each.Sees;
  return std::move(Scanner.Names);
}

} // namespace stencilc::frontend
