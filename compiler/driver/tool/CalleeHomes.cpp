#include "driver/tool/CalleeHomes.h"

#include <llvm/ADT/STLExtras.h>

namespace stencilc::driver {

/// Adds the functions of other sources that `Caller` reaches, directly or not.
static void findCallees(const frontend::MarkedLoop &Caller,
                        const HomeFinder &HomeOf,
                        std::vector<CalleeAtHome> &Into) {
  for (const auto &[Key, LinkName] : Caller.Callees) {
    const TranslationUnit *Home = HomeOf(Key);
    if (!Home)
      continue;
    for (const frontend::MarkedLoop &Body : Home->Parsed.Loops)
      if (Body.LinkName == LinkName &&
          std::ranges::count(Into, &Body, &CalleeAtHome::Body) == 0) {
        Into.push_back({Home, &Body});
        findCallees(Body, HomeOf, Into);
      }
  }
}

void joinCallees(TranslationUnit &Caller, const HomeFinder &HomeOf) {
  for (auto &&[L, Marked] : llvm::zip(Caller.Loops, Caller.Parsed.Loops)) {
    findCallees(Marked, HomeOf, L.Callees);
    if (L.Split && Marked.Chains.empty() &&
        llvm::all_of(L.Callees, [](const CalleeAtHome &Each) {
          return Each.Body->Chains.empty();
        }))
      L.Refused = L.Split;
  }
}

} // namespace stencilc::driver
