#include "predict/Original.h"

#include <cstdint>

namespace stencilc::runtime {

static Box widestDomain(const stencilc_stage &S, Box Domain, Int Steps) {
  for (int Axis = 0; Axis < MaxAxes; ++Axis)
    if (const Int Growth = S.hi_per_step[Axis] - S.lo_per_step[Axis];
        Growth > 0)
      Domain.hi[Axis] += Growth * std::min<Int>(Steps - 1, INT32_MAX);
  return Domain;
}

double secondsAsWritten(const stencilc_region &Region,
                        std::span<const Box> Domains, Int Steps) {
  // A core issues about two operations or accesses in a cycle.
  constexpr double IssueSeconds = 0.225e-9;
  double Issues = 0;
  int Counted = -1;
  for (const stencilc_variant &Variant :
       std::span(Region.variants, Region.variant_count)) {
    if (Variant.stage_count != 1 || Variant.first_stage <= Counted)
      continue;
    Counted = Variant.first_stage;
    Issues += pointsIn(widestDomain(Region.stages[Counted], Domains[Counted],
                                    Steps)) *
              std::max({Variant.cost.operations, Variant.cost.accesses, 2});
  }
  return IssueSeconds * std::max(Issues, 1.0);
}

// The two costs, divided by the share of a scalar loop's time that vectors are
// likely to save.
constexpr double EntrySeconds = 1e-6, SetUpSeconds = 8e-6;

bool isBrieferThanAnEntry(double Seconds) { return Seconds < EntrySeconds; }

bool FixedCosts::outweigh(double Seconds) {
  if (isBrieferThanAnEntry(Seconds))
    return true;
  Forgone += Seconds;
  return Forgone < SetUpSeconds;
}

} // namespace stencilc::runtime
