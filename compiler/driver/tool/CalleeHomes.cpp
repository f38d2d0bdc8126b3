#include "driver/tool/CalleeHomes.h"

#include <llvm/ADT/STLExtras.h>

namespace stencilc::driver {

/// Adds the sources that this one's callees lead to.
static void findCalleeHomes(const TranslationUnit &Caller,
                            const HomeFinder &HomeOf,
                            std::vector<const TranslationUnit *> &Homes) {
  for (const auto &[Key, Names] : Caller.Parsed.Callees)
    if (const TranslationUnit *Home = HomeOf(Key);
        Home && !llvm::is_contained(Homes, Home)) {
      Homes.push_back(Home);
      findCalleeHomes(*Home, HomeOf, Homes);
    }
}

static bool hasChainOfCallee(const TranslationUnit *Home) {
  return llvm::any_of(Home->Parsed.Loops, [](const auto &Marked) {
    return Marked.Kind == frontend::MarkedLoop::Form::Callee &&
           !Marked.Chains.empty();
  });
}

void joinCallees(TranslationUnit &Caller, const HomeFinder &HomeOf) {
  findCalleeHomes(Caller, HomeOf, Caller.CalleeHomes);
  if (llvm::any_of(Caller.CalleeHomes, hasChainOfCallee))
    return;
  for (auto &&[L, Marked] : llvm::zip(Caller.Loops, Caller.Parsed.Loops))
    if (L.Split && Marked.Chains.empty())
      L.Refused = L.Split;
}

} // namespace stencilc::driver
