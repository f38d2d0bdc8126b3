#include "analysis/Weights.h"

#include <algorithm>
#include <cmath>
#include <map>

namespace stencilc::analysis {

using namespace ir;

namespace {

/// A number times powers of expressions, which are kept by their ids.
struct Term {
  long double Factor = 1;
  std::map<unsigned, int> Powers;
};

using Sum = std::map<std::map<unsigned, int>, long double>;

std::optional<double> numberOf(Expr E) {
  if (E->Kind == Op::Real)
    return E->RealValue;
  if (E->Kind == Op::Convert && E->ValueType == Type::F64)
    if (const auto Whole = constantOf(E->Operands[0]))
      return static_cast<double>(*Whole);
  return std::nullopt;
}

bool isPowerOfTwo(Expr E) {
  int Exponent = 0;
  return std::fabs(std::frexp(numberOf(E).value_or(0), &Exponent)) == 0.5;
}

/// Moves a product's powers of two into `Factor`. Scaling by one is exact, so
/// this does not change how the rest rounds.
Expr withoutTwos(Expr E, long double &Factor) {
  const std::vector<Expr> &Of = E->Operands;
  if (!isReal(E->ValueType))
    return E;
  if (E->Kind == Op::Negate) {
    Factor = -Factor;
    return withoutTwos(Of[0], Factor);
  }
  if (E->Kind != Op::Multiply && E->Kind != Op::Divide)
    return E;
  for (int Side = 0; Side < 2 && E->Kind == Op::Multiply; ++Side)
    if (isPowerOfTwo(Of[Side])) {
      Factor *= *numberOf(Of[Side]);
      return withoutTwos(Of[!Side], Factor);
    }
  return binary(E->Kind, withoutTwos(Of[0], Factor), Of[1]);
}

/// Multiplies by a leaf, or for a `Power` of -1 divides.
Term times(Term Product, Expr Leaf, int Power) {
  long double Factor = 1;
  Expr Value = withoutTwos(valueOfLeaf(Leaf), Factor);
  if (const auto Number = numberOf(Value))
    Factor *= *Number;
  else
    Product.Powers[Value->Id] += Power;
  Product.Factor =
      Power > 0 ? Product.Factor * Factor : Product.Factor / Factor;
  return Product;
}

/// Expands `Scale * Weight` into monomials, and adds them to the sum.
void add(Expr Weight, Term Scale, Sum &Into) {
  if (!Weight)
    return;
  const std::vector<Expr> &Of = Weight->Operands;
  if (Weight->Kind == Op::Multiply || Weight->Kind == Op::Divide)
    return add(Of[0], times(Scale, Of[1], Weight->Kind == Op::Divide ? -1 : 1),
               Into);
  if (Weight->Kind == Op::Add || Weight->Kind == Op::Subtract)
    add(Of[0], Scale, Into);
  if (Weight->Kind == Op::Subtract || Weight->Kind == Op::Negate)
    Scale.Factor = -Scale.Factor;
  if (valueOfLeaf(Weight))
    Scale = times(Scale, Weight, 1);
  else if (Weight->Kind == Op::Select)
    ++Scale.Powers[Weight->Id];
  else
    return add(Of.back(), Scale, Into);
  Into[Scale.Powers] += Scale.Factor;
}

} // namespace

bool haveEqualSums(const std::vector<Expr> &Left,
                   const std::vector<Expr> &Right) {
  std::array<Sum, 2> Sums;
  for (Expr Weight : Left)
    add(Weight, {}, Sums[0]);
  for (Expr Weight : Right)
    add(Weight, {}, Sums[1]);
  for (Sum &Each : Sums)
    std::erase_if(Each, [](const auto &Entry) { return Entry.second == 0; });
  return Sums[0] == Sums[1];
}

} // namespace stencilc::analysis
