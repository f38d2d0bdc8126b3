#include "passes/DropPartialSums.h"

#include <algorithm>

namespace stencilc::passes {

using namespace ir;

CanonicalRegion dropPartialSums(CanonicalRegion Canonical) {
  for (Stage &S : Canonical.Region.Stages)
    if (S.Stores.size() > 1 &&
        std::ranges::all_of(S.Stores, [&](const Store &Assignment) {
          return Assignment.Element == S.Stores.back().Element &&
                 Assignment.Condition == S.Stores.back().Condition;
        }))
      S.Stores.erase(S.Stores.begin(), S.Stores.end() - 1);
  return Canonical;
}

} // namespace stencilc::passes
