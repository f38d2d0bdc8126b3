// The part of a visit that offers steps to the spectral solver.
#include "core/Visit.h"

#include "core/Effects.h"

#include <atomic>

namespace stencilc::runtime {

bool Visit::maySkip(Int Steps) const {
  return Inst.Region->fast_forward.skip &&
         (Steps > 1 || Inst.Region->request.steady) &&
         (!Asked.Forced || Asked.Forced->skipsSteps());
}

/// Offers all steps but the last, and returns how many were skipped. Other
/// ranks would compute them `Gain` times as fast as this one.
Int Visit::skip(Int Steps, double Gain) {
  // A jump's fixed costs are known only roughly, and a short run has little to
  // gain. So a run of this length must look twice as fast when skipped.
  constexpr double Doubtful = 4e-3;
  // In a shorter run, even making a plan and declining would show.
  constexpr double WorthOffering = 1e-3;
  constexpr std::string_view SteppingWins = "stepping-wins";
  const stencilc_region &Region = *Inst.Region;
  if (!maySkip(Steps) || Gain == 0)
    return 0;
  const double Stepping = Chosen.StepSeconds * Steps;
  const bool IsFree = !Region.request.steady && !Asked.Forced;
  if (IsFree && (Stepping < WorthOffering || Chosen.BeatsSkipping)) {
    Log.SkipReason = SteppingWins.data();
    refine(Steps);
    return 0;
  }
  Skip.block = &Inst.Block;
  Skip.steps = Steps - 1;
  Skip.steady = Region.request.steady;
  Skip.forced = Asked.Forced ? Asked.Forced->Method : STENCILC_ORIGINAL;
  Skip.step_seconds = Chosen.StepSeconds / Gain / (1 + Doubtful / Stepping);
  Skip.threads = Asked.Threads;
  Skip.team = Region.threads.team;
  Skip.stops = Region.convergence.stops;
  Skip.compute = [](const stencilc_skip *Self, const stencilc_block *Block,
                    Int First, Int Count, stencilc_value *Into) {
    Visit &V = *static_cast<const Offer *>(Self)->From;
    const RuntimeArithmetic Hidden;
    const bool Folds = Into && V.Inst.Region->reduction_count && Count > 0;
    V.compute(*Block, First, Count - Folds);
    if (!Folds)
      return;
    V.fold(*Block, First + Count - 1, V.Reduced.data());
    std::copy_n(V.Reduced.begin(), V.Inst.Region->reduction_count, Into);
  };
  Skip.used = STENCILC_ORIGINAL;
  Skip.reason = nullptr;
  const auto Before = Log.Steps;
  Shown.startSkipping();
  Int Skipped = 0;
  callAsProgram(Trapped, Steps,
                [&] { Skipped = Region.fast_forward.skip(&Skip); });
  Shown.skipped(Skipped);
  if (skipsSteps(Skip.used)) {
    Log.Steps = Before;
    Log.Steps[Skip.used == STENCILC_FFT ? tiling::Fft : tiling::Chebyshev] +=
        Skipped;
    Log.Longest.Threads = Asked.Threads;
  }
  Log.SkipReason = Skip.reason;
  // Nothing else would show that the limit was asked for and is not there.
  static std::atomic_flag Warned;
  if (Region.request.steady && Skip.reason && !Warned.test_and_set())
    std::fprintf(stderr,
                 "%s:%d: warning: 'steady' gives way to the loop's own steps "
                 "[%s]\n",
                 Region.file, Region.line, Skip.reason);
  // Where a loop stops depends on its data, and so does the verdict.
  if (IsFree && !Region.convergence.stops && Skip.reason &&
      Skip.reason == SteppingWins)
    noteBeatsSkipping(Inst, Steps, Asked);
  if (Skipped < Steps / 2)
    refine(Steps);
  return Skipped;
}

/// Replaces the rough choice that served to judge a jump.
void Visit::refine(Int Steps) try {
  if (Asked.Rough)
    choose(Steps, false);
} catch (const std::bad_alloc &) { // NOLINT(bugprone-empty-catch): it serves.
}

} // namespace stencilc::runtime
