// The layouts and sizes of types, variable-length arrays among them.
#include "frontend/ast/Lowering.h"

#include "clang/AST/DeclTemplate.h"
#include "clang/AST/RecordLayout.h"
#include "clang/Basic/SourceManager.h"

using namespace clang;

namespace stencilc::frontend {

std::optional<ir::Type> Lowering::scalarType(QualType T) const {
  if (T.hasAddressSpace())
    return std::nullopt;
  UsesPlainChar |= Context.hasSameUnqualifiedType(T, Context.CharTy);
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
  if (isComplex(T)) {
    const Layout *Part = layoutOf(T->castAs<ComplexType>()->getElementType());
    New.Kind = Layout::Form::Record;
    New.Fields = {{"re", 0, Part, false}, {"im", Part->Size, Part, false}};
  }
  const RecordDecl *Record = T->getAsRecordDecl();
  if (!Record || !New.Size || Record->isUnion())
    return &New;
  New.Kind = Layout::Form::Record;
  const ASTRecordLayout &Offsets = Context.getASTRecordLayout(Record);
  if (const auto *Class = dyn_cast<CXXRecordDecl>(Record)) {
    if (Class->isLambda())
      describeClosure(*Class, New);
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
         Field->isBitField() || Field->getType().isVolatileQualified()
             ? &Shared.Trees.Layouts.emplace_back()
             : layoutOf(Field->getType()),
         Field->getAccess() != AS_private &&
             Field->getAccess() != AS_protected &&
             !Field->getType()->isReferenceType() && !Field->isImplicit()});
  return &New;
}

std::optional<ir::Type> uniformElementOf(const Layout &Object) {
  if (Object.Kind == Layout::Form::Scalar)
    return Object.Scalar;
  if (Object.Kind == Layout::Form::Array)
    return uniformElementOf(*Object.Inner);
  std::optional<ir::Type> Element;
  int64_t Filled = 0;
  for (const Layout::Field &Field : Object.Fields) {
    const auto Own = uniformElementOf(*Field.TypeLayout);
    if (!Own || (Element && Own != Element))
      return std::nullopt;
    Element = Own;
    Filled += Field.TypeLayout->Size;
  }
  return Filled == Object.Size ? Element : std::nullopt;
}

/// Adds the definitions that a type depends on to `Ranges`.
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
    if (isInStandardHeader(Context.getSourceManager(), Tag->getLocation()))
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

Node *Lowering::unmodelledType(QualType T, Nodes Parts) {
  T.removeLocalConst();
  Node *Why =
      opaque(Obstacle::UnsupportedType,
             "values of type '" + T.getAsString() + "' are not modelled");
  Why->HiddenParts = std::move(Parts);
  return Why;
}

Node *Lowering::sizeOf(QualType T) {
  noteType(T);
  if (T->isVoidType())
    return constant(1);
  if (!T->isIncompleteType() && T->isConstantSizeType())
    return constant(Context.getTypeSizeInChars(T).getQuantity());
  const VariableArrayType *Array = Context.getAsVariableArrayType(T);
  if (!Array || !Array->getSizeExpr())
    return opaque(Obstacle::UnsupportedType,
                  "the size of this type is not known");
  const Expr *Size = Array->getSizeExpr();
  const auto Entry = Current.Extents.find(Size);
  if (Entry == Current.Extents.end()
          ? !isStable(*Size)
          : !Entry->second && Size->HasSideEffects(Context))
    return opaque(Obstacle::ArrayLength,
                  "the length of this array may have changed since its type "
                  "was declared");
  Node *Extent = Entry != Current.Extents.end() && Entry->second
                     ? valueOf(Entry->second)
                     : lower(Size);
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

/// Saves in a temporary each extent of a variable-length array that could
/// change after its declaration.
void Lowering::bindExtents(QualType T, Nodes &Into) {
  forEachExtent(Context, T, [&](const Expr &Size, int) {
    if (isStable(Size) || Current.Extents.contains(&Size))
      return;
    const Variable *Extent = Current.Extents[&Size] = temporary(Size.getType());
    Into.push_back(declare(Extent, {lower(&Size)}));
  });
}

/// An extent was fixed when its array was declared. If its expression may have
/// changed since, the call site asks `sizeof`.
void Lowering::spellExtents(const VarDecl &D, const Variable &Var) {
  forEachExtent(Context, D.getType(), [&](const Expr &Size, int Stars) {
    if (isStable(Size) || Current.Extents.contains(&Size))
      return;
    Variable *Extent = temporary(Context.LongLongTy);
    const std::string Array = std::string(Stars, '*') + Var.Spelling;
    Extent->IsTemporary = false;
    Extent->Name = Var.Name;
    Extent->Scope = Var.Scope;
    Extent->Spelling =
        "(long long)(sizeof(" + Array + ") / sizeof(*" + Array + "))";
    Current.Extents[&Size] = Extent;
  });
}

/// A cast or a `sizeof` evaluates the extents that it spells out, and not those
/// that it takes from a `typedef` or a `typeof`.
void Lowering::noteWrittenExtents(QualType T) {
  while (!T.isNull() && T->isVariablyModifiedType()) {
    const clang::Type *Written = T.IgnoreParens().getTypePtr();
    if (const auto *Array = dyn_cast<VariableArrayType>(Written))
      Current.Extents.emplace(Array->getSizeExpr(), nullptr);
    const auto *Array = dyn_cast<ArrayType>(Written);
    T = Array                       ? Array->getElementType()
        : isa<PointerType>(Written) ? Written->getPointeeType()
                                    : QualType();
  }
}

} // namespace stencilc::frontend
