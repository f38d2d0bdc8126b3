#include "frontend/model/Alternation.h"

#include <algorithm>
#include <span>

namespace stencilc::frontend {

/// A branch that is taken less often than this is left to the user's loop.
constexpr int64_t LongestTurn = 4;

/// The one value of `Remainder` for which the test holds, if there is one.
static std::optional<int64_t> soleResidue(Expr Test, Expr Remainder,
                                          int64_t Modulus) {
  std::optional<int64_t> Sole;
  for (int64_t Value = 0; Value < Modulus; ++Value) {
    const auto Holds = ir::constantOf(bareTest(
        substitute(Test, Remainder, ir::integer(Value, Remainder->ValueType))));
    if (!Holds || (*Holds && Sole))
      return std::nullopt;
    if (*Holds)
      Sole = Value;
  }
  return Sole;
}

/// The steps in which the test holds, provided that the checks pass.
static std::optional<NestCongruence> turnOf(Expr Test, Expander &Expand,
                                            SymbolTable &Symbols) {
  if ((Symbols.depends(Test) & Varying) != OnStep)
    return std::nullopt;
  for (Expr Part : ir::nodesOf({Test})) {
    const auto Cycle =
        Symbols.depends(Part) & OnStep ? residueOf(Part) : std::nullopt;
    if (!Cycle)
      continue;
    const auto Turn = Cycle->Modulus <= LongestTurn
                          ? soleResidue(Test, Part, Cycle->Modulus)
                          : std::nullopt;
    const Polynomial Count = Expand.exact(Cycle->Dividend);
    if (!Turn || !Count.coefficient(ir::step()).constant() ||
        depends(Symbols, Count.with(ir::step(), 0)) & Varying)
      break;
    if (Cycle->MayBeNegative)
      Expand.Checks.push_back(Count);
    return NestCongruence{Count - *Turn, Cycle->Modulus};
  }
  return std::nullopt;
}

bool takesTurns(Expr Test, SymbolTable &Symbols) {
  Expander Expand(Symbols);
  return turnOf(Test, Expand, Symbols).has_value();
}

/// `Group` is the nests of one loop of the source.
static void takeTurnsTogether(std::span<Nest> Group, RegionContext &Context) {
  for (Expr Test : PathCondition(Group[0].Action.When)) {
    Expander Expand(Context.Symbols);
    const auto Turn = turnOf(Test, Expand, Context.Symbols);
    if (!Turn || !std::ranges::all_of(Group, [&](const Nest &Each) {
          return !Each.Reduction && std::ranges::count(Each.Action.When, Test);
        }))
      continue;
    for (const Polynomial &Check : Expand.Checks)
      Context.Builder.require(Check, {}, "rotation");
    for (Nest &Each : Group) {
      std::erase(Each.Action.When, Test);
      Each.Congruences.push_back(*Turn);
    }
  }
}

void takeTurns(std::vector<Nest> &Nests, const std::vector<IterationMap> &Maps,
               RegionContext &Context) {
  for (size_t First = 0, End = 0; First < Nests.size(); First = End) {
    const std::vector<int> &Loops = Nests[First].Action.Loops;
    bool IsSparse = Maps[First].Item;
    for (End = First + 1; End < Nests.size() && !Loops.empty() &&
                          std::ranges::count(Nests[End].Action.Loops, Loops[0]);
         ++End)
      IsSparse |= Maps[End].Item != nullptr;
    if (!IsSparse)
      takeTurnsTogether(std::span(Nests).subspan(First, End - First), Context);
  }
}

} // namespace stencilc::frontend
