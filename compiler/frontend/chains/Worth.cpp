#include "frontend/chains/Worth.h"

#include <algorithm>

namespace stencilc::frontend {

template <typename Predicate>
static bool anyStage(const CallSiteModel &Chain, const Predicate &Holds) {
  return std::ranges::any_of(Chain.Versions, [&](const Version &Each) {
    return std::ranges::any_of(Each.Region.Stages, [&](const ir::Stage &S) {
      return Holds(Each.Region, S);
    });
  });
}

/// A boundary condition seldom reads neighbours along the boundary, and has
/// little arithmetic.
static bool isUnlikeBoundary(const ir::Region &, const ir::Stage &S) {
  constexpr size_t MostBoundaryOperations = 30;
  const std::vector<ir::Access> Loads = ir::loadsOf(S);
  return std::ranges::any_of(Loads,
                             [&](const ir::Access &Load) {
                               return std::ranges::count(Loads, Load.Buffer,
                                                         &ir::Access::Buffer) >
                                      1;
                             }) ||
         ir::nodesOf(ir::expressionsOf(S)).size() > MostBoundaryOperations;
}

bool coversGrid(const CallSiteModel &Chain, SingleAxis Guess) {
  return Guess == SingleAxis::IsGrid ||
         std::ranges::any_of(
             Chain.Versions,
             [](const Version &Each) { return Each.Region.Axes > 1; }) ||
         (Guess == SingleAxis::MayBeEdge && anyStage(Chain, isUnlikeBoundary));
}

bool combinesCells(const CallSiteModel &Chain) {
  return anyStage(Chain, [](const ir::Region &, const ir::Stage &S) {
    return ir::loadsOf(S).size() > 1;
  });
}

bool overwritesAnArray(const CallSiteModel &Loop) {
  return anyStage(Loop, [](const ir::Region &R, const ir::Stage &S) {
    return std::ranges::any_of(S.Stores, [&](const ir::Store &Store) {
      return !R.Buffers[Store.Element.Buffer].StepStride;
    });
  });
}

bool mayNeverRun(const CallSiteModel &Chain) {
  return Chain.LacksVersion ||
         std::ranges::any_of(Chain.Versions, [](const Version &Each) {
           return !Each.Region.SyncPoints.empty();
         });
}

} // namespace stencilc::frontend
