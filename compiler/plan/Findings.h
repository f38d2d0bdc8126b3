// What the analyses found about a region, for the code generators.
#ifndef STENCILC_PLAN_FINDINGS_H
#define STENCILC_PLAN_FINDINGS_H

#include "analysis/Inversion.h"
#include "analysis/LinearForm.h"
#include "plan/KernelShape.h"
#include "plan/Plan.h"
#include "plan/Sums.h"
#include "schedule/Hyperplanes.h"

namespace stencilc::plan {

struct Findings {
  /// Its region is the one that the kernels compute.
  analysis::Inversion Divisions;
  Sums Summation;
  analysis::Dependences Dependences;
  std::vector<analysis::Parallelism> Stages;
  std::vector<KernelShape> Shapes;
  schedule::Hyperplanes Hyperplanes;
  /// Set if `fft` or `chebyshev` applies.
  std::optional<analysis::LinearForm> Linear;
};

} // namespace stencilc::plan

#endif
