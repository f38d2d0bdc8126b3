// A request to compute some steps in tiles.
#ifndef STENCILC_RUNTIME_PACKED_TILEDRUN_H
#define STENCILC_RUNTIME_PACKED_TILEDRUN_H

#include "core/Instance.h"
#include "tiling/Scheduler.h"

namespace stencilc::runtime {

struct TiledRun {
  const Instance &Inst;
  const stencilc_block &Block;
  const Configuration &Setting;
  Range Steps;
  Int Elapsed = 0; ///< The steps of these tiles that earlier calls have run.
  bool Reduces = false; ///< It takes in the stages that only reduce.
  tiling::ThreadTimes *Times = nullptr;
  /// Each box's results are looked for in the program's arrays.
  bool IsObserved = false;
  /// A box only gets `Instance::update`, so fused loops may take its place.
  bool OnlyUpdates = false;
};

} // namespace stencilc::runtime

#endif
