// Complex numbers are lowered as objects with two real members, and their
// operators as C's Annex G has them:
//
//   z = 2 * w;   =>   z.re = 2 * w.re; z.im = 2 * w.im;
//
// Products, quotients and the functions of <complex.h> become a call for each
// part, of a function in <stencilc/complex_parts.h>.
#include "frontend/ast/Lowering.h"

#include "llvm/Support/SaveAndRestore.h"

using namespace clang;

namespace stencilc::frontend {

static QualType partTypeOf(QualType T) {
  const auto *Complex = T->getAs<ComplexType>();
  return Complex ? Complex->getElementType() : T;
}

bool isComplex(QualType T) {
  const QualType Part = partTypeOf(T);
  return T->isAnyComplexType() && !T.hasAddressSpace() &&
         (Part->isSpecificBuiltinType(BuiltinType::Float) ||
          Part->isSpecificBuiltinType(BuiltinType::Double));
}

/// Evaluates the value now, and returns a node that reads it later.
Node *Lowering::kept(Node *Value, QualType T, Nodes &Before) {
  const Variable *Holder = temporary(T);
  Before.push_back(declare(Holder, {Value}));
  return valueOf(Holder);
}

Lowering::Complex Lowering::complexAt(Node *Address, QualType T,
                                      Nodes &Before) {
  const QualType Part = partTypeOf(T);
  const auto Type = scalarType(Part);
  if (!Type || T.isVolatileQualified())
    return {kept(unmodelledType(T), Context.DoubleTy, Before)};
  Address = kept(Address, Context.VoidPtrTy, Before);
  const auto At = [&](int Offset) {
    return kept(make(Form::Load, *Type,
                     {binary(ir::Op::Add, Address, constant(Offset))}),
                Part, Before);
  };
  return {At(0), At(ir::sizeOf(*Type))};
}

Lowering::Complex Lowering::converted(Complex Value, QualType To) {
  const QualType Part = partTypeOf(To);
  return {convert(Value.Re, Part),
          Value.Im ? convert(Value.Im, Part) : nullptr};
}

/// `Target` must be an address without side effects.
Node *Lowering::storeComplex(Node *Target, QualType T, Complex Value,
                             Nodes Before) {
  const auto Type = scalarType(partTypeOf(T));
  if (!Type || T.isVolatileQualified())
    return unmodelledType(T);
  Before.push_back(make(Form::Assign, *Type, {Target, Value.Re}));
  Before.push_back(
      make(Form::Assign, *Type,
           {binary(ir::Op::Add, Target, constant(ir::sizeOf(*Type))),
            Value.Im ? Value.Im : constant(0, *Type)}));
  Before.push_back(Target);
  return sequence(std::move(Before));
}

/// Runs two lists of nodes whose order is left to the compiler, as that of an
/// operator's operands is.
Node *Lowering::unordered(Nodes First, Nodes Second) {
  First.push_back(constant(0));
  Second.push_back(constant(0));
  return binary(ir::Op::Add, sequence(std::move(First)),
                sequence(std::move(Second)));
}

Lowering::Complex Lowering::partsOfCall(const std::string &Name, QualType T,
                                        const std::vector<Complex> &Arguments,
                                        Nodes &Before) {
  const QualType Part = partTypeOf(T);
  const ir::Type Type = *scalarType(Part);
  Nodes Parts;
  for (const auto &[Re, Im] : Arguments)
    Parts.insert(Parts.end(), {Re, Im ? Im : constant(0, Type)});
  const auto Call = [&](const char *Which) {
    Node *Math = make(Form::Math, Type, Parts);
    Math->Name = Which + Name + (Type == ir::Type::F32 ? "f" : "");
    return kept(Math, Part, Before);
  };
  return {Call("stencilc_real_"), Call("stencilc_imag_")};
}

Node *Lowering::negated(Node *Value) {
  Node *Negative = make(Form::Unary, Value->Type, {Value});
  Negative->Operator = ir::Op::Negate;
  return Negative;
}

/// A real operand has no imaginary part, not one of zero.
Lowering::Complex Lowering::complexArithmetic(BinaryOperatorKind Kind,
                                              QualType T, Complex A, Complex B,
                                              Nodes &Before) {
  if (!isComplex(T))
    return {kept(unmodelledType(T), Context.DoubleTy, Before)};
  const QualType Part = partTypeOf(T);
  A = converted(A, T);
  B = converted(B, T);
  const auto Apply = [&](Node *Left, Node *Right) {
    return kept(arithmetic(Kind, Left, Part, Right, Part), Part, Before);
  };
  if (Kind == BO_Add || Kind == BO_Sub)
    return {Apply(A.Re, B.Re), A.Im && B.Im     ? Apply(A.Im, B.Im)
                               : !B.Im          ? A.Im
                               : Kind == BO_Sub ? negated(B.Im)
                                                : B.Im};
  if (!B.Im)
    return {Apply(A.Re, B.Re), A.Im ? Apply(A.Im, B.Re) : nullptr};
  if (Kind == BO_Mul && !A.Im)
    return {Apply(A.Re, B.Re), Apply(A.Re, B.Im)};
  return partsOfCall(Kind == BO_Mul ? "cmul" : "cdiv", T, {A, B}, Before);
}

std::pair<Lowering::Complex, Lowering::Complex>
Lowering::complexOperands(const Expr *Left, const Expr *Right, Nodes &Before) {
  Nodes OfLeft, OfRight;
  const Complex A = partsOf(Left, OfLeft), B = partsOf(Right, OfRight);
  Before.push_back(unordered(OfLeft, OfRight));
  return {A, B};
}

/// An assignment to a complex object. It yields `Target`.
Node *Lowering::complexAssignment(const BinaryOperator &E, Node *Target) {
  const QualType T = E.getLHS()->getType();
  const auto *Compound = dyn_cast<CompoundAssignOperator>(&E);
  Nodes OfLeft, OfRight;
  Target = kept(Target, Context.VoidPtrTy, OfLeft);
  const Complex Old = Compound ? complexAt(Target, T, OfLeft) : Complex();
  Complex Value = partsOf(E.getRHS(), OfRight);
  Nodes Before = {unordered(OfLeft, OfRight)};
  if (Compound)
    Value =
        converted(complexArithmetic(
                      BinaryOperator::getOpForCompoundAssignment(E.getOpcode()),
                      Compound->getComputationResultType(), Old, Value, Before),
                  T);
  return storeComplex(Target, T, Value, Before);
}

Lowering::Complex Lowering::complexCast(const CastExpr &E, Nodes &Before) {
  switch (E.getCastKind()) {
  case CK_LValueToRValue:
  case CK_NoOp:
  case CK_UserDefinedConversion:
    return partsOf(E.getSubExpr(), Before);
  case CK_FloatingComplexCast:
  case CK_FloatingRealToComplex:
  case CK_IntegralComplexToFloatingComplex: {
    Complex Value = partsOf(E.getSubExpr(), Before);
    Value.Im = Value.Im ? Value.Im : constant(0);
    return converted(Value, E.getType());
  }
  default:
    return {kept(toBase(E), Context.DoubleTy, Before)};
  }
}

/// The operators that give a complex value. None if `E` is something else.
std::optional<Lowering::Complex> Lowering::complexOperator(const Expr &E,
                                                           Nodes &Before) {
  if (const auto *Unary = dyn_cast<UnaryOperator>(&E);
      Unary &&
      llvm::is_contained({UO_Plus, UO_Minus, UO_Not}, Unary->getOpcode())) {
    const Complex Value = partsOf(Unary->getSubExpr(), Before);
    return Complex{Unary->getOpcode() == UO_Minus ? negated(Value.Re)
                                                  : Value.Re,
                   Unary->getOpcode() != UO_Plus && Value.Im ? negated(Value.Im)
                                                             : Value.Im};
  }
  if (const auto *Choice = dyn_cast<ConditionalOperator>(&E)) {
    Node *Object = addressOf(temporary(E.getType()));
    Before.insert(
        Before.end(),
        {declare(Object->Var),
         make(Form::If, Pointer,
              {lower(Choice->getCond()),
               initialise(Object, E.getType(), Choice->getTrueExpr()),
               initialise(Object, E.getType(), Choice->getFalseExpr())})});
    return complexAt(Object, E.getType(), Before);
  }
  const auto *Binary = dyn_cast<BinaryOperator>(&E);
  if (!Binary)
    return std::nullopt;
  if (Binary->isAssignmentOp())
    return complexAt(assignment(*Binary, lower(Binary->getLHS())), E.getType(),
                     Before);
  if (Binary->isCommaOp()) {
    Before.push_back(effects(Binary->getLHS()));
    return partsOf(Binary->getRHS(), Before);
  }
  const auto [A, B] =
      complexOperands(Binary->getLHS(), Binary->getRHS(), Before);
  return complexArithmetic(Binary->getOpcode(), E.getType(), A, B, Before);
}

/// The parts of a real or complex value, as nodes without side effects that are
/// valid once `Before` has run.
Lowering::Complex Lowering::partsOf(const Expr *E, Nodes &Before) {
  E = unwrapped(E);
  const QualType T = E->getType();
  if (const auto *Literal = dyn_cast<ImaginaryLiteral>(E)) {
    Node *Size = lower(Literal->getSubExpr());
    return {constant(0, Size->Type), Size};
  }
  // `lower` also gives the reason for what is too deep or of another type.
  if (!isComplex(T) || Depth >= MaxExpressionDepth)
    return {kept(lower(E), scalarType(T) ? T : Context.DoubleTy, Before)};
  if (E->isGLValue())
    return complexAt(lower(E), T, Before);
  llvm::SaveAndRestore Nesting(Depth, Depth + 1);
  llvm::SaveAndRestore Location(Where, locate(Preprocessed, E->getExprLoc()));
  llvm::SaveAndRestore Modes(Floating,
                             E->getFPFeaturesInEffect(Context.getLangOpts()));
  if (const auto *Cast = dyn_cast<CastExpr>(E))
    return complexCast(*Cast, Before);
  if (const auto Value = complexOperator(*E, Before))
    return *Value;
  if (const auto *List = dyn_cast<InitListExpr>(E);
      List && List->getNumInits() == 2)
    return {partsOf(List->getInit(0), Before).Re,
            partsOf(List->getInit(1), Before).Re};
  if (isa<CallExpr, ImplicitValueInitExpr>(E))
    return complexAt(materialise(*E), T, Before);
  if (const auto *Member = dyn_cast<MemberExpr>(E))
    return complexAt(place(*Member), T, Before);
  return {kept(opaque(Obstacle::UnsupportedCode,
                      "this kind of complex expression is not modelled"),
               Context.DoubleTy, Before)};
}

Node *Lowering::initialiseComplex(Node *Target, QualType T, const Expr *Value) {
  Nodes Before;
  const Complex Parts = partsOf(Value, Before);
  return storeComplex(Target, T.getUnqualifiedType(), Parts, Before);
}

/// An expression that takes a real or a truth value from complex ones; null if
/// `E` is none.
Node *Lowering::fromComplex(const Expr &E) {
  Nodes Before;
  const auto Yield = [&](Node *Value) {
    Before.push_back(convert(Value, E.getType()));
    return sequence(Before);
  };
  const auto ImOf = [&](const Complex &Value) {
    return Value.Im ? Value.Im : constant(0, Value.Re->Type);
  };
  if (const auto *Cast = dyn_cast<CastExpr>(&E);
      Cast && Cast->getCastKind() == CK_FloatingComplexToReal)
    return Yield(partsOf(Cast->getSubExpr(), Before).Re);
  if (const auto *Unary = dyn_cast<UnaryOperator>(&E);
      Unary &&
      (Unary->getOpcode() == UO_Real || Unary->getOpcode() == UO_Imag)) {
    const Complex Value = partsOf(Unary->getSubExpr(), Before);
    return Yield(Unary->getOpcode() == UO_Real ? Value.Re : ImOf(Value));
  }
  const auto *Binary = dyn_cast<BinaryOperator>(&E);
  if (!Binary || !Binary->isEqualityOp() ||
      (!isComplex(Binary->getLHS()->getType()) &&
       !isComplex(Binary->getRHS()->getType())))
    return nullptr;
  const auto [A, B] =
      complexOperands(Binary->getLHS(), Binary->getRHS(), Before);
  const bool Equals = Binary->getOpcode() == BO_EQ;
  const ir::Op Compare = Equals ? ir::Op::Equal : ir::Op::NotEqual;
  return Yield(binary(Equals ? ir::Op::BitAnd : ir::Op::BitOr,
                      binary(Compare, A.Re, B.Re),
                      binary(Compare, ImOf(A), ImOf(B))));
}

/// The address of `__real__ z` or `__imag__ z`.
Node *Lowering::placeOfPart(const UnaryOperator &E) {
  if (!isComplex(E.getSubExpr()->getType()))
    return unmodelledType(E.getSubExpr()->getType());
  return binary(ir::Op::Add, lower(E.getSubExpr()),
                E.getOpcode() == UO_Real ? constant(0) : sizeOf(E.getType()));
}

/// A function of <complex.h>; null for any other. A complex result goes to
/// `Result`.
Node *Lowering::complexCall(const CallExpr &E, const FunctionDecl &F,
                            Node *Result) {
  constexpr const char *Names =
      "cabs cacos cacosh carg casin casinh catan catanh ccos ccosh cexp cimag "
      "clog complex conj cpow cproj creal csin csinh csqrt ctan ctanh";
  StringRef Name = F.getName();
  Name.consume_front("__builtin_");
  const bool IsFloat = Name.consume_back("f");
  if (!isOneOf(Name, Names) || isComplex(E.getType()) != (Result != nullptr) ||
      E.getNumArgs() != (isOneOf(Name, "complex cpow") ? 2 : 1))
    return nullptr;
  Nodes Before;
  std::vector<Complex> Of;
  if (E.getNumArgs() == 1) {
    Of = {partsOf(E.getArg(0), Before)};
  } else {
    const auto [A, B] = complexOperands(E.getArg(0), E.getArg(1), Before);
    Of = {A, B};
  }
  Node *Re = Of[0].Re, *Im = Of[0].Im ? Of[0].Im : constant(0, Re->Type);
  if (Result) {
    const Complex Value =
        Name == "complex" ? Complex{Re, Of[1].Re}
        : Name == "conj"  ? Complex{Re, negated(Im)}
                          : partsOfCall(Name.str(), E.getType(), Of, Before);
    return storeComplex(Result, E.getType(), Value, Before);
  }
  Node *Value = Name == "creal" ? Re : Im;
  // The C library defines these two so.
  if (isOneOf(Name, "cabs carg")) {
    Value = make(Form::Math, Re->Type,
                 Name == "cabs" ? Nodes{Re, Im} : Nodes{Im, Re});
    Value->Name =
        std::string(Name == "cabs" ? "hypot" : "atan2") + (IsFloat ? "f" : "");
  }
  Before.push_back(Value);
  return sequence(Before);
}

/// The value or the address that a call passes.
Node *Lowering::argument(const Expr *E) {
  return E->isPRValue() && isComplex(E->getType()) ? materialise(*E) : lower(E);
}

} // namespace stencilc::frontend
