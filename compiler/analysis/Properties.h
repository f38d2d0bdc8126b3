// The domain-level properties of Nesterenko et al. (PMAM 2022), section 3.1.
#ifndef STENCILC_ANALYSIS_PROPERTIES_H
#define STENCILC_ANALYSIS_PROPERTIES_H

#include "ir/Region.h"

namespace stencilc::analysis {

struct Properties {
  int Dimensions = 0;
  /// The earlier levels read; 0 when a point does not read its own past.
  int TemporalOrder = 0;
  int AccuracyOrder = 0;    ///< Twice the radius.
  bool Anisotropic = false; ///< Weights come from per-point arrays.
};

Properties findProperties(const ir::Region &R);

} // namespace stencilc::analysis

#endif
