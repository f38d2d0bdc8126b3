// How objects get their first values, and are copied.
#include "frontend/ast/Lowering.h"

#include "llvm/Support/SaveAndRestore.h"

using namespace clang;

namespace stencilc::frontend {

Node *Lowering::objects(Form Kind, Node *First, Node *Second, QualType T) {
  if (T.isVolatileQualified())
    return unmodelledType(T);
  noteType(T);
  Node *Both = make(Kind, Pointer, {First, Second});
  Both->TypeLayout = layoutOf(T);
  return Both;
}

Node *Lowering::materialise(const Expr &E) {
  if (!IsSetUp && !onlyFreesVectors(Context, E.getType()))
    return opaque(Obstacle::ObjectInStep, "a temporary is built and destroyed");
  const Variable *Object = temporary(E.getType());
  return sequence({declare(Object),
                   initialise(addressOf(Object), E.getType(), &E),
                   addressOf(Object)});
}

/// Whether a copy or move constructor gives each member the value that the same
/// member of its argument has, and does nothing else.
static bool copiesMembers(const CXXConstructorDecl &Declared) {
  const auto *Defined =
      llvm::cast_or_null<CXXConstructorDecl>(Declared.getDefinition());
  const auto *Body =
      Defined ? dyn_cast_or_null<CompoundStmt>(Defined->getBody()) : nullptr;
  if (!Body)
    return false;
  std::set<const Decl *> Copied;
  const auto Copies = [&](const Decl *Field, const Expr *Value) {
    const auto *From =
        dyn_cast<MemberExpr>(Value->IgnoreUnlessSpelledInSource());
    const auto *Name =
        From ? dyn_cast<DeclRefExpr>(From->getBase()->IgnoreImpCasts())
             : nullptr;
    Copied.insert(Field);
    return Name && Name->getDecl() == Defined->getParamDecl(0) &&
           From->getMemberDecl() == Field;
  };
  for (const CXXCtorInitializer *Init : Defined->inits())
    if (Init->isWritten() && !Copies(Init->getMember(), Init->getInit()))
      return false;
  for (const Stmt *Each : Body->body()) {
    const auto *Set = dyn_cast<BinaryOperator>(Each);
    const auto *To = Set && Set->getOpcode() == BO_Assign
                         ? dyn_cast<MemberExpr>(Set->getLHS())
                         : nullptr;
    if (!To || !isa<CXXThisExpr>(To->getBase()) ||
        !Copies(To->getMemberDecl(), Set->getRHS()))
      return false;
  }
  return llvm::all_of(Defined->getParent()->fields(), [&](const Decl *Field) {
    return Copied.contains(Field);
  });
}

/// The compiler may elide a copy that the tree makes, as of a returned
/// variable. Returns an Opaque node if the program could tell the difference,
/// and otherwise null.
Node *Lowering::unlessCopiesMembers(QualType T) {
  const CXXRecordDecl *Class =
      Context.getBaseElementType(T)->getAsCXXRecordDecl();
  if (!Class || Class->isInStdNamespace() ||
      (!Class->hasNonTrivialCopyConstructor() &&
       !Class->hasNonTrivialMoveConstructor()))
    return nullptr;
  for (const CXXConstructorDecl *Each : Class->ctors())
    if (Each->isCopyOrMoveConstructor() && Each->isUserProvided() &&
        Each->isUsed() && !copiesMembers(*Each))
      return opaque(Obstacle::UnsupportedCode,
                    "the compiler may leave out this copy of a '" +
                        Class->getNameAsString() +
                        "', which does more than copy its members");
  for (const FieldDecl *Field : Class->fields())
    if (Node *Why = unlessCopiesMembers(Field->getType()))
      return Why;
  return nullptr;
}

Node *Lowering::construct(Node *Target, const CXXConstructExpr &E) {
  const CXXConstructorDecl &Constructor = *E.getConstructor();
  if (Node *Why = E.isElidable() ? unlessCopiesMembers(E.getType()) : nullptr)
    return Why;
  if (Node *Vector = constructVector(Target, E))
    return Vector;
  if (Constructor.isTrivial() && E.getNumArgs() == 1)
    return objects(Form::Copy, Target, lower(E.getArg(0)), E.getType());
  // The library's constructors take long, and relate no sizes of the user's.
  if (IsSetUp && !Constructor.isTrivial() &&
      Constructor.getParent()->isInStdNamespace())
    return sequence({});
  if (E.getType()->isArrayType() && !Constructor.isTrivial())
    return opaque(Obstacle::UnsupportedCode,
                  "an array of objects is constructed");
  Nodes Parts, Arguments = {Target};
  if (E.requiresZeroInitialization())
    Parts.push_back(clear(Target, *layoutOf(E.getType())));
  for (const Expr *Argument : E.arguments())
    Arguments.push_back(argument(Argument));
  if (!Constructor.isTrivial())
    Parts.push_back(invoke(Constructor, Arguments));
  return sequence(Parts);
}

Node *Lowering::clear(Node *Target, const Layout &Object) {
  Node *Cleared = make(Form::Copy, Pointer, {Target});
  Cleared->TypeLayout = &Object;
  return Cleared;
}

/// `Target` must be an address without side effects.
Node *Lowering::initialise(Node *Target, QualType T, const Expr *Value) {
  Value = unwrapped(Value);
  if (T->isReferenceType() || scalarType(T))
    return make(Form::Assign, scalarType(T).value_or(Pointer),
                {Target, lower(Value)});
  if (const auto *Bound = dyn_cast<CXXBindTemporaryExpr>(Value);
      Bound && (IsSetUp || onlyFreesVectors(Context, T)))
    return initialise(Target, T, Bound->getSubExpr());
  if (isa<ImplicitValueInitExpr>(Value))
    return clear(Target, *layoutOf(T));
  if (isComplex(T) && !(isa<CallExpr>(Value) && Value->isPRValue()))
    return initialiseComplex(Target, T, Value);
  if (const auto *List = dyn_cast<InitListExpr>(Value))
    return initialiseList(Target, *List);
  // Both C++ libraries keep a pointer and a count.
  if (const auto *List = dyn_cast<CXXStdInitializerListExpr>(Value)) {
    const Expr *Array = List->getSubExpr();
    return sequence(
        {make(Form::Assign, Pointer, {Target, lower(Array)}),
         make(Form::Assign, ir::Type::U64,
              {binary(ir::Op::Add, Target, constant(ir::sizeOf(Pointer))),
               constant(Context.getAsConstantArrayType(Array->getType())
                            ->getSExtSize(),
                        ir::Type::U64)})});
  }
  if (const auto *Construct = dyn_cast<CXXConstructExpr>(Value))
    return construct(Target, *Construct);
  if (const auto *Lambda = dyn_cast<LambdaExpr>(Value))
    return closure(Target, *Lambda, false);
  if (const auto *Elements = dyn_cast<ArrayInitLoopExpr>(Value);
      Elements && T.isTriviallyCopyableType(Context))
    return objects(Form::Copy, Target,
                   lower(Elements->getCommonExpr()->getSourceExpr()), T);
  if (const auto *Call = dyn_cast<CallExpr>(Value); Call && !Call->isGLValue())
    return call(*Call, Target);
  if (const auto *Cast = dyn_cast<CastExpr>(Value);
      Cast && !Cast->getSubExpr()->getType().isVolatileQualified() &&
      llvm::is_contained({CK_NoOp, CK_LValueToRValue, CK_ConstructorConversion,
                          CK_UserDefinedConversion},
                         Cast->getCastKind()))
    return initialise(Target, T, Cast->getSubExpr());
  if (const auto *Choice = dyn_cast<ConditionalOperator>(Value);
      Choice && Choice->isPRValue() && Context.getLangOpts().CPlusPlus)
    return make(Form::If, ir::Type::I32,
                {lower(Choice->getCond()),
                 initialise(Target, T, Choice->getTrueExpr()),
                 initialise(Target, T, Choice->getFalseExpr())});
  if (T->isRecordType() &&
      (Value->isGLValue() || isa<ConditionalOperator>(Value)))
    return objects(Form::Copy, Target, lower(Value), T);
  if (!isAggregate(T))
    return unmodelledType(T, {lower(Value)});
  return opaque(Obstacle::UnsupportedCode, "this initialiser is not modelled");
}

Node *Lowering::initialiseList(Node *Target, const InitListExpr &List) {
  const QualType T = List.getType();
  Nodes Parts = {clear(Target, *layoutOf(T))};
  const RecordDecl *Record = T->getAsRecordDecl();
  const auto *Class = dyn_cast_or_null<CXXRecordDecl>(Record);
  if ((!Record && !T->isArrayType()) || (Class && Class->getNumBases()) ||
      (List.hasArrayFiller() &&
       !isa<ImplicitValueInitExpr>(List.getArrayFiller())))
    return opaque(Obstacle::UnsupportedCode,
                  "this initialiser is not modelled");
  if (Record) {
    for (const auto [Field, Value] :
         llvm::zip(Record->fields(), List.inits())) {
      // In a default member initialiser, `this` is the new object.
      llvm::SaveAndRestore<const Node *> Self(
          Current.This, isa<CXXDefaultInitExpr>(Value) ? Target : Current.This);
      Parts.push_back(
          initialise(field(Target, *Field), Field->getType(), Value));
    }
    return sequence(Parts);
  }
  const QualType Element = Context.getAsArrayType(T)->getElementType();
  int64_t Offset = 0;
  std::set<const Expr *> Listed;
  for (const Expr *Value : List.inits()) {
    // A range of designators evaluates its value once.
    if (!Listed.insert(Value).second && Value->HasSideEffects(Context))
      return opaque(Obstacle::UnsupportedCode,
                    "this initialiser is not modelled");
    Parts.push_back(initialise(binary(ir::Op::Add, Target, constant(Offset)),
                               Element, Value));
    Offset += layoutOf(Element)->Size;
  }
  return sequence(Parts);
}

} // namespace stencilc::frontend
