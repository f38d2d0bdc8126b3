// A step's time from rates and sizes alone. The regression corrects it, and it
// carries the prediction to machines and kernels unlike those of the training.
#ifndef STENCILC_RUNTIME_PREDICT_ANALYTIC_H
#define STENCILC_RUNTIME_PREDICT_ANALYTIC_H

#include "predict/Workload.h"

namespace stencilc::runtime {

/// What starting and ending a row of points costs.
constexpr double RowSeconds = 12e-9;
// Round figures for a server of today. Only their ratios matter.
constexpr double LastCacheRate = 50e9; ///< Bytes a second, for one core.
constexpr double TeamSeconds = 4e-6;

/// Bytes a second, from the nearest level that holds the whole grid.
double supplyRate(const Problem &P, int Threads);

/// The updates of a point for each time that a tile loads it.
double reuseOf(const Problem &P, const Configuration &C);

double analyticSeconds(const Problem &P, const Configuration &C);

} // namespace stencilc::runtime

#endif
