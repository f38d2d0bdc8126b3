#include "ir/Expr.h"

#include <algorithm>
#include <bit>
#include <set>
#include <tuple>
#include <unordered_map>
#include <unordered_set>

namespace stencilc::ir {

bool isReal(Type T) { return T == Type::F32 || T == Type::F64; }
bool isInteger(Type T) { return !isReal(T) && T != Type::Pointer; }

bool isSigned(Type T) {
  return T == Type::I8 || T == Type::I16 || T == Type::I32 || T == Type::I64;
}

int sizeOf(Type T) {
  static constexpr int Sizes[] = {1, 1, 2, 2, 4, 4, 8, 8, 4, 8, 8};
  return Sizes[static_cast<int>(T)];
}

const char *spelling(Type T) {
  static constexpr const char *Names[] = {
      "signed char", "unsigned char", "short",     "unsigned short",
      "int",         "unsigned",      "long long", "unsigned long long",
      "float",       "double",        "char *"};
  return Names[static_cast<int>(T)];
}

const char *spelling(Op Kind) {
  static constexpr const char *Tokens[] = {
      "-", "!", "~", "+", "-",  "*", "/",  "%",  "<<", ">>",
      "&", "|", "^", "<", "<=", ">", ">=", "==", "!="};
  static constexpr const char *Names[] = {
      "after",   "local",    "iterate",         "final",
      "exactly", "assuming", "reduction_result"};
  if (Kind >= Op::After)
    return Names[static_cast<int>(Kind) - static_cast<int>(Op::After)];
  return Tokens[static_cast<int>(Kind) - static_cast<int>(Op::Negate)];
}

bool isComparison(Op Kind) { return Kind >= Op::Less && Kind <= Op::NotEqual; }

std::optional<int64_t> constantOf(Expr E) {
  if (E && E->Kind == Op::Integer)
    return E->Number;
  return std::nullopt;
}

namespace {

struct SameNode {
  static auto key(const Node &N) {
    return std::tie(N.Kind, N.ValueType, N.Operands, N.Number, N.Callee,
                    N.Element);
  }
  bool operator()(const Node &A, const Node &B) const {
    return key(A) == key(B);
  }
  size_t operator()(const Node &N) const {
    size_t Hash = static_cast<size_t>(N.Kind) + 64 * N.Number;
    for (Expr Operand : N.Operands)
      Hash = Hash * 1000003 + Operand->Id;
    for (const Index &At : N.Element.At)
      Hash = Hash * 1000003 + At.Offset;
    return Hash * 31 + N.Element.Buffer;
  }
};

Expr intern(Node N) {
  static std::unordered_set<Node, SameNode, SameNode> Nodes;
  for (Expr Operand : N.Operands)
    N.Variation |= Operand->Variation;
  N.Truth = N.Kind == Op::Select
                ? N.Operands[1]->Truth && N.Operands[2]->Truth
                : isComparison(N.Kind) || N.Kind == Op::Not ||
                      (N.Kind == Op::Integer && N.ValueType == Type::I32 &&
                       (N.Number == 0 || N.Number == 1));
  N.Id = Nodes.size();
  return &*Nodes.insert(std::move(N)).first;
}

Expr leaf(Op Kind, Type T, int64_t Number, unsigned Variation) {
  return intern(
      {.Kind = Kind, .ValueType = T, .Number = Number, .Variation = Variation});
}

template <typename Int>
std::optional<int64_t> foldIntegers(Op Kind, Int A, Int B) {
  const auto Bits = static_cast<uint64_t>(A), Other = static_cast<uint64_t>(B);
  // A divisor of -1 overflows for the least dividend.
  const bool Divisible = B != 0 && Other != UINT64_MAX;
  switch (Kind) {
  case Op::Add:
    return Bits + Other;
  case Op::Subtract:
    return Bits - Other;
  case Op::Multiply:
    return Bits * Other;
  case Op::Divide:
    return Divisible ? std::optional<int64_t>(A / B) : std::nullopt;
  case Op::Remainder:
    return Divisible ? std::optional<int64_t>(A % B) : std::nullopt;
  case Op::ShiftLeft:
    return Other < 64 ? std::optional<int64_t>(Bits << Other) : std::nullopt;
  case Op::ShiftRight:
    return Other < 64 ? std::optional<int64_t>(A >> Other) : std::nullopt;
  case Op::BitAnd:
    return A & B;
  case Op::BitOr:
    return A | B;
  case Op::BitXor:
    return A ^ B;
  case Op::Less:
    return A < B;
  case Op::LessEqual:
    return A <= B;
  case Op::Greater:
    return A > B;
  case Op::GreaterEqual:
    return A >= B;
  case Op::Equal:
    return A == B;
  case Op::NotEqual:
    return A != B;
  default:
    return std::nullopt;
  }
}

MathFunction mathFunctionNamed(const std::string &Name) {
  using enum MathFunction;
  static const std::unordered_map<std::string, MathFunction> Functions = {
      {"abs", Abs},         {"labs", Abs},     {"llabs", Abs},
      {"fabs", Abs},        {"fabsf", Abs},    {"fmax", Maximum},
      {"fmaxf", Maximum},   {"fmin", Minimum}, {"fminf", Minimum},
      {"pow", Power},       {"powf", Power},   {"sqrt", SquareRoot},
      {"sqrtf", SquareRoot}};
  if (Name.starts_with("stencilc_real_") || Name.starts_with("stencilc_imag_"))
    return Name.find("_cmul") != Name.npos   ? ComplexProduct
           : Name.find("_cdiv") != Name.npos ? ComplexQuotient
                                             : ComplexFunction;
  const auto Entry = Functions.find(Name);
  return Entry == Functions.end() ? Other : Entry->second;
}

/// `Value != 0`, as an I32 of 0 or 1.
Expr truthOf(Expr Value) {
  if (isTruthValue(Value))
    return Value;
  return unary(Op::Not, unary(Op::Not, Value));
}

} // namespace

Expr integer(int64_t Value, Type T) {
  const int Unused = 64 - 8 * sizeOf(T);
  const uint64_t High = static_cast<uint64_t>(Value) << Unused;
  return leaf(Op::Integer, T,
              isSigned(T) ? static_cast<int64_t>(High) >> Unused
                          : static_cast<int64_t>(High >> Unused),
              0);
}

Expr real(double Value, Type T) {
  if (T == Type::F32)
    Value = static_cast<float>(Value);
  // The bits tell -0 from 0, and make a NaN equal to itself.
  return intern({.Kind = Op::Real,
                 .ValueType = T,
                 .Number = std::bit_cast<int64_t>(Value),
                 .RealValue = Value});
}

Expr parameter(int Number, Type T) { return leaf(Op::Parameter, T, Number, 0); }

Expr counter(int Axis) {
  return leaf(Op::Counter, Type::I64, Axis, WithAxis0 << Axis);
}

Expr step() { return leaf(Op::Step, Type::I64, 0, WithStep); }
Expr item() { return leaf(Op::Item, Type::I64, 0, WithItem); }

Expr carried(int Number, Type T) {
  return leaf(Op::Carried, T, Number, WithCarried);
}

Expr reduced(int Number, Type T) {
  return leaf(Op::Reduced, T, Number, WithReduced);
}

Expr local(int Number, Type T) {
  return leaf(Op::Local, T, Number, WithAnyAxis | WithStep);
}

Expr load(const Access &Element, Type T) {
  return intern({.Kind = Op::Load,
                 .ValueType = T,
                 .Element = Element,
                 .Variation = WithMemory});
}

Expr lookup(int Buffer, Expr ByteOffset, Type T) {
  return intern({.Kind = Op::Lookup,
                 .ValueType = T,
                 .Operands = {ByteOffset},
                 .Number = Buffer,
                 .Variation = WithMemory});
}

Expr convert(Expr Value, Type T) {
  if (Value->ValueType == T)
    return Value;
  if (Value->Kind == Op::Integer && isInteger(T))
    return integer(Value->Number, T);
  // Up to 2^53 the way through `double` is exact, so `float` rounds once.
  constexpr int64_t Exact = int64_t(1) << 53;
  if (Value->Kind == Op::Integer && isReal(T) && Value->Number <= Exact &&
      Value->Number >= (isSigned(Value->ValueType) ? -Exact : 0))
    return real(static_cast<double>(Value->Number), T);
  if (Value->Kind == Op::Real && isReal(T))
    return real(Value->RealValue, T);
  return intern({.Kind = Op::Convert, .ValueType = T, .Operands = {Value}});
}

Expr unary(Op Kind, Expr Value) {
  const Type T = Kind == Op::Not ? Type::I32 : Value->ValueType;
  if (Value->Kind == Op::Integer) {
    const auto Bits = static_cast<uint64_t>(Value->Number);
    if (Kind == Op::Not)
      return integer(Bits == 0, T);
    return integer(Kind == Op::Negate ? 0 - Bits : ~Bits, T);
  }
  if (Value->Kind == Op::Real && Kind == Op::Negate)
    return real(-Value->RealValue, T);
  return intern({.Kind = Kind, .ValueType = T, .Operands = {Value}});
}

Expr binary(Op Kind, Expr Left, Expr Right) {
  const Type T = isComparison(Kind) ? Type::I32 : Left->ValueType;
  const auto A = constantOf(Left), B = constantOf(Right);
  if (A && B)
    if (auto Value = isSigned(Left->ValueType)
                         ? foldIntegers<int64_t>(Kind, *A, *B)
                         : foldIntegers<uint64_t>(Kind, *A, *B))
      return integer(*Value, T);
  if (((Kind == Op::Add || Kind == Op::Subtract) && B == 0) ||
      ((Kind == Op::Multiply || Kind == Op::Divide) && B == 1) ||
      (Kind == Op::Multiply && A == 0))
    return Left;
  if ((Kind == Op::Add && A == 0 && Right->ValueType == T) ||
      (Kind == Op::Multiply && (A == 1 || B == 0)))
    return Right;
  return intern({.Kind = Kind, .ValueType = T, .Operands = {Left, Right}});
}

Expr select(Expr Condition, Expr IfTrue, Expr IfFalse) {
  if (auto Known = constantOf(Condition))
    return *Known ? IfTrue : IfFalse;
  if (IfTrue == IfFalse)
    return IfTrue;
  return intern({.Kind = Op::Select,
                 .ValueType = IfTrue->ValueType,
                 .Operands = {Condition, IfTrue, IfFalse}});
}

Expr call(std::string Callee, std::vector<Expr> Arguments, Type T) {
  const MathFunction Function = mathFunctionNamed(Callee);
  return intern({.Kind = Op::Call,
                 .ValueType = T,
                 .Operands = std::move(Arguments),
                 .Callee = std::move(Callee),
                 .Function = Function});
}

Expr operation(Op Kind, std::vector<Expr> Operands, Type T) {
  return intern(
      {.Kind = Kind, .ValueType = T, .Operands = std::move(Operands)});
}

Expr indirect(Expr Address) {
  return intern({.Kind = Op::Indirect,
                 .ValueType = Type::Pointer,
                 .Operands = {Address}});
}

Expr both(Expr Left, Expr Right) {
  return select(Left, truthOf(Right), integer(0, Type::I32));
}

Expr either(Expr Left, Expr Right) {
  return select(Left, integer(1, Type::I32), truthOf(Right));
}

Expr withOperands(Expr E, std::vector<Expr> Operands) {
  if (Operands == E->Operands)
    return E;
  switch (E->Kind) {
  case Op::Lookup:
    return lookup(E->Number, Operands[0], E->ValueType);
  case Op::Indirect:
    return indirect(Operands[0]);
  case Op::Convert:
    return convert(Operands[0], E->ValueType);
  case Op::Select:
    return select(Operands[0], Operands[1], Operands[2]);
  case Op::Call:
    return call(E->Callee, std::move(Operands), E->ValueType);
  case Op::After:
  case Op::Iterate:
  case Op::Final:
  case Op::Exactly:
  case Op::Assuming:
  case Op::ReductionResult:
    return operation(E->Kind, std::move(Operands), E->ValueType);
  default:
    return Operands.size() == 1 ? unary(E->Kind, Operands[0])
                                : binary(E->Kind, Operands[0], Operands[1]);
  }
}

std::vector<Expr> nodesOf(const std::vector<Expr> &Roots) {
  std::set<Expr, ById> Seen;
  std::vector<Expr> Pending = Roots;
  while (!Pending.empty()) {
    Expr E = Pending.back();
    Pending.pop_back();
    if (E && Seen.insert(E).second)
      Pending.insert(Pending.end(), E->Operands.begin(), E->Operands.end());
  }
  return {Seen.begin(), Seen.end()};
}

Expr rewrite(Expr E, const std::function<Expr(Expr)> &Change) {
  std::unordered_map<Expr, Expr> Rebuilt;
  for (Expr Old : nodesOf({E})) {
    std::vector<Expr> Operands = Old->Operands;
    for (Expr &Operand : Operands)
      Operand = Rebuilt[Operand];
    Rebuilt[Old] = Change(withOperands(Old, std::move(Operands)));
  }
  return Rebuilt[E];
}

} // namespace stencilc::ir
