// What a marked loop gets, taken over its versions and its chains, and what
// holds it back.
#ifndef STENCILC_DRIVER_TOOL_VERDICT_H
#define STENCILC_DRIVER_TOOL_VERDICT_H

#include "driver/tool/Pipeline.h"
#include "plan/Outcome.h"

namespace stencilc::driver {

/// A loop that is one region, or a chain of one that is divided.
struct Part {
  const plan::Plan *Plan = nullptr; ///< Of the version that gains most.
  plan::Assessment Gain{};
  const frontend::MarkedLoop *Chain = nullptr; ///< Null for a whole loop.

  /// Whether it is a chain that has steps of its own, as a solver's iteration.
  bool isInnerLoop() const;
};

/// It points into the translation units that it was made from.
struct Verdict {
  const Loop *Subject = nullptr;
  plan::Outcome Computed = plan::Outcome::Left; ///< Of the steps that are run.
  bool MaySkip = false;
  bool LinksFftw = false;
  /// What keeps `Computed` below `Tiled`, the main cause first.
  std::vector<ir::RejectReason> Obstacles{};
  std::vector<Part> Parts{}; ///< Those that gain most come first.
  int Sweeps = 0, TiledSweeps = 0;
  size_t NestsAsWritten = 0;

  plan::Outcome outcome() const {
    return MaySkip ? plan::Outcome::Skipped : Computed;
  }
  /// Whether it gets less than a user should settle for in silence.
  bool fallsShort() const;
};

/// For a loop without chains.
Verdict judge(const Loop &L);
/// For `Unit.Loops[Number]`, with its chains in this source and in others.
Verdict judge(const TranslationUnit &Unit, size_t Number);

/// The value of "verdict" in the JSON report, such as "tiled-within-step".
const char *nameOf(plan::Outcome Which);

/// What the loop gets, such as "tiled across steps", without the obstacles.
std::string describe(const Verdict &V);

} // namespace stencilc::driver

#endif
