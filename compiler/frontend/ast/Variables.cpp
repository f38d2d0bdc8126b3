#include "frontend/ast/Lowering.h"

#include "clang/AST/DeclTemplate.h"
#include "clang/AST/RecordLayout.h"
#include "clang/AST/StmtCXX.h"
#include "clang/Basic/SourceManager.h"

using namespace clang;

namespace stencilc::frontend {

/// A larger constant table is read at run time.
constexpr int64_t MaxFoldedBytes = 4096;
/// A variable that merely happens to be constant is folded only if it could be
/// a radius or a mode, so that sizes stay parameters.
constexpr int64_t MaxFoldedValue = 16;

std::optional<ir::Type> Lowering::scalarType(QualType T) const {
  if (T->isPointerType() || T->isNullPtrType())
    return ir::Type::Pointer;
  if (T->isSpecificBuiltinType(BuiltinType::Float))
    return ir::Type::F32;
  if (T->isSpecificBuiltinType(BuiltinType::Double))
    return ir::Type::F64;
  if (!T->isIntegralOrEnumerationType() || T->isBitIntType() ||
      Context.getTypeSize(T) > 64)
    return std::nullopt;
  // ir::Type lists the integers by size, each signed and then unsigned.
  return static_cast<ir::Type>(2 * llvm::Log2_64(Context.getTypeSize(T) / 8) +
                               !T->isSignedIntegerOrEnumerationType());
}

const Layout *Lowering::layoutOf(QualType T) {
  T = T.getCanonicalType();
  Layout *&Known = Layouts[T.getAsOpaquePtr()];
  if (Known)
    return Known;
  Layout &New = *(Known = &Shared.Trees.Layouts.emplace_back());
  if (T->isReferenceType() || scalarType(T)) {
    New.Kind = Layout::Form::Scalar;
    New.Scalar = scalarType(T).value_or(ir::Type::Pointer);
    New.Size = ir::sizeOf(New.Scalar);
    New.IsRestrict = T.isRestrictQualified();
    if (!T->getPointeeType().isNull())
      New.Inner = layoutOf(T->getPointeeType());
    return &New;
  }
  if (T->isFunctionType() || T->isDependentType())
    return &New;
  if (!T->isIncompleteType() && T->isConstantSizeType())
    New.Size = Context.getTypeSizeInChars(T).getQuantity();
  if (const ArrayType *Array = Context.getAsArrayType(T)) {
    New.Kind = Layout::Form::Array;
    New.Inner = layoutOf(Array->getElementType());
  }
  const RecordDecl *Record = T->getAsRecordDecl();
  if (!Record || !New.Size || Record->isUnion())
    return &New;
  New.Kind = Layout::Form::Record;
  const ASTRecordLayout &Offsets = Context.getASTRecordLayout(Record);
  if (const auto *Class = dyn_cast<CXXRecordDecl>(Record)) {
    // A lambda's body is lowered against the variables that it captures.
    if (Class->isLambda())
      return &New;
    for (const CXXBaseSpecifier &Base : Class->bases())
      if (!Base.isVirtual())
        New.Fields.push_back(
            {"",
             Offsets.getBaseClassOffset(Base.getType()->getAsCXXRecordDecl())
                 .getQuantity(),
             layoutOf(Base.getType()), false});
  }
  for (const FieldDecl *Field : Record->fields())
    New.Fields.push_back(
        {Field->getNameAsString(),
         static_cast<int64_t>(Offsets.getFieldOffset(Field->getFieldIndex()) /
                              8),
         Field->isBitField() ? &Shared.Trees.Layouts.emplace_back()
                             : layoutOf(Field->getType()),
         Field->getAccess() != AS_private &&
             Field->getAccess() != AS_protected &&
             !Field->getType()->isReferenceType()});
  return &New;
}

void Lowering::noteType(QualType T) {
  if (T.isNull() || !Noted.insert(T.getTypePtr()).second)
    return;
  if (const auto *Alias = T->getAs<TypedefType>()) {
    Ranges.push_back(Alias->getDecl()->getSourceRange());
    noteType(Alias->desugar());
  } else if (const TagDecl *Tag = T->getAsTagDecl()) {
    if (const auto *Instance = dyn_cast<ClassTemplateSpecializationDecl>(Tag))
      for (const TemplateArgument &Argument :
           Instance->getTemplateArgs().asArray())
        if (Argument.getKind() == TemplateArgument::Type)
          noteType(Argument.getAsType());
    if (Context.getSourceManager().isInSystemHeader(Tag->getLocation()))
      return;
    Ranges.push_back(Tag->getSourceRange());
    if (const auto *Record = dyn_cast<RecordDecl>(Tag))
      for (const FieldDecl *Field : Record->fields())
        noteType(Field->getType());
  } else if (const ArrayType *Array = Context.getAsArrayType(T)) {
    noteType(Array->getElementType());
  } else {
    noteType(T->getPointeeType());
  }
}

Node *Lowering::sizeOf(QualType T) {
  noteType(T);
  if (T->isVoidType())
    return constant(1);
  if (!T->isIncompleteType() && T->isConstantSizeType())
    return constant(Context.getTypeSizeInChars(T).getQuantity());
  const VariableArrayType *Array = Context.getAsVariableArrayType(T);
  if (!Array || !Array->getSizeExpr())
    return opaque("unsupported-type", "the size of this type is not known");
  const auto Held = Extents.find(Array->getSizeExpr());
  Node *Extent = Held != Extents.end() ? valueOf(Held->second)
                                       : lower(Array->getSizeExpr());
  return binary(ir::Op::Multiply, convert(Extent, Context.LongLongTy),
                sizeOf(Array->getElementType()));
}

/// Calls `Visit` on each variable-length array in a declarator, with the number
/// of stars that lead to it.
static void forEachExtent(ASTContext &Context, QualType T,
                          llvm::function_ref<void(const Expr &, int)> Visit) {
  for (int Stars = 0; T->isVariablyModifiedType() && !T->isFunctionType();
       ++Stars) {
    const VariableArrayType *Array = Context.getAsVariableArrayType(T);
    if (Array && Array->getSizeExpr())
      Visit(*Array->getSizeExpr(), Stars);
    T = T->isArrayType() ? Context.getAsArrayType(T)->getElementType()
                         : T->getPointeeType();
  }
}

void Lowering::bindExtents(QualType T, Nodes &Into) {
  forEachExtent(Context, T, [&](const Expr &Size, int) {
    if (isStable(Size) || Extents.contains(&Size))
      return;
    const Variable *Extent = Extents[&Size] = temporary(Size.getType());
    Into.push_back(declare(Extent, {lower(&Size)}));
  });
}

/// An extent was fixed when its array was declared. If its expression may have
/// changed since, the call site asks `sizeof`.
void Lowering::spellExtents(const VarDecl &D, const Variable &Var) {
  forEachExtent(Context, D.getType(), [&](const Expr &Size, int Stars) {
    if (isStable(Size) || Extents.contains(&Size))
      return;
    Variable *Extent = temporary(Context.LongLongTy);
    const std::string Array = std::string(Stars, '*') + Var.Spelling;
    Extent->Name = Var.Name;
    Extent->Scope = Var.Scope;
    Extent->Spelling =
        "(long long)(sizeof(" + Array + ") / sizeof(*" + Array + "))";
    Extents[&Size] = Extent;
  });
}

Variable *Lowering::temporary(QualType T) {
  Variable &New = Shared.Trees.Variables.emplace_back();
  New.Name = "a temporary";
  New.Of = layoutOf(T);
  New.Where = Where;
  return &New;
}

std::string Lowering::linkName(const NamedDecl &D) {
  return Mangler.getName(&D);
}

Span Lowering::spanOf(SourceRange Range) const {
  const SourceLocation Last =
      Context.getSourceManager().getExpansionRange(Range.getEnd()).getEnd();
  return {offsetOf(Seen, Range.getBegin()).value_or(0),
          offsetOf(Seen, Last).value_or(0) + 1};
}

/// The variable that `E` names, or names a part of.
static const DeclRefExpr *namedBy(const Expr *E) {
  E = E->IgnoreParens();
  if (const auto *Element = dyn_cast<ArraySubscriptExpr>(E)) {
    const Expr *Array = Element->getBase()->IgnoreParenImpCasts();
    return Array->getType()->isArrayType() ? namedBy(Array) : nullptr;
  }
  if (const auto *Member = dyn_cast<MemberExpr>(E))
    return Member->isArrow() ? nullptr : namedBy(Member->getBase());
  return dyn_cast<DeclRefExpr>(E);
}

static void scanUses(const Stmt &S, std::set<const Expr *> &Plain,
                     std::map<const Decl *, Uses> &Usage) {
  const Expr *Read = nullptr, *Written = nullptr;
  if (const auto *Cast = dyn_cast<ImplicitCastExpr>(&S))
    Read =
        Cast->getCastKind() == CK_LValueToRValue ? Cast->getSubExpr() : nullptr;
  if (const auto *Binary = dyn_cast<BinaryOperator>(&S))
    Written = Binary->isAssignmentOp() ? Binary->getLHS() : nullptr;
  if (const auto *Unary = dyn_cast<UnaryOperator>(&S))
    Written = Unary->isIncrementDecrementOp() ? Unary->getSubExpr() : nullptr;
  if (const DeclRefExpr *Name =
          Read || Written ? namedBy(Read ? Read : Written) : nullptr) {
    Plain.insert(Name);
    Usage[Name->getDecl()->getCanonicalDecl()].Modified |= Written != nullptr;
  }
  if (const auto *Name = dyn_cast<DeclRefExpr>(&S);
      Name && !Plain.contains(Name))
    Usage[Name->getDecl()->getCanonicalDecl()] = {true, true};
  for (const Stmt *Child : S.children())
    if (Child)
      scanUses(*Child, Plain, Usage);
}

Uses Lowering::usesOf(const VarDecl &D) {
  const QualType T = Context.getBaseElementType(D.getType());
  const bool IsStatic = D.isFileVarDecl() && !D.isExternallyVisible() &&
                        !Context.getLangOpts().CPlusPlus;
  const Decl *Owner =
      dyn_cast_or_null<FunctionDecl>(D.getParentFunctionOrMethod());
  if (IsStatic)
    Owner = Context.getTranslationUnitDecl();
  std::set<const Expr *> Plain;
  const auto Scan = [&](const Decl &Holder) {
    const auto *Initialised = dyn_cast<VarDecl>(&Holder);
    if (const Stmt *Code =
            Initialised ? Initialised->getInit() : Holder.getBody())
      scanUses(*Code, Plain, Usage);
  };
  if (Owner && Scanned.insert(Owner).second) {
    Scan(*Owner);
    if (IsStatic)
      for (const Decl *Each : Context.getTranslationUnitDecl()->decls())
        Scan(*Each);
  }
  Uses Found = Owner && !D.isLocalExternDecl() ? Usage[D.getCanonicalDecl()]
                                               : Uses{true, true};
  const CXXRecordDecl *Class = T->getAsCXXRecordDecl();
  Found.Modified &=
      !T.isConstQualified() || (Class && Class->hasMutableFields());
  Found.Modified |= T.isVolatileQualified() || T->isReferenceType();
  Found.Escapes |= !D.hasLocalStorage();
  return Found;
}

/// Whether integer arithmetic has the same value wherever its names are seen.
bool Lowering::isStable(const Expr &E) {
  const Expr *Bare = E.IgnoreParenCasts();
  if (!E.getType()->isIntegralOrEnumerationType() ||
      !Bare->getType()->isIntegralOrEnumerationType())
    return false;
  if (const auto *Name = dyn_cast<DeclRefExpr>(Bare)) {
    const auto *Named = dyn_cast<VarDecl>(Name->getDecl());
    return !Named || !usesOf(*Named).Modified;
  }
  if (const auto *Binary = dyn_cast<BinaryOperator>(Bare))
    return !Binary->isAssignmentOp() && isStable(*Binary->getLHS()) &&
           isStable(*Binary->getRHS());
  if (const auto *Unary = dyn_cast<UnaryOperator>(Bare);
      Unary && Unary->getOpcode() == UO_Minus)
    return isStable(*Unary->getSubExpr());
  return Bare->isIntegerConstantExpr(Context);
}

/// The initialiser, if it can replace every read: `stride = nx + 2` then
/// relates two sizes that would otherwise be unrelated parameters.
const Expr *Lowering::standInFor(const VarDecl &D) {
  const VarDecl *Definition = nullptr;
  const Expr *Value = D.getAnyInitializer(Definition);
  if (!Value || isa<ParmVarDecl>(D) || !scalarType(D.getType()) ||
      D.getType()->isPointerType() || D.isWeak() || Value->isValueDependent() ||
      usesOf(D).Modified)
    return nullptr;
  Expr::EvalResult Folded;
  const bool IsConstant =
      Value->EvaluateAsRValue(Folded, Context) && !Folded.HasSideEffects;
  const bool Small =
      Folded.Val.isInt() && Folded.Val.getInt().abs().ule(MaxFoldedValue);
  if (IsConstant ? !D.getType().isConstQualified() && !Small && IsMain
                 : !D.hasLocalStorage() || !isStable(*Value))
    return nullptr;
  Ranges.push_back(Definition->getSourceRange());
  return Value;
}

void Lowering::describeGlobal(const VarDecl &D, Variable &Var) {
  const SourceManager &SM = Context.getSourceManager();
  const bool Nameable = !D.isStaticLocal() && D.getAccess() != AS_private &&
                        D.getAccess() != AS_protected;
  std::string Qualified = Var.Name;
  if (Context.getLangOpts().CPlusPlus && D.isFileVarDecl()) {
    PrintingPolicy Policy = Context.getPrintingPolicy();
    Policy.SuppressUnwrittenScope = true;
    llvm::raw_string_ostream Out(Qualified = "::");
    D.printQualifiedName(Out, Policy);
  }
  if (D.getTLSKind() == VarDecl::TLS_None && Nameable) {
    Var.GlobalName = D.isExternallyVisible() ? linkName(D) : Qualified;
    Var.StaticIn = D.isExternallyVisible() ? "" : Path;
  }
  if (!IsMain || !Nameable || !D.getFirstDecl()->isFileVarDecl())
    return;
  SourceLocation At = SM.getExpansionLoc(D.getFirstDecl()->getLocation());
  while (At.isValid() && !offsetOf(Seen, At))
    At = SM.getIncludeLoc(SM.getFileID(At));
  Var.Spelling = Qualified;
  Var.Scope = {At.isValid() ? *offsetOf(Seen, At) : 0, SIZE_MAX};
}

Variable *Lowering::variable(const VarDecl &D) {
  Variable *&Known = Variables[D.getCanonicalDecl()];
  if (Known)
    return Known;
  Variable *&Linked = D.isExternallyVisible() && !D.hasLocalStorage()
                          ? Shared.Globals[linkName(D)]
                          : Known;
  if (!Linked)
    Linked = temporary(D.getMostRecentDecl()->getType());
  Variable &Var = *(Known = Linked);
  Var.Name = D.getNameAsString();
  Var.Where = locate(Seen, D.getLocation());
  Var.IsReference = D.getType()->isReferenceType();
  Var.Escapes = usesOf(D).Escapes;
  noteType(D.getType());
  if (const TypeSourceInfo *Written = D.getTypeSourceInfo())
    Ranges.emplace_back(
        D.getBeginLoc(),
        std::max(D.getLocation(), Written->getTypeLoc().getEndLoc()));
  if (!D.hasLocalStorage())
    describeGlobal(D, Var);
  if (Scopes.contains(&D)) {
    Var.Spelling = Var.Name;
    Var.Scope = Scopes[&D];
    Var.Reads = Reads[&D];
    spellExtents(D, Var);
  }
  const VarDecl *Definition = nullptr;
  const Expr *Value = D.getAnyInitializer(Definition);
  // Such as {1, -1, cols, -cols}.
  const auto *List = dyn_cast_or_null<InitListExpr>(Value);
  const bool IsOfSizes =
      List && D.hasLocalStorage() &&
      llvm::all_of(List->inits(), [&](const Expr *E) { return isStable(*E); });
  if (Value && Var.Of->Kind != Layout::Form::Scalar && !D.isWeak() &&
      Var.Of->Size <= MaxFoldedBytes && !usesOf(D).Modified &&
      !isa<DecompositionDecl, ParmVarDecl>(D) &&
      (IsOfSizes || Definition->isConstexpr() ||
       Value->isConstantInitializer(Context, false))) {
    Ranges.push_back(Definition->getSourceRange());
    Var.Constant = initialise(addressOf(&Var), Definition->getType(), Value);
  }
  return &Var;
}

namespace {

/// Finds a function's local names, and what each read of one may see.
struct LocalScanner {
  std::function<Span(const Stmt &)> SpanOf;
  std::function<size_t(SourceLocation)> OffsetOf;
  std::vector<std::pair<const NamedDecl *, Span>> Declared{};
  std::vector<std::pair<const VarDecl *, Variable::Read>> Reads{};
  std::vector<Span> Loops{};
  bool HasLabels = false;
  /// Where each variable was last assigned on every path to here.
  using Assigned = std::map<const Decl *, size_t>;

  void read(const DeclRefExpr &Name, const Assigned &Since) {
    const auto *Var = dyn_cast<VarDecl>(Name.getDecl());
    if (!Var)
      return;
    const size_t At = OffsetOf(Name.getLocation());
    Span Sees{Since.contains(Var) ? Since.at(Var) : 0, At + 1};
    for (const Span Loop : Loops)
      if (Loop.Begin > Sees.Begin)
        Sees.End = std::max(Sees.End, Loop.End);
    Reads.push_back({Var, {At, Sees}});
  }

  void scan(const Stmt *S, Span Scope, Assigned &Since) {
    if (!S)
      return;
    HasLabels |= isa<LabelStmt>(S);
    if (const auto *Name = dyn_cast<DeclRefExpr>(S))
      return read(*Name, Since);
    if (const auto *Group = dyn_cast<DeclStmt>(S))
      for (const Decl *D : Group->decls())
        if (const auto *Named = dyn_cast<NamedDecl>(D);
            Named && !isa<TagDecl>(D)) {
          Declared.push_back({Named, {OffsetOf(D->getLocation()), Scope.End}});
          Since[D] = OffsetOf(D->getLocation());
        }
    const auto *Binary = dyn_cast<BinaryOperator>(S);
    if (Binary && Binary->getOpcode() == BO_Assign)
      if (const auto *Name = dyn_cast<DeclRefExpr>(Binary->getLHS())) {
        scan(Binary->getRHS(), Scope, Since);
        Since[Name->getDecl()] = OffsetOf(Name->getLocation());
        return;
      }
    const bool IsLoop = isa<ForStmt, WhileStmt, DoStmt, CXXForRangeStmt>(S);
    if (IsLoop || isa<CompoundStmt, IfStmt, SwitchStmt>(S))
      Scope = SpanOf(*S);
    const auto *For = dyn_cast<ForStmt>(S);
    if (For)
      scan(For->getInit(), Scope, Since);
    if (IsLoop)
      Loops.push_back(Scope);
    const bool InOrder =
        isa<CompoundStmt>(S) || (Binary && Binary->isCommaOp());
    const Assigned Before = Since;
    for (const Stmt *Child : S->children()) {
      if (!InOrder || isa_and_nonnull<SwitchCase>(Child))
        Since = Before;
      if (!For || Child != For->getInit())
        scan(Child, Scope, Since);
    }
    if (!InOrder)
      Since = Before;
    if (IsLoop)
      Loops.pop_back();
  }
};

} // namespace

std::vector<Declaration> Lowering::localsOf(const FunctionDecl &F) {
  LocalScanner Scanner{
      [&](const Stmt &S) { return spanOf(S.getSourceRange()); },
      [&](SourceLocation At) { return offsetOf(Seen, At).value_or(0); }};
  const Span Whole = spanOf(F.getSourceRange());
  for (const ParmVarDecl *Parameter : F.parameters())
    Scanner.Declared.emplace_back(Parameter, Whole);
  LocalScanner::Assigned Since;
  Scanner.scan(F.getBody(), Whole, Since);
  std::vector<Declaration> Locals;
  for (const auto &[D, Scope] : Scanner.Declared) {
    Locals.push_back({D->getNameAsString(), Scope});
    Scopes[D] = Scope;
  }
  for (const auto &[D, Read] : Scanner.Reads)
    Reads[D].push_back({Read.Offset, Scanner.HasLabels ? Whole : Read.Sees});
  // The function may have been inlined into an earlier loop. Its variables are
  // now seen from inside, so they are described afresh.
  for (const auto &[D, Scope] : Scanner.Declared)
    if (const auto Known = Variables.find(D);
        Known != Variables.end() && Known->second->Spelling.empty())
      Variables.erase(Known);
  return Locals;
}

} // namespace stencilc::frontend
