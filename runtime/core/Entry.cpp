// The functions that call sites reach. A region that is too small to gain
// turns back here, before anything is allocated or the machine is examined.
#include "base/Machine.h"
#include "core/Effects.h"
#include "core/Signals.h"
#include "core/Visit.h"

#include <new>

using namespace stencilc::runtime;

namespace {

/// The words that the call site keeps.
struct [[gnu::may_alias]] Words {
  Int Declined;
  Visit *State;
};
static_assert(sizeof(Words) <= STENCILC_VISIT_WORDS * sizeof(Int));

Visit *stateOf(Words &W, const stencilc_region &Region) {
  if (!W.State)
    W.State = new (std::nothrow) Visit(Region);
  return W.State;
}

Ranks *ranksOf(Words &W, const stencilc_region &Region) {
  return Region.mpi && stateOf(W, Region) ? W.State->ranks() : nullptr;
}

/// `Final` is for a cause that later steps will have too.
Int decline(Words &W, const stencilc_region &Region,
            const stencilc_value *Parameters, const char *Reason, bool Final) {
  W.Declined = Final;
  if ((settings().Log || settings().Verify || W.State) && stateOf(W, Region))
    W.State->decline(Reason);
  if (Ranks *Others = Parameters ? ranksOf(W, Region) : nullptr)
    Others->agree(Parameters, Final ? -1 : 0);
  return 0;
}

Int advance(Words &W, const stencilc_region &Region,
            const stencilc_value *Parameters, stencilc_value *ExitValues) {
  constexpr double MostSmallUpdates = 20000;
  const RuntimeArithmetic Hidden;
  if (const auto Answer =
          W.State ? W.State->verification().takeStep() : std::nullopt)
    return *Answer;
  if (!Parameters)
    return decline(W, Region, Parameters, "no-kernel", true);
  if (settings().Strategy == &stencilc::tiling::AsWritten)
    return decline(W, Region, Parameters, "asked", true);

  const stencilc_block Block = {Parameters, nullptr, nullptr, nullptr, 0};
  if (const char *Failed =
          Region.guards.check ? Region.guards.check(&Block, 0) : nullptr)
    return decline(W, Region, Parameters, Failed, false);
  const Int Limit = Region.control.steps
                        ? std::min(Region.control.steps(&Block), Unbounded)
                        : Unbounded;

  std::array<Box, STENCILC_MAX_STAGES> Bounds;
  Box Rings{};
  Region.bounds(&Block, Bounds.data(), &Rings);
  double Updates = 0;
  bool HasEmptyStage = Limit < 1;
  for (int Stage = 0; Stage < Region.stage_count; ++Stage) {
    const stencilc_stage &S = Region.stages[Stage];
    Box Widest = Bounds[Stage];
    for (int Axis = 0; Axis < MaxAxes; ++Axis)
      if (const Int Growth = S.hi_per_step[Axis] - S.lo_per_step[Axis];
          Growth > 0)
        Widest.hi[Axis] += Growth * std::min<Int>(Limit - 1, INT32_MAX);
    Updates += pointsIn(Widest) * static_cast<double>(Limit);
    HasEmptyStage |= isEmpty(Bounds[Stage]) && !moves(S) && !S.locate;
  }
  // The last steps of a long visit are not small: its set-up is already paid.
  if (Updates <= MostSmallUpdates && !(W.State && W.State->hasRun()) &&
      !Region.request.steady && !Region.fpga && !forcedStrategy(Region) &&
      !(ranksOf(W, Region) && ranksOf(W, Region)->insists()))
    return decline(W, Region, Parameters, "small", Limit > 1);
  if (HasEmptyStage)
    return decline(W, Region, Parameters, "empty-sweep", false);
  if (!stateOf(W, Region))
    return 0;
  return W.State->advance(
      Parameters, Limit,
      {Bounds.data(), static_cast<size_t>(Region.stage_count)}, Rings,
      Hidden.traps(), ExitValues);
}

} // namespace

// NOLINTBEGIN(readability-identifier-naming): the names are the C header's.
long long stencilc_advance_v3(const stencilc_region *region, void *visit,
                              const void *parameters, void *exit_values) {
  // NOLINTEND(readability-identifier-naming)
  Words &W = *static_cast<Words *>(visit);
  if (W.Declined)
    return 0;
  if (!region->control.host_reexecutes)
    stencilc_resume(visit);
  const Int Steps =
      advance(W, *region, static_cast<const stencilc_value *>(parameters),
              static_cast<stencilc_value *>(exit_values));
  if (Steps <= 0)
    stencilc_resume(visit);
  return Steps;
}

static Verification &verificationOf(void *Visit) {
  return static_cast<Words *>(Visit)->State->verification();
}

// NOLINTBEGIN(readability-identifier-naming): the names are the C header's.
void stencilc_compare_integer(void *visit, const char *name,
                              long long as_written, long long optimized) {
  const RuntimeArithmetic Hidden;
  verificationOf(visit).compare(name, as_written, optimized);
}

void stencilc_compare_float(void *visit, const char *name, float as_written,
                            float optimized) {
  const RuntimeArithmetic Hidden;
  verificationOf(visit).compare(name, as_written, optimized);
}

void stencilc_compare_double(void *visit, const char *name, double as_written,
                             double optimized) {
  const RuntimeArithmetic Hidden;
  verificationOf(visit).compare(name, as_written, optimized);
}

void stencilc_swept(void *visit) {
  const RuntimeArithmetic Hidden;
  verificationOf(visit).swept();
}
// NOLINTEND(readability-identifier-naming)

// NOLINTNEXTLINE(readability-identifier-naming): the name is the C header's.
void stencilc_resume(void *visit) {
  if (Visit *State = static_cast<Words *>(visit)->State)
    State->resume();
  batchSignals().release();
  deliverEffects();
}

// NOLINTNEXTLINE(readability-identifier-naming): the name is the C header's.
void stencilc_hold(void *visit) {
  stencilc_resume(visit);
  batchSignals().hold();
}

// NOLINTNEXTLINE(readability-identifier-naming): the name is the C header's.
void stencilc_leave(void *visit) {
  stencilc_resume(visit);
  const Visit *State = static_cast<Words *>(visit)->State;
  if (!State)
    return;
  {
    const RuntimeArithmetic Hidden;
    delete State;
  }
  deliverEffects();
}
