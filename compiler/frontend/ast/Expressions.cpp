// Lowering expressions: operators, casts, literals and lvalues.
#include "frontend/ast/Lowering.h"

#include "frontend/ast/ClangVersion.h"

#include "clang/AST/ExprConcepts.h"
#include "clang/AST/RecordLayout.h"
#include "clang/Basic/SourceManager.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace clang;

namespace stencilc::frontend {

constexpr int MaxExpressions = 200'000;

const Expr *unwrapped(const Expr *E) {
  E = E->IgnoreParens();
  // A `consteval` call has no code of its own.
  if (const auto *Folded = dyn_cast<ConstantExpr>(E);
      Folded && Folded->isImmediateInvocation())
    return E;
  if (const auto *Full = dyn_cast<FullExpr>(E))
    return unwrapped(Full->getSubExpr());
  if (const auto *Default = dyn_cast<CXXDefaultArgExpr>(E))
    return unwrapped(Default->getExpr());
  if (const auto *Default = dyn_cast<CXXDefaultInitExpr>(E))
    return unwrapped(Default->getExpr());
  if (const auto *Argument = dyn_cast<SubstNonTypeTemplateParmExpr>(E))
    return unwrapped(Argument->getReplacement());
  if (const auto *Rewritten = dyn_cast<CXXRewrittenBinaryOperator>(E))
    return unwrapped(Rewritten->getSemanticForm());
  if (const auto *List = dyn_cast<InitListExpr>(E);
      List && List->isSemanticForm() && List->isTransparent())
    return unwrapped(List->getInit(0));
  return E;
}

/// The value of a scalar, and the address of an lvalue or an aggregate.
Node *Lowering::lower(const Expr *E) {
  E = unwrapped(E);
  llvm::SaveAndRestore Nesting(Depth, Depth + 1);
  llvm::SaveAndRestore Location(Where, locate(Preprocessed, E->getExprLoc()));
  llvm::SaveAndRestore Modes(Floating,
                             E->getFPFeaturesInEffect(Context.getLangOpts()));
  if (Depth > MaxExpressionDepth)
    return opaque(Obstacle::DeepExpression,
                  "the expression is nested more than " +
                      std::to_string(MaxExpressionDepth) + " deep");
  if (++Current.Expressions > MaxExpressions)
    return Current.TooLong =
               opaque(Obstacle::LongStep, "a loop or function has more than " +
                                              std::to_string(MaxExpressions) +
                                              " expressions");
  if (const auto *Choice = dyn_cast<ConditionalOperator>(E)) {
    Node *Test = lower(Choice->getCond()), *Then = lower(Choice->getTrueExpr());
    return make(Form::If, Then->Type,
                {Test, Then, lower(Choice->getFalseExpr())});
  }
  if (const auto *Comma = dyn_cast<BinaryOperator>(E);
      Comma && Comma->isCommaOp())
    return sequence({effects(Comma->getLHS()), lower(Comma->getRHS())});
  if (const auto *Block = dyn_cast<StmtExpr>(E);
      Block && !E->getType()->isRecordType()) {
    llvm::SaveAndRestore NoSites(WithSites, false);
    Node *Lowered = statement(Block->getSubStmt());
    Lowered->Type = scalarType(E->getType()).value_or(ir::Type::I32);
    return Lowered;
  }
  if (isa<CXXNewExpr, CXXDeleteExpr>(E))
    return newOrDelete(*E);
  if (const auto *Name = dyn_cast<DeclRefExpr>(E))
    if (const auto *F = dyn_cast<FunctionDecl>(Name->getDecl());
        F && !F->isCXXInstanceMember())
      return functionAddress(*F);
  if (const auto *Unary = dyn_cast<UnaryOperator>(E);
      Unary && E->getType()->isFunctionType())
    return lower(Unary->getSubExpr());
  if (isa<CXXThrowExpr>(E))
    return make(Form::Exit, ir::Type::I32);
  if (E->isGLValue())
    return place(*E);
  if (E->getType()->isRecordType())
    return materialise(*E);
  if (const auto *Call = dyn_cast<CallExpr>(E);
      Call && E->getType()->isVoidType())
    return call(*Call, nullptr);
  if (const auto *Cast = dyn_cast<CastExpr>(E);
      Cast && E->getType()->isVoidType())
    return effects(Cast->getSubExpr());
  if (const auto Type = scalarType(E->getType()))
    return scalar(*E, *Type);
  Nodes Operands;
  if (isa<BinaryOperator, UnaryOperator, CastExpr>(E))
    for (const Stmt *Operand : E->children())
      Operands.push_back(lower(llvm::cast<Expr>(Operand)));
  return unmodelledType(E->getType(), Operands);
}

/// Like `lower`, when the value is not wanted.
Node *Lowering::effects(const Expr *E) {
  E = unwrapped(E);
  const auto *Binary = dyn_cast<BinaryOperator>(E);
  const auto *Unary = dyn_cast<UnaryOperator>(E);
  llvm::SaveAndRestore Location(Where, locate(Preprocessed, E->getBeginLoc()));
  llvm::SaveAndRestore Modes(Floating,
                             E->getFPFeaturesInEffect(Context.getLangOpts()));
  if (Binary && Binary->isAssignmentOp())
    return assignment(*E, lower(Binary->getLHS()));
  if (Unary && Unary->isIncrementDecrementOp())
    return assignment(*E, lower(Unary->getSubExpr()));
  return argument(E);
}

Node *Lowering::field(Node *Object, const FieldDecl &Field) {
  if (Field.isBitField() || Field.getParent()->isUnion())
    return opaque(Obstacle::SharedStorage,
                  "bit-fields and unions are not modelled");
  if (const auto Why = unmodelledAttribute(Field))
    return opaque(Obstacle::Extension, *Why);
  if (const auto Why = unmodelledAttribute(*Field.getParent()))
    return opaque(Obstacle::Extension, *Why);
  noteType(recordType(*Field.getParent()));
  Node *Address =
      binary(ir::Op::Add, Object, constant(Context.getFieldOffset(&Field) / 8));
  if (!Field.getType()->isArrayType())
    return Address;
  Node *Array = make(Form::Member, Pointer, {Address});
  Array->TypeLayout = layoutOf(Field.getType());
  return Array;
}

/// The address of an lvalue.
Node *Lowering::place(const Expr &E) {
  if (const auto *Name = dyn_cast<DeclRefExpr>(&E);
      Name && isa<VarDecl, BindingDecl>(Name->getDecl()))
    return named(*Name->getDecl());
  if (const auto *Member = dyn_cast<MemberExpr>(&E)) {
    const Expr *Object = Member->getBase();
    if (const auto *D = dyn_cast<VarDecl>(Member->getMemberDecl()))
      return Object->HasSideEffects(Context)
                 ? sequence({effects(Object), named(*D)})
                 : named(*D);
    if (const auto *D = dyn_cast<FieldDecl>(Member->getMemberDecl())) {
      if (Current.Privates.contains(D) &&
          isa<CXXThisExpr>(Object->IgnoreParenImpCasts()))
        return named(*D);
      Node *Address = field(lower(Member->getBase()), *D);
      return D->getType()->isReferenceType()
                 ? make(Form::Load, Pointer, {Address})
                 : Address;
    }
  }
  if (const auto *Element = dyn_cast<ArraySubscriptExpr>(&E);
      Element && Element->getBase()->getType()->isPointerType()) {
    Where = locate(Preprocessed, E.getBeginLoc());
    return arithmetic(BO_Add, lower(Element->getBase()),
                      Element->getBase()->getType(), lower(Element->getIdx()),
                      Element->getIdx()->getType());
  }
  const auto *Unary = dyn_cast<UnaryOperator>(&E);
  const auto *Binary = dyn_cast<BinaryOperator>(&E);
  if (Unary && Unary->getOpcode() == UO_Deref)
    return lower(Unary->getSubExpr());
  if (Unary && (Unary->getOpcode() == UO_Real || Unary->getOpcode() == UO_Imag))
    return placeOfPart(*Unary);
  if ((Unary && Unary->isIncrementDecrementOp()) ||
      (Binary && Binary->isAssignmentOp())) {
    const Variable *Target = temporary(Context.VoidPtrTy);
    return sequence({declare(Target, {lower(Unary ? Unary->getSubExpr()
                                                  : Binary->getLHS())}),
                     assignment(E, valueOf(Target)), valueOf(Target)});
  }
  if (const auto *Call = dyn_cast<CallExpr>(&E))
    return call(*Call, nullptr);
  if (const auto *Cast = dyn_cast<CastExpr>(&E))
    return Cast->getCastKind() == CK_NoOp ? lower(Cast->getSubExpr())
                                          : toBase(*Cast);
  if (const auto *Temporary = dyn_cast<MaterializeTemporaryExpr>(&E))
    return materialise(*Temporary->getSubExpr());
  if (const auto *Literal = dyn_cast<CompoundLiteralExpr>(&E))
    return materialise(*Literal->getInitializer());
  if (isa<StringLiteral, PredefinedExpr>(E))
    return unknown(Pointer, Obstacle::UnsupportedCode,
                   "the text of a string is not modelled");
  return opaque(Obstacle::UnsupportedCode,
                "this kind of expression is not modelled");
}

Node *Lowering::load(const Expr &E) {
  const auto Type = scalarType(E.getType());
  if (E.getType().isVolatileQualified() || !Type)
    return unmodelledType(E.getType());
  Node *Address = lower(&E);
  Node *Loaded = make(Form::Load, *Type, {Address});
  Loaded->Where = Address->Where;
  return Loaded;
}

Node *Lowering::literal(const APValue &Value, ir::Type Type) {
  if (Value.isInt())
    return constant(Value.getInt().extOrTrunc(64).getSExtValue(), Type);
  if (!Value.isFloat())
    return opaque(Obstacle::UnsupportedCode, "this constant is not modelled");
  Node *Literal = make(Form::Constant, Type);
  Literal->Value = ir::real(Value.getFloat().convertToDouble(), Type);
  return Literal;
}

Node *Lowering::scalar(const Expr &E, ir::Type Type) {
  if (Node *Part = fromComplex(E))
    return Part;
  if (const auto *Cast = dyn_cast<CastExpr>(&E))
    return cast(*Cast, Type);
  if (const auto *Unary = dyn_cast<UnaryOperator>(&E))
    return unaryOperator(*Unary, Type);
  if (const auto *Binary = dyn_cast<BinaryOperator>(&E))
    return convert(binaryOperator(*Binary), E.getType());
  if (const auto *Call = dyn_cast<CallExpr>(&E))
    return call(*Call, nullptr);
  if (const auto *Member = dyn_cast<MemberExpr>(&E);
      Member && isa<FieldDecl>(Member->getMemberDecl()))
    return make(Form::Load, Type, {place(E)});
  if (isa<CXXThisExpr>(E) && Current.This)
    return sequence({Current.This});
  if (isa<ImplicitValueInitExpr, CXXScalarValueInitExpr, CXXNullPtrLiteralExpr,
          GNUNullExpr>(E))
    return constant(0, Type);
  if (const auto *List = dyn_cast<InitListExpr>(&E))
    return List->getNumInits() ? lower(List->getInit(0)) : constant(0, Type);
  if (const auto *Size = dyn_cast<UnaryExprOrTypeTraitExpr>(&E);
      Size && Size->getKind() == UETT_SizeOf) {
    if (Size->isArgumentType())
      noteWrittenExtents(Size->getArgumentType());
    else if (Size->getTypeOfArgument()->isVariableArrayType() &&
             Size->getArgumentExpr()->HasSideEffects(Context))
      return opaque(Obstacle::UnsupportedCode,
                    "this 'sizeof' has side effects");
    else if (!IsMain &&
             Size->getArgumentExpr()
                 ->IgnoreParens()
                 ->getBeginLoc()
                 .isMacroID() &&
             isa<StringLiteral>(Size->getArgumentExpr()->IgnoreParens()))
      return opaque(
          Obstacle::UnsupportedCode,
          "this text may hold the file's path, which the build chooses");
    else
      lower(Size->getArgumentExpr()); // Names the extents in its type.
    return convert(sizeOf(Size->getTypeOfArgument()), E.getType());
  }
  if (const auto *Name = dyn_cast<DeclRefExpr>(&E))
    if (const auto *Enum =
            dyn_cast<EnumDecl>(Name->getDecl()->getDeclContext()))
      Ranges.push_back(Enum->getSourceRange());
  Expr::EvalResult Folded;
  if (isa<IntegerLiteral, FloatingLiteral, CharacterLiteral, CXXBoolLiteralExpr,
          DeclRefExpr, MemberExpr, ConstantExpr, UnaryExprOrTypeTraitExpr,
          OffsetOfExpr, TypeTraitExpr, SizeOfPackExpr, CXXNoexceptExpr,
          ConceptSpecializationExpr, RequiresExpr>(E) &&
      E.EvaluateAsRValue(Folded, Context) && !Folded.HasSideEffects)
    return literal(Folded.Val, Type);
  return opaque(Obstacle::UnsupportedCode,
                "this kind of expression is not modelled");
}

Node::Rounding Lowering::rounding() const {
  return Context.getLangOpts().RoundingMath ? Node::Rounding::ByFlag
         : Floating.getRoundingMode() != llvm::RoundingMode::NearestTiesToEven
             ? Node::Rounding::ByPragma
             : Node::Rounding::ToNearest;
}

Node *Lowering::truth(Node *Value) {
  if (Value->Kind == Form::Binary && ir::isComparison(Value->Operator))
    return Value;
  for (int Twice = 0; Twice < 2; ++Twice) {
    Value = make(Form::Unary, ir::Type::I32, {Value});
    Value->Operator = ir::Op::Not;
  }
  return Value;
}

Node *Lowering::convert(Node *Value, QualType To) {
  const auto Type = scalarType(To);
  if (!Type)
    return unmodelledType(To, {Value});
  if (const auto *Enum = dyn_cast_or_null<EnumDecl>(To->getAsTagDecl()))
    To = Enum->getIntegerType();
  if (To->isBooleanType())
    Value = truth(Value);
  if (Value->Type == *Type)
    return Value;
  Node *Converted = make(Form::Convert, *Type, {Value});
  Converted->Rounds = rounding();
  return Converted;
}

Node *Lowering::toBase(const CastExpr &E) {
  const bool IsDown = E.getCastKind() == CK_BaseToDerived;
  if (!IsDown && E.getCastKind() != CK_DerivedToBase &&
      E.getCastKind() != CK_UncheckedDerivedToBase)
    return opaque(Obstacle::UnsupportedCode,
                  "this kind of cast is not modelled");
  // The path leads from the derived class, whichever way the cast goes.
  const QualType From = IsDown ? E.getType() : E.getSubExpr()->getType();
  const CXXRecordDecl *Class = From->isPointerType()
                                   ? From->getPointeeCXXRecordDecl()
                                   : From->getAsCXXRecordDecl();
  int64_t Offset = 0;
  for (const CXXBaseSpecifier *Base : E.path()) {
    if (Base->isVirtual())
      return opaque(Obstacle::UnsupportedType,
                    "virtual bases are not modelled");
    const CXXRecordDecl *Next = Base->getType()->getAsCXXRecordDecl();
    Offset += Context.getASTRecordLayout(Class)
                  .getBaseClassOffset(Next)
                  .getQuantity();
    Class = Next;
  }
  Offset = IsDown ? -Offset : Offset;
  Node *Object = lower(E.getSubExpr());
  if (Offset == 0 || !From->isPointerType() ||
      E.getCastKind() == CK_UncheckedDerivedToBase ||
      isa<CXXThisExpr>(E.getSubExpr()->IgnoreParens()))
    return binary(ir::Op::Add, Object, constant(Offset));
  // A null pointer stays null.
  const Variable *Original = temporary(From);
  return sequence(
      {declare(Original, {Object}),
       make(Form::If, Pointer,
            {valueOf(Original),
             binary(ir::Op::Add, valueOf(Original), constant(Offset)),
             valueOf(Original)})});
}

Node *Lowering::cast(const CastExpr &E, ir::Type Type) {
  noteType(E.getType());
  if (const auto *Written = dyn_cast<ExplicitCastExpr>(&E))
    noteWrittenExtents(Written->getTypeAsWritten());
  switch (E.getCastKind()) {
  case CK_LValueToRValue:
    return load(*E.getSubExpr());
  case CK_NullToPointer:
    return constant(0, Type);
  case CK_ArrayToPointerDecay:
  case CK_FunctionToPointerDecay:
  case CK_BitCast:
  case CK_NoOp:
  case CK_UserDefinedConversion:
    return lower(E.getSubExpr());
  case CK_FloatingCast:
  case CK_FloatingToBoolean:
  case CK_FloatingToIntegral:
  case CK_IntegralCast:
  case CK_IntegralToBoolean:
  case CK_IntegralToFloating:
  case CK_PointerToBoolean:
  case CK_PointerToIntegral:
    return convert(lower(E.getSubExpr()), E.getType());
  default:
    return toBase(E);
  }
}

Node *Lowering::unaryOperator(const UnaryOperator &E, ir::Type Type) {
  Node *Operand = lower(E.getSubExpr());
  if (E.isIncrementDecrementOp())
    return assignment(E, Operand);
  if (E.getOpcode() == UO_AddrOf || E.getOpcode() == UO_Plus)
    return Operand;
  const bool IsNot = E.getOpcode() == UO_LNot;
  if (!IsNot && E.getOpcode() != UO_Minus && E.getOpcode() != UO_Not)
    return opaque(Obstacle::UnsupportedCode, "this operator is not modelled");
  Node *Applied = make(Form::Unary, IsNot ? ir::Type::I32 : Type, {Operand});
  Applied->Operator = IsNot                       ? ir::Op::Not
                      : E.getOpcode() == UO_Minus ? ir::Op::Negate
                                                  : ir::Op::Complement;
  return convert(Applied, E.getType());
}

Node *Lowering::binaryOperator(const BinaryOperator &E) {
  Node *Left = lower(E.getLHS());
  if (E.isAssignmentOp())
    return assignment(E, Left);
  Node *Right = lower(E.getRHS());
  if (E.getOpcode() == BO_LAnd)
    return make(Form::If, ir::Type::I32,
                {Left, truth(Right), constant(0, ir::Type::I32)});
  if (E.getOpcode() == BO_LOr)
    return make(Form::If, ir::Type::I32,
                {Left, constant(1, ir::Type::I32), truth(Right)});
  return arithmetic(E.getOpcode(), Left, E.getLHS()->getType(), Right,
                    E.getRHS()->getType());
}

Node *Lowering::arithmetic(BinaryOperatorKind Kind, Node *Left,
                           QualType LeftType, Node *Right, QualType RightType) {
  using ir::Op;
  static const std::map<BinaryOperatorKind, Op> Operators = {
      {BO_Add, Op::Add},        {BO_Sub, Op::Subtract},
      {BO_Mul, Op::Multiply},   {BO_Div, Op::Divide},
      {BO_Rem, Op::Remainder},  {BO_Shl, Op::ShiftLeft},
      {BO_Shr, Op::ShiftRight}, {BO_And, Op::BitAnd},
      {BO_Or, Op::BitOr},       {BO_Xor, Op::BitXor},
      {BO_LT, Op::Less},        {BO_LE, Op::LessEqual},
      {BO_GT, Op::Greater},     {BO_GE, Op::GreaterEqual},
      {BO_EQ, Op::Equal},       {BO_NE, Op::NotEqual}};
  if (!Operators.contains(Kind))
    return opaque(Obstacle::UnsupportedCode, "this operator is not modelled");
  const Op Operator = Operators.at(Kind);
  if (Kind == BO_Add && RightType->isPointerType())
    return arithmetic(Kind, Right, RightType, Left, LeftType);
  // Under -fwrapv signed arithmetic wraps round, so it is done in unsigned
  // types.
  if (Context.getLangOpts().isSignedOverflowDefined() &&
      LeftType->isSignedIntegerType() && ir::sizeOf(Left->Type) >= 4 &&
      (Kind == BO_Add || Kind == BO_Sub || Kind == BO_Mul || Kind == BO_Shl)) {
    const QualType Bits = ir::sizeOf(Left->Type) == 8
                              ? Context.UnsignedLongLongTy
                              : Context.UnsignedIntTy;
    return convert(binary(Operator, convert(Left, Bits),
                          Kind == BO_Shl ? Right : convert(Right, Bits)),
                   LeftType);
  }
  if (!LeftType->isPointerType() || ir::isComparison(Operator)) {
    Node *Result = binary(Operator, Left, Right);
    Result->Rounds = rounding();
    // Where the flags forbid contraction, they forbid it in the kernels too.
    if (Context.getLangOpts().getDefaultFPContractMode() !=
        LangOptions::FPM_Off)
      Result->Contracts =
          Preprocessed.Extended.ForbidsContraction    ? Node::Contraction::None
          : Floating.allowFPContractAcrossStatement() ? Node::Contraction::Any
          : Floating.allowFPContractWithinStatement()
              ? Node::Contraction::Operands
              : Node::Contraction::None;
    return Result;
  }
  Node *Size = sizeOf(LeftType->getPointeeType());
  if (RightType->isPointerType())
    return binary(
        Op::Divide,
        convert(binary(Op::Subtract, Left, Right), Context.LongLongTy), Size);
  return binary(Operator, Left,
                binary(Op::Multiply, convert(Right, Context.LongLongTy), Size));
}

/// An assignment of any kind, an increment or a decrement.
Node *Lowering::assignment(const Expr &E, Node *Target) {
  const auto *Unary = dyn_cast<UnaryOperator>(&E);
  const auto *Binary = dyn_cast<BinaryOperator>(&E);
  const QualType T =
      (Unary ? Unary->getSubExpr() : Binary->getLHS())->getType();
  if (T->isRecordType())
    return objects(Form::Copy, Target, lower(Binary->getRHS()), T);
  if (Binary && isComplex(T))
    return complexAssignment(*Binary, Target);
  const auto Type = scalarType(T);
  if (!Type || T.isVolatileQualified())
    return unmodelledType(T, Binary ? Nodes{Target, lower(Binary->getRHS())}
                                    : Nodes{Target});
  Node *Old = make(Form::Old, *Type), *Value = nullptr;
  if (const auto *Compound = dyn_cast<CompoundAssignOperator>(&E)) {
    const QualType Wide = Compound->getComputationLHSType();
    Value =
        convert(arithmetic(BinaryOperator::getOpForCompoundAssignment(
                               Binary->getOpcode()),
                           convert(Old, Wide), Wide, lower(Binary->getRHS()),
                           Binary->getRHS()->getType()),
                T);
  } else if (Unary) {
    const QualType Wide = Context.isPromotableIntegerType(T)
                              ? Context.getPromotedIntegerType(T)
                              : T;
    Value = convert(arithmetic(Unary->isIncrementOp() ? BO_Add : BO_Sub,
                               convert(Old, Wide), Wide,
                               constant(1, *scalarType(Wide)), Context.IntTy),
                    T);
  } else {
    Value = lower(Binary->getRHS());
  }
  Node *Assigned = make(Form::Assign, *Type, {Target, Value});
  Assigned->YieldsOldValue = Unary && Unary->isPostfix();
  Assigned->ValueFirst = Context.getLangOpts().CPlusPlus17 && Binary &&
                         !Binary->isCompoundAssignmentOp();
  return Assigned;
}

} // namespace stencilc::frontend
