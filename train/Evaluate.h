// How far a model's choices are from the best that a search finds.
#ifndef STENCILC_TRAIN_EVALUATE_H
#define STENCILC_TRAIN_EVALUATE_H

#include "Bench.h"
#include "predict/Model.h"

namespace stencilc::train {

/// Each is a time over the best configuration's, less 1.
struct Score {
  double ModelGap = 0, AnalyticGap = 0;
  double Noise = 0; ///< Between two timings of that same configuration.
  std::string Detail;
};

/// Times every configuration, and then the best and the two choices again,
/// interleaved.
Score judge(Bench &On, const Case &C, const runtime::Model &Fitted);

std::string summarize(const std::vector<Score> &All);

} // namespace stencilc::train

#endif
