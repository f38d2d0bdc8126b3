#include "analysis/Stages.h"

#include <algorithm>

namespace stencilc::analysis {

using namespace ir;

bool coversBox(const Stage &S) {
  return !S.Points && S.Congruences.empty() &&
         std::ranges::none_of(S.Domain, [](const Range &Of) {
           return Of.Lo.PerStep || Of.Hi.PerStep;
         });
}

bool isAtPoint(const Access &Element) {
  return Element == Access{Element.Buffer};
}

bool storesItsPoint(const Stage &S) {
  return coversBox(S) && S.Stores.size() == 1 && isAtPoint(S.Stores[0].Element);
}

bool storesTo(const Stage &S, int Buffer) {
  return std::ranges::any_of(S.Stores, [&](const Store &Assignment) {
    return Assignment.Element.Buffer == Buffer;
  });
}

bool loadsFrom(const std::vector<Expr> &Roots, int Buffer) {
  return std::ranges::count(loadsUnder(Roots), Buffer, &Access::Buffer);
}

} // namespace stencilc::analysis
