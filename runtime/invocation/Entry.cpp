// The functions that call sites reach. A region that is too small to gain
// turns back here, before anything is allocated or the machine is examined.
#include "base/Machine.h"
#include "core/Effects.h"
#include "core/Signals.h"
#include "invocation/Invocation.h"

#include <new>

using namespace stencilc;
using namespace stencilc::runtime;

namespace {

/// What the call site keeps for one invocation.
struct [[gnu::may_alias]] CallSite {
  Int Declined; ///< Every step from here on runs as written.
  Invocation *State;
};
static_assert(sizeof(CallSite) <= STENCILC_INVOCATION_WORDS * sizeof(Int));

/// Null if there is no memory for it.
Invocation *stateOf(CallSite &Site, const stencilc_region &Region) {
  if (!Site.State)
    Site.State = new (std::nothrow) Invocation(Region);
  return Site.State;
}

/// `Final` is for a reason that later steps will have too.
Int decline(CallSite &Site, const stencilc_region &Region,
            const stencilc_value *Parameters, const char *Reason, bool Final) {
  Site.Declined = Final;
  if ((settings().Log || settings().Verify || Site.State) &&
      stateOf(Site, Region))
    Site.State->decline(Reason);
  if (Parameters && hasRemoteExecutor(Region) && stateOf(Site, Region))
    Site.State->agree(Parameters, Final ? -1 : 0);
  return 0;
}

/// An upper bound on the point updates in `Steps` steps.
double mostUpdates(const stencilc_region &Region, std::span<const Box> Domains,
                   Int Steps) {
  double Points = 0;
  for (int Stage = 0; Stage < Region.stage_count; ++Stage) {
    const stencilc_stage &S = Region.stages[Stage];
    Box Widest = Domains[Stage];
    for (int Axis = 0; Axis < MaxAxes; ++Axis)
      if (const Int Growth = S.hi_per_step[Axis] - S.lo_per_step[Axis];
          Growth > 0)
        Widest.hi[Axis] += Growth * std::min<Int>(Steps - 1, INT32_MAX);
    Points += pointsIn(Widest);
  }
  return Points * static_cast<double>(Steps);
}

bool hasEmptyStage(const stencilc_region &Region,
                   std::span<const Box> Domains) {
  for (int Stage = 0; Stage < Region.stage_count; ++Stage)
    if (const stencilc_stage &S = Region.stages[Stage];
        isEmpty(Domains[Stage]) && !S.optional && !moves(S) && !S.locate)
      return true;
  return false;
}

/// Whether the runtime is to take even a loop that is too small to gain. The
/// last steps of a long invocation are such a case, since its set-up is already
/// paid.
bool takesSmallLoop(CallSite &Site, const stencilc_region &Region) {
  return (Site.State && Site.State->hasRun()) || Region.request.steady ||
         forcedStrategy(Region) ||
         (hasRemoteExecutor(Region) && stateOf(Site, Region) &&
          Site.State->insists());
}

Int advance(CallSite &Site, const stencilc_region &Region,
            const stencilc_value *Parameters, stencilc_value *ExitValues) {
  constexpr double MostSmallUpdates = 20000;
  const RuntimeArithmetic Hidden;
  if (const auto Answer =
          Site.State ? Site.State->verification().takeStep() : std::nullopt)
    return *Answer;
  if (!Parameters)
    return decline(Site, Region, Parameters, "no-kernel", true);
  if (settings().Strategy == &tiling::AsWritten)
    return decline(Site, Region, Parameters, "asked", true);

  const stencilc_block Block = {Parameters, nullptr, nullptr, nullptr, 0};
  if (const char *Failed =
          Region.guards.check ? Region.guards.check(&Block, 0) : nullptr)
    return decline(Site, Region, Parameters, Failed, false);
  const Int Limit = Region.control.steps
                        ? std::min(Region.control.steps(&Block), Unbounded)
                        : Unbounded;

  std::array<Box, STENCILC_MAX_STAGES> Bounds;
  const std::span<const Box> Domains(Bounds.data(), Region.stage_count);
  Box Periods{};
  Region.bounds(&Block, Bounds.data(), &Periods);
  if (mostUpdates(Region, Domains, Limit) <= MostSmallUpdates &&
      !takesSmallLoop(Site, Region))
    return decline(Site, Region, Parameters, "small", Limit > 1);
  if (Limit < 1 || hasEmptyStage(Region, Domains))
    return decline(Site, Region, Parameters, "empty-sweep", false);
  if (!stateOf(Site, Region))
    return 0;
  return Site.State->advance(
      {Parameters, Limit, Domains, Periods, Hidden.traps()}, ExitValues);
}

} // namespace

// NOLINTBEGIN(readability-identifier-naming): the names are the C header's.
long long stencilc_advance_v3(const stencilc_region *region, void *invocation,
                              const void *parameters, void *exit_values) {
  // NOLINTEND(readability-identifier-naming)
  CallSite &Site = *static_cast<CallSite *>(invocation);
  if (Site.Declined)
    return 0;
  if (!region->control.host_reexecutes)
    stencilc_resume(invocation);
  const Int Steps =
      advance(Site, *region, static_cast<const stencilc_value *>(parameters),
              static_cast<stencilc_value *>(exit_values));
  if (Steps <= 0)
    stencilc_resume(invocation);
  return Steps;
}

static Verification &verificationOf(void *Words) {
  return static_cast<CallSite *>(Words)->State->verification();
}

// NOLINTBEGIN(readability-identifier-naming): the names are the C header's.
void stencilc_compare_integer(void *invocation, const char *name,
                              long long as_written, long long optimized) {
  const RuntimeArithmetic Hidden;
  verificationOf(invocation).compare(name, as_written, optimized);
}

void stencilc_compare_float(void *invocation, const char *name,
                            float as_written, float optimized) {
  const RuntimeArithmetic Hidden;
  verificationOf(invocation).compare(name, as_written, optimized);
}

void stencilc_compare_double(void *invocation, const char *name,
                             double as_written, double optimized) {
  const RuntimeArithmetic Hidden;
  verificationOf(invocation).compare(name, as_written, optimized);
}

void stencilc_swept(void *invocation) {
  const RuntimeArithmetic Hidden;
  verificationOf(invocation).swept();
}
// NOLINTEND(readability-identifier-naming)

// NOLINTNEXTLINE(readability-identifier-naming): the name is the C header's.
void stencilc_resume(void *invocation) {
  if (Invocation *State = static_cast<CallSite *>(invocation)->State)
    State->resume();
  batchSignals().release();
  deliverEffects();
}

// NOLINTNEXTLINE(readability-identifier-naming): the name is the C header's.
void stencilc_hold(void *invocation) {
  stencilc_resume(invocation);
  batchSignals().hold();
}

// NOLINTNEXTLINE(readability-identifier-naming): the name is the C header's.
void stencilc_leave(void *invocation) {
  stencilc_resume(invocation);
  const Invocation *State = static_cast<CallSite *>(invocation)->State;
  if (!State)
    return;
  {
    const RuntimeArithmetic Hidden;
    delete State;
  }
  deliverEffects();
}
