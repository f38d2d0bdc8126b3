// One pass of the program through a region, from entering its loop to leaving.
#ifndef STENCILC_RUNTIME_CORE_VISIT_H
#define STENCILC_RUNTIME_CORE_VISIT_H

#include "core/Log.h"
#include "core/Pace.h"
#include "core/Progress.h"
#include "core/Ranks.h"
#include "core/Stopping.h"
#include "core/Verification.h"
#include "predict/Predictor.h"

namespace stencilc::runtime {

class Visit {
public:
  explicit Visit(const stencilc_region &Region);
  Visit(const Visit &) = delete;
  ~Visit();

  /// Runs the stages of at most `Limit` steps, as `stencilc_entry` does, given
  /// what the region's `bounds` gave and the exceptions that the program traps.
  Int advance(const stencilc_value *Parameters, Int Limit,
              std::span<const Box> Bounds, const Box &Rings, int Traps,
              stencilc_value *ExitValues);

  /// When the program's scalars agree with the arrays, before any handler runs.
  void resume();

  /// Notes a step that runs as written, and returns 0.
  Int decline(const char *Reason);

  /// Null unless the region may run on several ranks.
  Ranks *ranks() const { return Others.get(); }

  bool hasRun() const { return Log.Updates > 0; }

  Verification &verification() { return Check; }

private:
  Int stepsBeforePause(Int Limit);
  void countControl(Int Steps);
  Int prepare(Int Limit);
  Int plan(Int Limit, std::span<const Box> Bounds);
  Int batchSteps(Int Steps) const;
  void holdSignals(Int Steps);
  Int run(Int Steps, Int Limit, Int Agreed);
  bool offload(Int Steps);
  bool maySkip(Int Steps) const;
  Int skip(Int Steps, double Gain);
  Int runUntilStopped(Int Done, Int Steps);
  void choose(Int Steps, bool Rough);
  void refine(Int Steps);
  void adoptTuned();
  Int tune(const stencilc_block &Block, Int First, Int Count);
  void compute(const stencilc_block &Block, Int First, Int Count);
  void computeAtOnce(const stencilc_block &Block, Int First, Int Count,
                     Int Elapsed = 0);
  std::optional<Box> fold(const stencilc_block &Block, Int Step,
                          stencilc_value *Into);

  Instance Inst;
  Record Log;
  Progress Shown;
  Verification Check;
  Request Asked;
  std::unique_ptr<Ranks> Others;
  bool Spread = false; ///< They take the steps of this chunk.
  std::array<stencilc_value, STENCILC_MAX_REDUCTIONS> Reduced{};

  SumChecker Sums;

  Choice Chosen;

  Pace Batches;
  /// The steps computed with this choice in batches that only the clock ended;
  /// 0 unless the last batch was such a one.
  Int Continued = 0;
  bool TeamHoldsSignals = false;
  int Trapped = 0; ///< The floating-point exceptions that the program traps.
  bool ControlRaised = false; ///< The control raised something as it ran ahead.

  struct Offer : stencilc_skip {
    Visit *From;
  } Skip{};
};

inline bool skipsSteps(stencilc_strategy Method) {
  return Method != STENCILC_ORIGINAL;
}

/// The strategy that the environment or the source insists on, if it applies.
const Strategy *forcedStrategy(const stencilc_region &Region);

} // namespace stencilc::runtime

#endif
