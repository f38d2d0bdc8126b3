// The functions that call sites reach. A region that is too small to gain
// turns back here, before anything is allocated or the machine is examined.
#include "core/Machine.h"
#include "core/Visit.h"

#include <cerrno>
#include <new>

using namespace stencilc::runtime;

namespace {

/// The words that the call site keeps.
struct [[gnu::may_alias]] Words {
  Int Declined;
  Visit *State;
};
static_assert(sizeof(Words) <= STENCILC_VISIT_WORDS * sizeof(Int));

/// The loop as written would not have changed errno.
struct ErrnoKeeper {
  int Saved = errno;
  ~ErrnoKeeper() { errno = Saved; }
};

Visit *stateOf(Words &W, const stencilc_region &Region) {
  if (!W.State)
    W.State = new (std::nothrow) Visit(Region);
  return W.State;
}

Ranks *ranksOf(Words &W, const stencilc_region &Region) {
  return spreadingOf(Region) && stateOf(W, Region) ? W.State->ranks() : nullptr;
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

} // namespace

// NOLINTBEGIN(readability-identifier-naming): the names are the C header's.
long long stencilc_advance(const stencilc_region *region, void *visit,
                           const void *parameters, void *exit_values) {
  // NOLINTEND(readability-identifier-naming)
  constexpr double MostSmallUpdates = 20000;
  const stencilc_region &Region = *region;
  Words &W = *static_cast<Words *>(visit);
  if (W.Declined || Region.version > STENCILC_KERNEL_VERSION)
    return 0;
  const ErrnoKeeper Keeper;
  if (const auto Answer =
          W.State ? W.State->verification().takeStep() : std::nullopt)
    return *Answer;
  const auto *Parameters = static_cast<const stencilc_value *>(parameters);
  if (!Parameters)
    return decline(W, Region, Parameters, "no-kernel", true);
  if (settings().AsWritten)
    return decline(W, Region, Parameters, "asked", true);

  const stencilc_block Block = {Parameters, nullptr, nullptr, nullptr, 0};
  if (const char *Failed = Region.check ? Region.check(&Block, 0) : nullptr)
    return decline(W, Region, Parameters, Failed, false);
  const Int Limit =
      Region.steps ? std::min(Region.steps(&Block), Unbounded) : Unbounded;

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
      !Region.steady && !stencilc::fpga::clusterOf(Region) &&
      forcedStrategy(Region) == STENCILC_ORIGINAL &&
      !(ranksOf(W, Region) && ranksOf(W, Region)->insists()))
    return decline(W, Region, Parameters, "small", Limit > 1);
  if (HasEmptyStage)
    return decline(W, Region, Parameters, "empty-sweep", false);
  if (!stateOf(W, Region))
    return 0;
  return W.State->advance(
      Parameters, Limit,
      {Bounds.data(), static_cast<size_t>(Region.stage_count)}, Rings,
      static_cast<stencilc_value *>(exit_values));
}

static Verification &verificationOf(void *Visit) {
  return static_cast<Words *>(Visit)->State->verification();
}

// NOLINTBEGIN(readability-identifier-naming): the names are the C header's.
void stencilc_compare_integer(void *visit, const char *name,
                              long long as_written, long long optimized) {
  const ErrnoKeeper Keeper;
  verificationOf(visit).compare(name, as_written, optimized);
}

void stencilc_compare_float(void *visit, const char *name, float as_written,
                            float optimized) {
  const ErrnoKeeper Keeper;
  verificationOf(visit).compare(name, as_written, optimized);
}

void stencilc_compare_double(void *visit, const char *name, double as_written,
                             double optimized) {
  const ErrnoKeeper Keeper;
  verificationOf(visit).compare(name, as_written, optimized);
}

void stencilc_swept(void *visit) {
  const ErrnoKeeper Keeper;
  verificationOf(visit).swept();
}
// NOLINTEND(readability-identifier-naming)

void stencilc_resume(void *) {}

// NOLINTNEXTLINE(readability-identifier-naming): the name is the C header's.
void stencilc_leave(void *visit) {
  const ErrnoKeeper Keeper;
  delete static_cast<Words *>(visit)->State;
}
