// The predictor's interface for the compiler, which shows what a program would
// choose without running it. The region's function pointers may all be null.
#ifndef STENCILC_RUNTIME_PREDICT_PREVIEW_H
#define STENCILC_RUNTIME_PREDICT_PREVIEW_H

#include "predict/Request.h"

namespace stencilc::runtime {

/// The region's iteration space, if its stages have these domains in step 0 and
/// `Grid` is one period of each periodic axis. It points into the region.
tiling::IterationSpace previewSpace(const stencilc_region &Region,
                                    const Box &Grid, std::vector<Box> Domains);

/// Whether the strategy applies to the region, on that space.
bool previewApplies(const stencilc_region &Region,
                    const tiling::IterationSpace &Space,
                    const tiling::Strategy &S);

/// The best configuration of each strategy on this machine, fastest first, if
/// every array covers the space's hull.
std::vector<Candidate> previewRanking(const stencilc_region &Region,
                                      const tiling::IterationSpace &Space,
                                      Int Steps, const Request &Asked);

/// The bytes a second that the model takes memory to supply to some threads.
double memoryRate(const Machine &M, int Threads);

} // namespace stencilc::runtime

#endif
