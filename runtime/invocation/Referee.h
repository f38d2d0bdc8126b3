// Keeps a region's contests, and times their turns.
#ifndef STENCILC_RUNTIME_INVOCATION_REFEREE_H
#define STENCILC_RUNTIME_INVOCATION_REFEREE_H

#include "invocation/Contest.h"

#include <optional>
#include <vector>

namespace stencilc::runtime {

/// A turn lasts from one call of the entry to the next, or to the loop's end,
/// so it includes the host code of its steps whoever runs their sweeps.
class Referee {
public:
  /// As `Contest::next`, where at most `Limit` steps remain. An invocation
  /// stays with the contest of its first turn.
  Turn beginTurn(double Estimate, Int Ahead, Int Limit);
  /// The entry has run a batch in this turn.
  void noteBatch(Int Steps, const BatchTraits &Traits);
  /// The user's loop has caught up with that batch.
  void noteResumed() {
    if (StopsOnResume)
      stopClock();
  }
  /// Later invocations will run so many steps of this turn without asking.
  void noteBypassed(Int Steps) { Current->ran(Steps); }
  /// Does nothing if no turn has begun.
  void endTurn(Int StepsAsWritten);
  void endInvocation() { Current = nullptr; }

  /// Whether this invocation has had a turn.
  bool hasBegun() const { return Current; }
  bool isProbing() const {
    return Running && Running->IsSample &&
           Running->Runs == Contender::AsWritten;
  }

private:
  Contest &contestFor(double Estimate, Int Limit);
  void stopClock();

  std::vector<std::pair<int, Contest>> Contests; ///< By size and length.
  Contest *Current = nullptr;

  std::optional<Turn> Running;
  Int BatchSteps = 0, ProbeLength = 0;
  BatchTraits Batch;
  bool StopsOnResume = false;
  double Start = 0, ThreadStart = 0;
  std::optional<double> Seconds;
};

} // namespace stencilc::runtime

#endif
