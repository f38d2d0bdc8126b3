#include "kernel/Expr.h"

#include "ir/Text.h"

#include <algorithm>
#include <bit>
#include <tuple>
#include <unordered_set>

namespace stencilc::kernel {

bool Type::isReal() const {
  return Kind != Form::Pointer && Kind != Form::Named && ir::isReal(Element);
}

Type maskOfSize(int Bytes) {
  constexpr std::array BySize = {ir::Type::I8, ir::Type::I16, ir::Type::I32,
                                 ir::Type::I64};
  return {Type::Form::Mask,
          BySize[std::countr_zero(static_cast<unsigned>(Bytes))]};
}

std::string spelling(Type T) {
  switch (T.Kind) {
  case Type::Form::Scalar:
    return ir::spelling(T.Element);
  case Type::Form::Pointer:
    return ir::cat(ir::spelling(T.Element), " *");
  case Type::Form::Extended:
    return "long double";
  case Type::Form::Named:
    return std::string(T.Name);
  default:
    return ir::cat(ir::isReal(T.Element)     ? "vf"
                   : ir::isSigned(T.Element) ? "vi"
                                             : "vu",
                   8 * ir::sizeOf(T.Element));
  }
}

namespace {

struct SameKernelNode {
  static auto key(const Node &N) {
    return std::tie(N.Kind, N.ValueType, N.Operands, N.Operator, N.Number,
                    N.Name, N.Flags, N.Label);
  }
  bool operator()(const Node &A, const Node &B) const {
    return key(A) == key(B);
  }
  size_t operator()(const Node &N) const {
    size_t Hash = std::hash<std::string>()(N.Name) + N.Number;
    Hash = 64 * (64 * Hash + static_cast<size_t>(N.Kind)) +
           static_cast<size_t>(N.Operator);
    for (Expr Operand : N.Operands)
      Hash = Hash * 1000003 + std::hash<Expr>()(Operand);
    return Hash;
  }
};

bool isTruthByForm(const Node &N) {
  if (N.ValueType != Int)
    return false;
  if (N.Kind == Op::Select)
    return N.Operands[1]->IsTruth && N.Operands[2]->IsTruth;
  if (N.Kind == Op::Integer)
    return N.Number == 0 || N.Number == 1;
  return N.is(ir::Op::Not) ||
         (N.Kind == Op::Binary && ir::isComparison(N.Operator));
}

/// A simpler expression for `Left Operator Right` on indices, or null.
Expr foldIndex(ir::Op Operator, Expr Left, Expr Right) {
  const auto A = constantOf(Left), B = constantOf(Right);
  if (A && B)
    if (const auto Value = ir::constantOf(
            ir::binary(Operator, ir::integer(*A), ir::integer(*B))))
      return integer(*Value, ir::isComparison(Operator) ? Int : Long);
  const bool Adds = Operator == ir::Op::Add;
  if (B == 0 && (Adds || Operator == ir::Op::Subtract))
    return Left;
  if (Adds && A == 0 && Left->ValueType == Long)
    return Right;
  if (Operator == ir::Op::Multiply && (A == 1 || B == 1))
    return A == 1 ? Right : Left;
  // Combine the constants of (x + a) + b. Unroll-and-jam shares a load between
  // rows only if its coordinates are the same node in both.
  if (const auto Inner = asShifted(Left); Adds && B && Inner && Inner->Offset)
    if (int64_t Sum = 0; !__builtin_add_overflow(Inner->Offset, *B, &Sum))
      return add(Inner->Variable, Sum);
  return nullptr;
}

} // namespace

Expr intern(Node N) {
  constexpr size_t Huge = 1000000;
  static std::unordered_set<Node, SameKernelNode, SameKernelNode> Nodes;
  N.Size = 1;
  for (Expr Operand : N.Operands) {
    N.Flags |= Operand->Flags & Mutable;
    N.Size = std::min(Huge, N.Size + Operand->Size);
  }
  N.IsTruth = isTruthByForm(N);
  return &*Nodes.insert(std::move(N)).first;
}

Expr integer(int64_t Value, Type T) {
  return intern({.ValueType = T, .Number = Value});
}

Expr real(double Value, Type T) {
  return intern({.Kind = Op::Real,
                 .ValueType = T,
                 .Number = std::bit_cast<int64_t>(Value)});
}

Expr zero(Type T) { return T.isReal() ? real(0, T) : integer(0, T); }

Expr variable(std::string Name, Type T, unsigned Flags) {
  static int64_t Count = 0;
  return intern({.Kind = Op::Variable,
                 .ValueType = T,
                 .Number = Count++,
                 .Name = std::move(Name),
                 .Flags = Flags});
}

Expr symbol(std::string Name, Type T, unsigned Flags) {
  return intern({.Kind = Op::Symbol,
                 .ValueType = T,
                 .Name = std::move(Name),
                 .Flags = Flags});
}

Expr typeName(Type T) { return symbol(spelling(T)); }

Expr string(std::string Text) {
  return intern({.Kind = Op::String,
                 .ValueType = namedType("const char *"),
                 .Name = std::move(Text)});
}

Expr member(Expr Of, std::string Name, Type T, unsigned Flags) {
  return intern({.Kind = Op::Member,
                 .ValueType = T,
                 .Operands = {Of},
                 .Name = std::move(Name),
                 .Flags = Flags});
}

Expr subscript(Expr Array, Expr Index, Type T) {
  return intern({Op::Subscript, T, {Array, Index}});
}

Expr addressOf(Expr Object) {
  return intern({Op::AddressOf, Opaque, {Object}});
}

Expr list(std::vector<Expr> Entries) {
  return intern({Op::List, Opaque, std::move(Entries)});
}

Expr field(std::string Name, Expr Value) {
  return intern({.Kind = Op::Field,
                 .ValueType = Opaque,
                 .Operands = {Value},
                 .Name = std::move(Name)});
}

Expr load(Expr Pointer, Expr Index, unsigned Flags) {
  return intern({.Kind = Op::Load,
                 .ValueType = scalar(Pointer->ValueType.Element),
                 .Operands = {Pointer, Index},
                 .Flags = Flags});
}

Expr convert(Expr Value, Type T) {
  return Value->ValueType == T ? Value : intern({Op::Convert, T, {Value}});
}

Expr unary(ir::Op Operator, Expr Value) {
  return intern({Op::Unary,
                 Operator == ir::Op::Not ? Int : Value->ValueType,
                 {Value},
                 Operator});
}

Expr binary(ir::Op Operator, Expr Left, Expr Right) {
  const Type T = Left->ValueType;
  if (Right->ValueType == Long &&
      (T == Long || T == BytePointer || T.Kind == Type::Form::Pointer))
    if (Expr Folded = foldIndex(Operator, Left, Right))
      return Folded;
  return intern({Op::Binary,
                 ir::isComparison(Operator)    ? Int
                 : Right->ValueType.hasLanes() ? Right->ValueType
                                               : T,
                 {Left, Right},
                 Operator});
}

Expr compare(ir::Op Operator, Expr Left, Expr Right, Type Mask) {
  return intern({Op::Binary, Mask, {Left, Right}, Operator});
}

Expr select(Expr Condition, Expr IfTrue, Expr IfFalse) {
  return intern({Op::Select, IfTrue->ValueType, {Condition, IfTrue, IfFalse}});
}

Expr intrinsic(std::string Name, std::vector<Expr> Arguments, Type T) {
  return intern({.Kind = Op::Intrinsic,
                 .ValueType = T,
                 .Operands = std::move(Arguments),
                 .Name = std::move(Name)});
}

Expr callOf(Expr Function, std::vector<Expr> Arguments) {
  Node Call = *intrinsic(Function->Name, std::move(Arguments));
  Call.Flags |= InModule;
  return intern(std::move(Call));
}

Expr splat(Expr Value, Type::Form Kind) {
  return intern({Op::Splat, {Kind, Value->ValueType.Element}, {Value}});
}

Expr shuffle(std::vector<Expr> Operands) {
  const Type T = Operands[0]->ValueType;
  return intern({Op::Shuffle, T, std::move(Operands)});
}

Expr labeled(Expr E, std::string Label) {
  if (E->Operands.empty() && E->Kind != Op::Element)
    return E;
  Node Copy = *E;
  Copy.Label = std::move(Label);
  return intern(std::move(Copy));
}

Expr lanes() { return symbol("lanes", Long); }

std::optional<int64_t> constantOf(Expr E) {
  return E && E->Kind == Op::Integer ? std::optional(E->Number) : std::nullopt;
}

double realValueOf(Expr E) { return std::bit_cast<double>(E->Number); }

std::optional<Shifted> asShifted(Expr E) {
  if (E->ValueType != Long || !E->Label.empty())
    return std::nullopt;
  if (E->Kind == Op::Variable)
    return Shifted{E};
  if (E->is(ir::Op::Add) && E->Operands[0]->Kind == Op::Variable &&
      constantOf(E->Operands[1]))
    return Shifted{E->Operands[0], E->Operands[1]->Number};
  return std::nullopt;
}

Expr withOperands(Expr E, std::vector<Expr> Operands) {
  if (Operands == E->Operands)
    return E;
  if (E->Kind == Op::Binary && E->ValueType == Long && E->Label.empty())
    return binary(E->Operator, Operands[0], Operands[1]);
  Node Copy = *E;
  Copy.Operands = std::move(Operands);
  return intern(std::move(Copy));
}

std::vector<Expr> nodesOf(const std::vector<Expr> &Roots,
                          const std::function<bool(Expr)> &Skip) {
  std::vector<Expr> Order;
  std::unordered_set<Expr> Seen;
  const std::function<void(Expr)> Visit = [&](Expr E) {
    if (!E || (Skip && Skip(E)) || !Seen.insert(E).second)
      return;
    for (Expr Operand : E->Operands)
      Visit(Operand);
    Order.push_back(E);
  };
  for (Expr Root : Roots)
    Visit(Root);
  return Order;
}

bool contains(Expr Root, Expr Part) {
  return std::ranges::count(nodesOf({Root}), Part) > 0;
}

Expr Rewriter::operator()(Expr E) {
  if (!E)
    return nullptr;
  if (const auto Known = Rebuilt.find(E); Known != Rebuilt.end())
    return Known->second;
  std::vector<Expr> Operands = E->Operands;
  for (Expr &Operand : Operands)
    Operand = (*this)(Operand);
  // Folding may reduce the node to one of its operands, to which `Change` has
  // been applied already.
  Expr Folded = withOperands(E, Operands);
  const bool IsNew =
      Folded->Kind == E->Kind && std::ranges::count(Operands, Folded) == 0;
  return Rebuilt[E] = IsNew ? Change(Folded) : Folded;
}

Rewriter substitution(std::unordered_map<Expr, Expr> Replacements) {
  return Rewriter([Replacements = std::move(Replacements)](Expr E) {
    const auto Replacement = Replacements.find(E);
    return Replacement == Replacements.end() ? E : Replacement->second;
  });
}

} // namespace stencilc::kernel
