// Operators: the order of their operands, and real arithmetic on constants.
#include "frontend/eval/Evaluator.h"

#include "frontend/eval/Names.h"

#include "llvm/ADT/APFloat.h"

#include <algorithm>
#include <span>

namespace stencilc::frontend {

/// Evaluates each child of `N`. Compilers differ in the order, so no child may
/// store to what another uses.
void Evaluator::inAnyOrder(const Node &N,
                           const std::function<void(size_t)> &Evaluate) {
  if (Nesting.Operators++ == 0) {
    Loads.clear();
    Stores.clear();
  }
  const int Outside = Nesting.Declared.size();
  const size_t FirstLoad = Loads.size(), FirstStore = Stores.size();
  for (size_t Child = 0; Child < N.Children.size(); ++Child) {
    const size_t OwnLoads = Loads.size(), OwnStores = Stores.size();
    Evaluate(Child);
    Stores.erase(std::remove_if(Stores.begin() + OwnStores, Stores.end(),
                                [&](const Stored &Each) {
                                  return Each.Declaration >= Outside;
                                }),
                 Stores.end());
    // Each store is compared with the accesses of the other children so far.
    for (size_t Number = FirstStore; Child > 0 && Number < Stores.size();
         ++Number) {
      const Place Target = Stores[Number].Target;
      const bool IsOwn = Number >= OwnStores;
      const auto Used =
          IsOwn ? std::span(Loads).subspan(FirstLoad, OwnLoads - FirstLoad)
                : std::span(Loads).subspan(OwnLoads);
      if (std::ranges::count(Used, Target) ||
          (IsOwn && std::ranges::count(Stores.begin() + FirstStore,
                                       Stores.begin() + OwnStores, Target,
                                       &Stored::Target)))
        refuse(
            Obstacle::EvaluationOrder, where(N),
            "the compiler decides whether this uses '" +
                (Target.Symbol ? nameOf(Symbols, Target.Symbol) : "an array") +
                "' before or after it changes");
    }
  }
  --Nesting.Operators;
}

std::vector<Expr> Evaluator::operands(const Node &N) {
  std::vector<Expr> Values;
  Values.reserve(N.Children.size());
  inAnyOrder(N,
             [&](size_t Child) { Values.push_back(run(*N.Children[Child])); });
  return Values;
}

Expr Evaluator::assign(const Node &N) {
  Expr Target = nullptr, Old = nullptr, Value = nullptr;
  if (N.ValueFirst) {
    Value = run(*N.Children[1]);
    Target = run(*N.Children[0]);
  } else {
    inAnyOrder(N, [&](size_t Child) {
      if (Child == 0) {
        Target = Nesting.Targets.emplace_back(run(*N.Children[0]));
        return;
      }
      Old = N.YieldsOldValue ? load(Target, N.Type, N) : nullptr;
      Value = run(*N.Children[1]);
      Nesting.Targets.pop_back();
    });
  }
  Value = ir::convert(Value, asArithmetic(N.Type));
  store(Target, Value, N.Type, N);
  return N.YieldsOldValue ? Old : Value;
}

static llvm::APFloat asFloat(Expr Constant) {
  return Constant->ValueType == Type::F32
             ? llvm::APFloat(static_cast<float>(Constant->RealValue))
             : llvm::APFloat(Constant->RealValue);
}

static void requireRoundingFlag(const Node &N, const ir::Location &Where) {
  if (N.Rounds == Node::Rounding::ByPragma)
    refuse(Obstacle::RoundingPragma, Where,
           "a pragma lets the rounding of this constant change; "
           "-frounding-math would let the kernels follow it");
}

static bool isProduct(Expr E) {
  return E->Kind == Op::Negate ? isProduct(E->Operands[0])
                               : E->Kind == Op::Multiply;
}

static bool isWrittenProduct(const Node &N) {
  return N.Kind == Node::Form::Unary
             ? isWrittenProduct(*N.Children[0])
             : N.Kind == Node::Form::Binary && N.Operator == Op::Multiply;
}

/// Whether they are one value, but for changes of signedness.
static bool isSameInteger(Expr A, Expr B) {
  for (Expr *Each : {&A, &B})
    while ((*Each)->Kind == Op::Convert &&
           isInteger((*Each)->Operands[0]->ValueType) &&
           sizeOf((*Each)->Operands[0]->ValueType) ==
               sizeOf((*Each)->ValueType))
      *Each = (*Each)->Operands[0];
  return A == B;
}

Expr Evaluator::binary(const Node &N) {
  std::vector<Expr> Operands = operands(N);
  if (!Current.Live)
    return nullptr;
  // The type of code that is not modelled is not known.
  for (const int Side : {0, 1})
    if (const Type Other = Operands[1 - Side]->ValueType;
        Waived && Operands[Side]->ValueType != Other &&
        Waived->hasStandIn(Operands[Side]))
      Operands[Side] = ir::convert(Operands[Side], Other);
  // Pointers at constant offsets from one root compare as their offsets do, as
  // with the two ends of an initialiser list.
  if (ir::isComparison(N.Operator) && N.Children[0]->Type == Type::Pointer)
    if (const auto A = Symbols.rooted(Operands[0]),
        B = Symbols.rooted(Operands[1]);
        A.Root && A.Root == B.Root && A.Offset && B.Offset)
      return ir::binary(N.Operator, ir::integer(*A.Offset),
                        ir::integer(*B.Offset));
  // These show that a vector in a work array has the size that it was given.
  if (N.Operator == Op::Subtract && Symbols.workArrayOf(Operands[1]) &&
      Operands[0]->Kind == Op::Add && Operands[0]->Operands[0] == Operands[1])
    return Operands[0]->Operands[1];
  if (N.Operator == Op::NotEqual && isInteger(Operands[0]->ValueType) &&
      !(Symbols.depends(Operands[0]) & (OnUnknown | OnRead)) &&
      isSameInteger(Operands[0], Operands[1]))
    return zero(N.Type);
  if (!isReal(N.Type))
    return ir::binary(N.Operator, Operands[0], Operands[1]);
  for (const int Side : {0, 1})
    if ((N.Operator == Op::Add || N.Operator == Op::Subtract) &&
        isProduct(Operands[Side]) && N.Contracts != Node::Contraction::Any)
      Result.MayFuse &= N.Contracts == Node::Contraction::Operands &&
                        isWrittenProduct(*N.Children[Side]);
  if (Operands[0]->Kind != Op::Real || Operands[1]->Kind != Op::Real)
    return ir::binary(N.Operator, Operands[0], Operands[1]);
  // An operation that raises a floating-point exception, or whose result
  // depends on the rounding mode, is left for run time.
  constexpr auto Nearest = llvm::RoundingMode::NearestTiesToEven;
  llvm::APFloat Value = asFloat(Operands[0]);
  const llvm::APFloat Other = asFloat(Operands[1]);
  const auto Status =
      N.Operator == Op::Add        ? Value.add(Other, Nearest)
      : N.Operator == Op::Subtract ? Value.subtract(Other, Nearest)
      : N.Operator == Op::Multiply ? Value.multiply(Other, Nearest)
                                   : Value.divide(Other, Nearest);
  if (Status == llvm::APFloat::opOK || (Status == llvm::APFloat::opInexact &&
                                        N.Rounds == Node::Rounding::ToNearest))
    return ir::real(Value.convertToDouble(), N.Type);
  requireRoundingFlag(N, where(N));
  return ir::binary(N.Operator, Operands[0], Operands[1]);
}

Expr Evaluator::convert(const Node &N) {
  Expr Value = run(*N.Children[0]);
  Expr Converted = ir::convert(Value, asArithmetic(N.Type));
  Expr Wide =
      Converted->Kind == Op::Real ? ir::convert(Value, Type::F64) : nullptr;
  if (N.Rounds == Node::Rounding::ToNearest || !Wide ||
      ir::convert(Converted, Type::F64) == Wide)
    return Converted;
  // Multiplying by 1 keeps `ir::convert` from rounding the constant at compile
  // time.
  requireRoundingFlag(N, where(N));
  return ir::convert(ir::binary(Op::Multiply, Wide, ir::real(1)), N.Type);
}

} // namespace stencilc::frontend
