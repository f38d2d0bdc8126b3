#include "frontend/chains/Aliases.h"

#include <algorithm>
#include <functional>

namespace stencilc::frontend {

constexpr size_t MostWaysToCall = 6;

/// Whether two arguments are spelled alike. It is a guess that they are equal,
/// which the call site tests.
static bool areAlike(const Node &A, const Node &B, const SameParameters &Same) {
  const auto First = [&](const Variable *Var) {
    return Same.contains(Var) ? Same.at(Var) : Var;
  };
  return A.Kind == B.Kind && A.Kind != Node::Form::Opaque &&
         A.Kind != Node::Form::Unknown && A.Operator == B.Operator &&
         A.Value == B.Value && A.Callee == B.Callee &&
         First(A.Var) == First(B.Var) &&
         std::ranges::equal(A.Children, B.Children,
                            [&](const Node *X, const Node *Y) {
                              return areAlike(*X, *Y, Same);
                            });
}

static SameParameters sameParametersOf(const Node &Call,
                                       const SameParameters &Outer) {
  const std::vector<const Variable *> &Parameters = Call.Callee->Parameters;
  SameParameters Same;
  if (Parameters.size() != Call.Children.size())
    return Same;
  for (size_t Later = 0; Later < Parameters.size(); ++Later)
    for (size_t Earlier = 0; Earlier < Later; ++Earlier)
      if (Parameters[Later]->TypeLayout->Scalar == Type::Pointer &&
          areAlike(*Call.Children[Earlier], *Call.Children[Later], Outer))
        Same.emplace(Parameters[Later], Parameters[Earlier]);
  return Same;
}

void AliasFinder::addCalls(const Node &Code, const SameParameters &Same) {
  const auto Enter = [&](const Function &Callee, const SameParameters &Inner) {
    std::vector<SameParameters> &Known = Calls[&Callee];
    if (!Callee.Body || Known.size() == MostWaysToCall ||
        std::ranges::count(Known, Inner))
      return;
    Known.push_back(Inner);
    addCalls(*Callee.Body, Inner);
  };
  forEachNode(Code, [&](const Node &Part) {
    if (Part.Callee && !Part.CallsSystemHeader)
      Enter(*Part.Callee, sameParametersOf(Part, Same));
    for (const Function *Callee : Part.MayCall)
      Enter(*Callee, {});
  });
}

std::vector<ExprMap> AliasFinder::equalitiesIn(const Function &Callee,
                                               const Node &Body,
                                               SymbolTable &Symbols) const {
  // The text with sites has variables of its own, from the same declarations.
  const auto ScalarFor = [&](const Variable &Parameter) {
    Expr Scalar = nullptr;
    forEachNode(Body, [&](const Node &Part) {
      if (Part.Var && !Part.Var->IsTemporary &&
          Part.Var->Name == Parameter.Name &&
          Part.Var->Where.Line == Parameter.Where.Line &&
          Part.Var->Where.Column == Parameter.Where.Column)
        Scalar = Symbols.scalar(Symbols.address(*Part.Var), 0, Type::Pointer);
    });
    return Scalar;
  };
  std::vector<ExprMap> Ways;
  if (!Calls.contains(&Callee))
    return Ways;
  for (const SameParameters &Same : Calls.at(&Callee)) {
    ExprMap Equal;
    // In the order of the parameters, since symbols are numbered as they come.
    for (const Variable *Parameter : Callee.Parameters)
      if (Expr Later =
              Same.contains(Parameter) ? ScalarFor(*Parameter) : nullptr)
        if (Expr Earlier = ScalarFor(*Same.at(Parameter)))
          Equal[Later] = Earlier;
    if (!Equal.empty())
      Ways.push_back(std::move(Equal));
  }
  std::ranges::stable_sort(Ways, std::greater(),
                           [](const ExprMap &Each) { return Each.size(); });
  return Ways;
}

} // namespace stencilc::frontend
