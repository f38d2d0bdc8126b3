#include "frontend/model/ExtraComponents.h"

#include "frontend/model/Exchanges.h"
#include "frontend/model/Normalise.h"
#include "frontend/model/Versioning.h"

#include <algorithm>

namespace stencilc::frontend {

/// Whether the nest's outer loop goes on from a component that a nest with one
/// loop less stores to, and reads no neighbour along itself.
static bool continuesComponents(const Nest &Source,
                                const std::vector<Nest> &Nests,
                                SymbolTable &Symbols) {
  if (Source.Loops.size() < 2 || !Source.Action.Address ||
      Source.Loops[0].Lo.constant() < 2 || Source.Loops[0].Hi.constant())
    return false;
  const NestLoop &Outer = Source.Loops[0];
  const std::vector<Polynomial> Addresses = addressesOf(Source, Symbols);
  if (std::ranges::any_of(Addresses, [&](const Polynomial &Each) {
        const Polynomial Stride = Each.coefficient(Outer.Counter);
        return Stride != 0 && std::ranges::count(Addresses, Each + Stride) > 0;
      }))
    return false;
  Polynomial Before = Addresses[0].with(Outer.Counter, Outer.Lo - 1);
  for (size_t Depth = 1; Depth < Source.Loops.size(); ++Depth)
    Before = Before.with(Source.Loops[Depth].Counter,
                         Polynomial::of(Source.Loops[Depth - 1].Counter));
  return std::ranges::any_of(Nests, [&](const Nest &Other) {
    return Other.Loops.size() + 1 == Source.Loops.size() &&
           Other.Action.Address &&
           Expander(Symbols).modular(Other.Action.Address) == Before;
  });
}

static Expr hasTrips(const NestLoop &Loop) {
  return ir::binary(Op::Greater, Loop.Hi.expr(), Loop.Lo.expr());
}

void separateExtraComponents(std::vector<Nest> &Nests, RegionContext &Context) {
  const auto &Known = Context.Assumed.Tests;
  std::erase_if(Nests, [&](const Nest &Each) {
    const auto Outcome = Known.empty() || Each.Loops.empty()
                             ? Known.end()
                             : Known.find(hasTrips(Each.Loops[0]));
    return Outcome != Known.end() && !Outcome->second && !Each.Reduction;
  });
  for (const Nest &Each : Nests) {
    if (!continuesComponents(Each, Nests, Context.Symbols))
      continue;
    Expr Test = hasTrips(Each.Loops[0]);
    // The ranks of a program with exchanges must have the same kernels.
    if (Known.contains(Test) || hasExchanges(Context.Step) ||
        !isInvariantCondition(Test, Context.Evolution, Context.Symbols))
      continue;
    const ir::RejectReason Why =
        refusal(Obstacle::LongStep, Each.Action.Where,
                "the loop has too many run-time options");
    Context.AdviceOnRefusal = Specialisation{Test, {}, Why};
    refuse(Why);
  }
}

} // namespace stencilc::frontend
