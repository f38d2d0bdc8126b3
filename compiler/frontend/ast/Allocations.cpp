// Lowering the allocation of arrays of numbers: by `malloc` and its like, by
// `new[]`, and by `std::vector`. eval/Spares.h says what becomes of them.
#include "frontend/ast/Lowering.h"

#include "clang/AST/DeclTemplate.h"

using namespace clang;

namespace stencilc::frontend {

/// The element type of a `std::vector` of numbers with the usual allocator, or
/// a null type. Both C++ libraries give it three pointers: to its first
/// element, to the end of its elements, and to the end of its block.
static QualType elementOfVector(QualType T, ASTContext &Context) {
  const auto IsStandard = [](const RecordDecl *Class, StringRef Name) {
    return Class && Class->isInStdNamespace() && Class->getName() == Name;
  };
  const auto *Class =
      dyn_cast_or_null<ClassTemplateSpecializationDecl>(T->getAsRecordDecl());
  if (!IsStandard(Class, "vector") || T->isIncompleteType() ||
      Context.getTypeSize(T) != 3 * Context.getTypeSize(Context.VoidPtrTy))
    return {};
  const QualType Element = Class->getTemplateArgs()[0].getAsType();
  const QualType Allocator = Class->getTemplateArgs()[1].getAsType();
  return Element->isArithmeticType() && !Element->isBooleanType() &&
                 IsStandard(Allocator->getAsRecordDecl(), "allocator")
             ? Element
             : QualType();
}

bool onlyFreesVectors(ASTContext &Context, QualType T) {
  if (!T.isDestructedType() || !elementOfVector(T, Context).isNull())
    return true;
  const CXXRecordDecl *Class = T->getAsCXXRecordDecl();
  if (!Class || Class->isInStdNamespace() || Class->getNumBases() ||
      Class->isUnion())
    return false;
  const CXXDestructorDecl *Destructor = Class->getDestructor();
  return (!Destructor || !Destructor->isUserProvided() ||
          Destructor->hasTrivialBody()) &&
         llvm::all_of(Class->fields(), [&](const FieldDecl *Field) {
           return onlyFreesVectors(Context, Field->getType());
         });
}

/// The type of number whose `sizeof` is a factor of the expression.
static QualType measuredType(const Expr &Size, ASTContext &Context) {
  const Expr *Bare = Size.IgnoreParenCasts();
  if (const auto *Of = dyn_cast<UnaryExprOrTypeTraitExpr>(Bare))
    return Context.getBaseElementType(Of->getTypeOfArgument());
  const auto *Product = dyn_cast<BinaryOperator>(Bare);
  if (!Product || Product->getOpcode() != BO_Mul)
    return {};
  const QualType Left = measuredType(*Product->getLHS(), Context);
  return Left.isNull() ? measuredType(*Product->getRHS(), Context) : Left;
}

/// A new block's address. If `Cleared` is a type, it holds zeros of that type.
Node *Lowering::allocateBlock(Node *Bytes, QualType Cleared) {
  const Variable *Size = temporary(Context.getSizeType());
  const Variable *Block = temporary(Context.VoidPtrTy);
  Node *Spare = make(Form::Allocate, Pointer, {valueOf(Size)});
  Nodes Parts = {declare(Size, {Bytes}),
                 declare(Block, {make(Form::Load, Pointer, {Spare})})};
  if (!Cleared.isNull()) {
    const auto Type = scalarType(Cleared);
    if (!Type)
      return unmodelledType(Cleared);
    Parts.push_back(
        make(Form::ClearBytes, *Type, {valueOf(Block), valueOf(Size)}));
  }
  Parts.push_back(valueOf(Block));
  return sequence(Parts);
}

Node *Lowering::allocationCall(const CallExpr &E, StringRef Name) {
  if (Name == "free" && E.getNumArgs() == 1)
    return make(Form::Free, ir::Type::I32, {lower(E.getArg(0))});
  if (Name == "malloc" && E.getNumArgs() == 1)
    return allocateBlock(lower(E.getArg(0)), {});
  if (Name != "calloc" || E.getNumArgs() != 2)
    return nullptr;
  QualType Element = measuredType(*E.getArg(1), Context);
  if (Element.isNull())
    Element = measuredType(*E.getArg(0), Context);
  if (Element.isNull())
    return opaque(Obstacle::ScratchArray,
                  "no 'sizeof' tells what 'calloc' clears");
  return allocateBlock(
      binary(ir::Op::Multiply, lower(E.getArg(0)), lower(E.getArg(1))),
      Element);
}

/// Whether it is the library's own `operator new[]` or `operator delete[]`.
static bool isLibraryOperator(const FunctionDecl *Operator) {
  return Operator && Operator->isReplaceableGlobalAllocationFunction() &&
         !Operator->isDefined();
}

/// Only a temporary can come from `new[]`, since nothing tells the size of an
/// older block.
Node *Lowering::newOrDelete(const Expr &E) {
  if (const auto *Delete = dyn_cast<CXXDeleteExpr>(&E)) {
    if (!Delete->isArrayForm() || !scalarType(Delete->getDestroyedType()) ||
        !isLibraryOperator(Delete->getOperatorDelete()))
      return opaque(Obstacle::ObjectInStep, "an object is deleted");
    Node *Free =
        make(Form::Free, ir::Type::I32, {lower(Delete->getArgument())});
    Free->FreesOnlyTemporary = true;
    return Free;
  }
  const auto &New = llvm::cast<CXXNewExpr>(E);
  if (IsSetUp && !New.isArray() && New.hasInitializer() &&
      !New.getNumPlacementArgs())
    return newObject(New);
  const QualType Element = New.getAllocatedType();
  const Expr *Value = New.getInitializer();
  const auto *List = dyn_cast_or_null<InitListExpr>(Value);
  if (!New.getArraySize() || New.getNumPlacementArgs() ||
      !scalarType(Element) || !isLibraryOperator(New.getOperatorNew()) ||
      (Value && !isa<ImplicitValueInitExpr>(Value) &&
       !(List && !List->getNumInits())))
    return opaque(Obstacle::ObjectInStep, "an object is allocated");
  const QualType Size = Context.getSizeType();
  return allocateBlock(binary(ir::Op::Multiply,
                              convert(lower(*New.getArraySize()), Size),
                              convert(sizeOf(Element), Size)),
                       Value ? Element : QualType());
}

/// Gives the vector at `To` the block of the one at `From`, which is left
/// empty. Both must be addresses without side effects.
Node *Lowering::moveVector(Node *To, Node *From, QualType T) {
  return sequence(
      {objects(Form::Copy, To, From, T), clear(From, *layoutOf(T))});
}

/// Gives the vector at `Target` a block of so many bytes.
Node *Lowering::allocateVector(Node *Target, Node *Bytes, QualType T) {
  const Variable *Spare = temporary(Context.VoidPtrTy);
  Node *Allocation = make(Form::Allocate, Pointer, {Bytes});
  Allocation->AllocatesVector = true;
  // The spare was sized for the first step of a batch, and may be another
  // vector's block by now.
  const auto Member = [&](int64_t Number) {
    Node *Offset = constant(Number * ir::sizeOf(Pointer));
    return make(Form::Load, Pointer,
                {binary(ir::Op::Add, valueOf(Spare), Offset)});
  };
  Node *Differs = make(
      Form::If, ir::Type::I32,
      {binary(ir::Op::NotEqual, vectorBytes(valueOf(Spare)), Bytes),
       constant(1, ir::Type::I32),
       convert(binary(ir::Op::NotEqual, Member(1), Member(2)), Context.IntTy)});
  return sequence(
      {declare(Spare, {Allocation}),
       make(Form::If, ir::Type::I32,
            {Differs,
             opaque(Obstacle::ScratchArray, "the size of this vector changes"),
             sequence({})}),
       objects(Form::Copy, Target, valueOf(Spare), T)});
}

Node *Lowering::vectorBytes(Node *Vector) {
  Node *End = binary(ir::Op::Add, Vector, constant(ir::sizeOf(Pointer)));
  return convert(binary(ir::Op::Subtract, make(Form::Load, Pointer, {End}),
                        make(Form::Load, Pointer, {Vector})),
                 Context.getSizeType());
}

/// `for (i = 0; i < Count; ++i) First[i] = Value;`
Node *Lowering::fill(Node *First, Node *Count, Node *Value) {
  const Variable *Counter = temporary(Context.LongLongTy);
  Node *Offset = binary(ir::Op::Multiply, valueOf(Counter),
                        constant(ir::sizeOf(Value->Type)));
  Node *Test = binary(ir::Op::Less, valueOf(Counter),
                      convert(Count, Context.LongLongTy));
  Node *Store = make(Form::Assign, Value->Type,
                     {binary(ir::Op::Add, First, Offset), Value});
  Node *Next = make(
      Form::Assign, ir::Type::I64,
      {addressOf(Counter), binary(ir::Op::Add, valueOf(Counter), constant(1))});
  return make(Form::Block, ir::Type::I32,
              {declare(Counter, {constant(0)}),
               make(Form::Loop, ir::Type::I32, {Test, Store, Next})});
}

/// Constructs a copy of a vector of numbers. Both addresses must be without
/// side effects.
Node *Lowering::copyVector(Node *Target, Node *From, QualType T) {
  const ir::Type Element = *scalarType(elementOfVector(T, Context));
  const Variable *Bytes = temporary(Context.getSizeType());
  // In this form the length is plainly a whole number of elements.
  Node *Size = constant(ir::sizeOf(Element));
  Node *Elements = binary(ir::Op::Divide,
                          convert(vectorBytes(From), Context.LongLongTy), Size);
  return sequence(
      {declare(Bytes, {convert(binary(ir::Op::Multiply, Elements, Size),
                               Context.getSizeType())}),
       allocateVector(Target, valueOf(Bytes), T),
       make(Form::MoveBytes, Element,
            {make(Form::Load, Pointer, {Target}),
             make(Form::Load, Pointer, {From}), valueOf(Bytes)})});
}

/// The same for an object that holds such vectors and plain data. Null unless
/// its constructor and its destructor do no more than those of its members.
Node *Lowering::copyWithVectors(Node *Target, Node *From, QualType T) {
  if (const QualType Element = elementOfVector(T, Context); !Element.isNull())
    return scalarType(Element) ? copyVector(Target, From, T) : nullptr;
  if (!T->isReferenceType() && copiesAsBytes(Context, T))
    return objects(Form::Copy, Target, From, T);
  const CXXRecordDecl *Class = T->getAsCXXRecordDecl();
  const auto MayCopy = [](const Decl *Member) {
    const auto *Constructor =
        dyn_cast_or_null<CXXConstructorDecl>(Member->getAsFunction());
    return Constructor && (isa<FunctionTemplateDecl>(Member) ||
                           (Constructor->isCopyConstructor() &&
                            Constructor->isUserProvided()));
  };
  if (!Class || !T.isDestructedType() || !onlyFreesVectors(Context, T) ||
      Class->isPolymorphic() || llvm::any_of(Class->decls(), MayCopy))
    return nullptr;
  Nodes Members;
  for (const FieldDecl *Each : Class->fields())
    Members.push_back(copyWithVectors(field(Target, *Each), field(From, *Each),
                                      Each->getType()));
  return llvm::is_contained(Members, nullptr) ? nullptr : sequence(Members);
}

/// Null unless the object is a vector of numbers.
Node *Lowering::constructVector(Node *Target, const CXXConstructExpr &E) {
  const QualType T = E.getType(), Element = elementOfVector(T, Context);
  const auto Type = Element.isNull() ? std::nullopt : scalarType(Element);
  if (!Type)
    return nullptr;
  const CXXConstructorDecl &Constructor = *E.getConstructor();
  const auto Given = llvm::count_if(E.arguments(), [](const Expr *Argument) {
    return !Argument->isDefaultArgument();
  });
  if (Given == 0)
    return clear(Target, *layoutOf(T));
  if (Constructor.isCopyOrMoveConstructor()) {
    const Variable *From = temporary(Context.VoidPtrTy);
    Node *Named = declare(From, {lower(E.getArg(0))});
    if (Constructor.isMoveConstructor())
      return sequence({Named, moveVector(Target, valueOf(From), T)});
    return sequence({Named, copyVector(Target, valueOf(From), T)});
  }
  if (Constructor.getPrimaryTemplate() || Given > 2 ||
      !E.getArg(0)->getType()->isIntegerType() ||
      (Given == 2 && scalarType(E.getArg(1)->getType()) != Type))
    return opaque(Obstacle::ScratchArray, "this constructor of a vector is not "
                                          "modelled");
  const Variable *Count = temporary(Context.getSizeType());
  const Variable *Bytes = temporary(Context.getSizeType());
  Node *First = make(Form::Load, Pointer, {Target});
  const Variable *Value = temporary(Element);
  return sequence(
      {declare(Count, {lower(E.getArg(0))}),
       declare(Value, {Given == 2 ? load(*E.getArg(1)) : constant(0, *Type)}),
       declare(Bytes, {binary(ir::Op::Multiply, valueOf(Count),
                              constant(ir::sizeOf(*Type), ir::Type::U64))}),
       allocateVector(Target, valueOf(Bytes), T),
       fill(First, valueOf(Count), valueOf(Value))});
}

/// Null unless the call moves one vector of numbers into another.
Node *Lowering::moveAssignVector(const CallExpr &E, const Expr &To,
                                 const Expr &From) {
  const auto *Method = dyn_cast<CXXMethodDecl>(E.getDirectCallee());
  const QualType T = From.getType();
  if (!Method || !Method->isMoveAssignmentOperator() ||
      elementOfVector(T, Context).isNull())
    return nullptr;
  const Variable *Source = temporary(Context.VoidPtrTy);
  const Variable *Target = temporary(Context.VoidPtrTy);
  return sequence(
      {declare(Source, {lower(&From)}), declare(Target, {lower(&To)}),
       make(Form::Free, ir::Type::I32,
            {make(Form::Load, Pointer, {valueOf(Target)})}),
       moveVector(valueOf(Target), valueOf(Source), T), valueOf(Target)});
}

} // namespace stencilc::frontend
