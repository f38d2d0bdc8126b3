// What the environment asks of the runtime.
#ifndef STENCILC_RUNTIME_CORE_SETTINGS_H
#define STENCILC_RUNTIME_CORE_SETTINGS_H

#include "core/Box.h"

#include <array>
#include <optional>
#include <string_view>

namespace stencilc::runtime {

/// Time, then each axis from the outermost; 0 where the predictor is free.
using TileSizes = std::array<Int, 1 + MaxAxes>;

constexpr stencilc_strategy STENCILC_SWEEP = stencilc_strategy(1),
                            STENCILC_RECT = stencilc_strategy(2),
                            STENCILC_PARTIAL_DIAMOND = stencilc_strategy(3),
                            STENCILC_DIAMOND = stencilc_strategy(4),
                            STENCILC_MWD = stencilc_strategy(5),
                            STENCILC_NONCONVEX = stencilc_strategy(6);

struct Settings {
  bool Log = false;                               ///< STENCILC_LOG
  stencilc_strategy Strategy = STENCILC_ORIGINAL; ///< STENCILC_STRATEGY
  bool AsWritten = false;                         ///< The same, if "original".
  TileSizes Tile{};                               ///< STENCILC_TILE
  int Group = 0;                                  ///< STENCILC_GROUP
  bool Verify = false;                            ///< STENCILC_VERIFY
  bool Progress = false;                          ///< STENCILC_PROGRESS
  bool Tune = false;                              ///< STENCILC_TUNE
  const char *ModelFile = nullptr;                ///< STENCILC_MODEL
  const char *TuningFile = nullptr;               ///< STENCILC_TUNING
};

/// Read on first use. A bad value gets a warning and is ignored.
const Settings &settings();

const char *nameOf(stencilc_strategy Strategy);
std::optional<stencilc_strategy> parseStrategy(std::string_view Text);
std::optional<TileSizes> parseTileSizes(std::string_view Text);

} // namespace stencilc::runtime

#endif
