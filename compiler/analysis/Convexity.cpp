#include "analysis/Convexity.h"

#include <algorithm>
#include <map>

namespace stencilc::analysis {

using namespace ir;

namespace {

/// The shape of a value as a function of the reduction. Rounding is monotonic,
/// so preserves each of these.
enum class Graph {
  Constant,
  OneSigned, ///< Monotonic, and it does not cross zero.
  Monotonic, ///< In either direction; a truth value changes at most once.
  Valley,    ///< A truth value that is false on an interval.
  Hill,      ///< A truth value that is true on an interval.
  Unknown,
};

using Graphs = std::map<Expr, Graph, ById>;

bool isMonotonic(Graph G) { return G <= Graph::Monotonic; }

Graph graphOfCall(Expr N, Graph Argument) {
  auto Is = [&](const std::string &Name) {
    return N->Callee == Name || N->Callee == Name + "f";
  };
  if (Is("fmax") || Is("fmin"))
    return isMonotonic(Argument) ? Graph::Monotonic : Graph::Unknown;
  if (Argument != Graph::OneSigned)
    return Graph::Unknown;
  if (Is("sqrt") || Is("fabs"))
    return Graph::OneSigned;
  return Is("log") || Is("log2") || Is("log10") ? Graph::Monotonic
                                                : Graph::Unknown;
}

Graph graphOfSelection(Expr N, const Graphs &Known) {
  const Graph Test = Known.at(N->Operands[0]), Then = Known.at(N->Operands[1]),
              Else = Known.at(N->Operands[2]);
  if (Test == Graph::Constant) {
    if (isMonotonic(Then) || isMonotonic(Else))
      return std::max(Then, Else);
    return Then == Else ? Then : Graph::Unknown;
  }
  if (!isTruthValue(N) || !isTruthValue(N->Operands[0]))
    return Graph::Unknown;
  // An intersection of intervals is an interval.
  auto Meet = [&](Graph Other, Graph Kind) {
    if (Other == Graph::Constant)
      return Test;
    auto Fits = [&](Graph G) { return isMonotonic(G) || G == Kind; };
    return Fits(Test) && Fits(Other) ? Kind : Graph::Unknown;
  };
  if (constantOf(N->Operands[1]) == 1)
    return Meet(Else, Graph::Valley);
  if (constantOf(N->Operands[2]) == 0)
    return Meet(Then, Graph::Hill);
  return Graph::Unknown;
}

Graph graphOf(Expr N, int Number, const Graphs &Known) {
  if (N->Kind == Op::Reduced && N->Number == Number)
    return Graph::OneSigned;
  std::vector<Expr> Varying = N->Operands;
  std::erase_if(Varying,
                [&](Expr Of) { return Known.at(Of) == Graph::Constant; });
  if (Varying.empty())
    return Graph::Constant;
  if (N->Kind == Op::Select)
    return graphOfSelection(N, Known);
  const Graph Of = Known.at(Varying[0]);
  // A test for NaN changes at most where a root's argument turns negative.
  const bool TestsNaN =
      isComparison(N->Kind) && Varying.size() == 2 && Varying[0] == Varying[1];
  if (TestsNaN)
    return isMonotonic(Of) ? Graph::Monotonic : Graph::Unknown;
  if (Varying.size() > 1)
    return Graph::Unknown;
  if (isTruthValue(Varying[0]) && N->Kind == Op::Not)
    return Of == Graph::Valley ? Graph::Hill
           : Of == Graph::Hill ? Graph::Valley
                               : Of;
  if (!isMonotonic(Of) || !isReal(Varying[0]->ValueType))
    return Graph::Unknown;
  switch (N->Kind) {
  case Op::Convert:
    return isReal(N->ValueType) ? Of : Graph::Unknown;
  case Op::Negate:
  case Op::Multiply:
    return Of;
  case Op::Divide:
    return Varying[0] == N->Operands[0] || Of == Graph::OneSigned
               ? Of
               : Graph::Unknown;
  case Op::Add:
  case Op::Subtract:
  case Op::Less:
  case Op::LessEqual:
  case Op::Greater:
  case Op::GreaterEqual:
    return Graph::Monotonic;
  case Op::Call:
    return graphOfCall(N, Of);
  default:
    return Graph::Unknown;
  }
}

} // namespace

bool isFalseBetween(Expr Condition, int Number) {
  Graphs Known;
  for (Expr N : nodesOf({Condition}))
    Known[N] = graphOf(N, Number, Known);
  return isTruthValue(Condition) && Known[Condition] <= Graph::Valley;
}

} // namespace stencilc::analysis
