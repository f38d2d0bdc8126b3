// What the environment asks of the runtime.
#ifndef STENCILC_RUNTIME_CORE_SETTINGS_H
#define STENCILC_RUNTIME_CORE_SETTINGS_H

#include "tiling/Strategy.h"

#include <optional>
#include <string_view>

namespace stencilc::runtime {

struct Settings {
  bool Log = false; ///< STENCILC_LOG
  /// STENCILC_STRATEGY; null if it is not set.
  const tiling::Strategy *Strategy = nullptr;
  tiling::TileSizes Tile{}; ///< STENCILC_TILE; 0 where the predictor is free.
  int Group = 0;            ///< STENCILC_GROUP
  bool Verify = false;      ///< STENCILC_VERIFY
  bool Summary = false;     ///< STENCILC_SUMMARY
  bool Progress = false;    ///< STENCILC_PROGRESS
  bool Tune = false;        ///< STENCILC_TUNE
  bool Probe = true;        ///< STENCILC_PROBE
  const char *ModelFile = nullptr;  ///< STENCILC_MODEL
  const char *TuningFile = nullptr; ///< STENCILC_TUNING
};

/// Read on first use. A bad value gets a warning and is ignored.
const Settings &settings();

std::optional<tiling::TileSizes> parseTileSizes(std::string_view Text);

} // namespace stencilc::runtime

#endif
