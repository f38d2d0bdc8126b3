// Least squares with a penalty on the weights.
#ifndef STENCILC_TRAIN_RIDGE_H
#define STENCILC_TRAIN_RIDGE_H

#include "predict/Model.h"

namespace stencilc::train {

struct Sample {
  runtime::Features Inputs;
  double Output = 0, Importance = 1;
};

/// The samples of one case.
using Group = std::vector<Sample>;

enum class Target {
  Values,
  Differences, ///< Within each group, whose common level does not matter.
};

/// The penalty is the one that does best on groups left out, a fifth at a time.
runtime::Regression fitRidge(const std::vector<Group> &Groups, Target Wanted);

} // namespace stencilc::train

#endif
