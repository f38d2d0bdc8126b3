#include "cpu/PartialResults.h"

#include "cpu/Sweep.h"

#include <climits>
#include <cmath>
#include <utility>

namespace stencilc::runtime {

static bool isRealSum(const stencilc_reduction &Reduction) {
  return Reduction.operation == STENCILC_SUM && isReal(Reduction);
}

/// The value that changes no result of the reduction.
static stencilc_value neutralOf(const stencilc_reduction &Reduction) {
  if (Reduction.operation == STENCILC_SUM)
    return identityOf(Reduction);
  const bool Rises = Reduction.operation == STENCILC_MAXIMUM;
  if (isReal(Reduction))
    return {.f = Rises ? -HUGE_VAL : HUGE_VAL};
  if (Reduction.type == STENCILC_UNSIGNED)
    return {.i = Rises ? 0 : -1};
  const Int Greatest = LLONG_MAX >> (64 - CHAR_BIT * Reduction.bytes);
  return {.i = Rises ? -Greatest - 1 : Greatest};
}

PartialResults::PartialResults(const stencilc_region &Region, Int First,
                               std::vector<bool> Wanted, int Threads)
    : Reductions(Region.reductions, Region.reduction_count),
      Wanted(std::move(Wanted)), Steps{First, First + std::ssize(this->Wanted)},
      Threads(Threads), All(Threads * Steps.size() * Reductions.size()) {
  std::ranges::transform(Reductions, Identities.begin(), neutralOf);
  for (size_t Place = 0; Place < All.size(); ++Place)
    All[Place].Other = Identities[Place % Reductions.size()];
}

size_t PartialResults::placeOf(Int Step, int Thread) const {
  return (Thread * Steps.size() + Step - Steps.Lo) * Reductions.size();
}

void PartialResults::add(Int Step, int Thread, const ReductionValues &Partial) {
  Accumulator *Own = All.data() + placeOf(Step, Thread);
  for (size_t Number = 0; Number < Reductions.size(); ++Number)
    if (isRealSum(Reductions[Number]))
      Own[Number].Sum.add(Partial[Number].f);
    else
      combineInto(Reductions[Number], Partial[Number], Own[Number].Other);
}

void PartialResults::combine(Int Step, ReductionValues &Running) const {
  for (size_t Number = 0; Number < Reductions.size(); ++Number) {
    const stencilc_reduction &Reduction = Reductions[Number];
    ReproducibleSum Total;
    for (int Thread = 0; Thread < Threads; ++Thread) {
      const Accumulator &Own = All[placeOf(Step, Thread) + Number];
      if (isRealSum(Reduction))
        Total.add(Own.Sum);
      else
        combineInto(Reduction, Own.Other, Running[Number]);
    }
    if (isRealSum(Reduction))
      Running[Number].f += Total.value();
  }
}

} // namespace stencilc::runtime
