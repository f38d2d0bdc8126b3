// One invocation of a region: from entering its time loop to leaving it. The
// call site calls the entry many times in between, and each call runs one
// batch.
#ifndef STENCILC_RUNTIME_INVOCATION_INVOCATION_H
#define STENCILC_RUNTIME_INVOCATION_INVOCATION_H

#include "invocation/Contest.h"
#include "invocation/Executors.h"
#include "invocation/Pace.h"
#include "invocation/RunAhead.h"
#include "invocation/Stepper.h"
#include "invocation/Verification.h"

namespace stencilc::runtime {

/// What the entry has found out about the steps that follow.
struct EntryState {
  const stencilc_value *Parameters;
  Int Limit; ///< The steps that remain of the loop, at most.
  /// As the region's `bounds` gave them.
  std::span<const Box> Domains;
  Box Periods;
  int Traps;    ///< The floating-point exceptions that the program traps.
  Turn Share{}; ///< The steps that the batch may take, and how.
};

class Invocation {
public:
  Invocation(const stencilc_region &Region, RegionCache &Kept);
  Invocation(const Invocation &) = delete;

  /// When the loop is left: ends the executors, and prints the log's line.
  void finish(double UpdatesAsWritten);

  /// Runs one batch, and returns what a `stencilc_entry` does.
  Int advance(const EntryState &Entry, stencilc_value *ExitValues);

  /// When the program's scalars agree with the arrays, before any handler runs.
  void resume();

  /// Notes steps that run as written, and returns 0.
  Int decline(const char *Reason, Int Steps = 1);
  /// The same for steps that do so only to be timed.
  void noteProbes(Int Steps);

  BatchTraits lastBatch() const;

  /// `Executor::agree` and `Executor::insists`, over all the executors.
  std::optional<Int> agree(const stencilc_value *Parameters, Int Steps);
  bool insists() const;

  bool hasRun() const { return Host.Log.Updates > 0; }
  const Record &log() const { return Host.Log; }
  /// The name of the main strategy, once a batch has run.
  const char *strategySoFar() const;
  /// Why the last call of `advance` ran no batch.
  const char *lastReason() const { return LastReason; }

  Verification &verification() { return Verifier; }
  Replay &replay() { return Recorder; }

private:
  void beginTurn(const Turn &Next);
  Horizon plan(const EntryState &Entry);
  Int pacedSteps(Int Steps, int Traps) const;
  void holdSignals(Int Steps);
  bool anyHoldsResults() const;
  bool offer(Executor *const *Place, Batch &Next);
  Int runBatch(Batch Next, std::optional<Int> Agreed);

  const stencilc_region &Region;
  HostState Host;
  Executors Chain;
  Replay Recorder;
  Stepper Stepwise{Host, Chain.Cpu, Recorder};
  Verification Verifier;
  Pace Pacer;
  Turn Share;
  int MostThreads = 1;
  const char *LastReason = nullptr;
  /// The last batch was cut short to be timed, after the executors that are not
  /// stepwise had declined it. They are not asked again so soon.
  bool FollowsSample = false;
  bool HasSkipped = false; ///< Steps or points at rest, in the last batch.
  bool TeamHoldsSignals = false;
};

/// The strategy that the environment or the source insists on, if it applies;
/// or null.
const Strategy *forcedStrategy(const stencilc_region &Region);

} // namespace stencilc::runtime

#endif
