// Decides by measurement whether the runtime's steps are faster than the loop
// as written, whose speed depends on a compiler that no model knows.
//
// The program's own steps are the samples, so none is computed twice. A round
// times a few batches, and then a few steps as written: the probes. If those
// are faster it times batches again, since the first may have met cold caches
// or a busy machine, and then batches on one thread. The winner takes the steps
// until the next round. Rounds become rarer geometrically.
//
// A few samples do not show how often a team waits for a thread that has lost
// its processor. So all batches on threads are timed, and the next round comes
// at once if together they have taken longer than the loop as written would.
//
// Only counts of steps decide which steps are probes, as long as the runtime
// wins and is not far slower than predicted. So such runs round alike.
#ifndef STENCILC_RUNTIME_INVOCATION_CONTEST_H
#define STENCILC_RUNTIME_INVOCATION_CONTEST_H

#include "base/Box.h"

#include <array>

namespace stencilc::runtime {

enum class Contender { Predicted, OneThread, AsWritten };

/// Who takes the next steps, and how many.
struct Turn {
  Contender Runs = Contender::Predicted;
  Int Steps = Unbounded;
  /// The steps are to be timed. A sample of the runtime's may be longer than
  /// asked, if cutting its batch would cost too much.
  bool IsSample = false;
  bool IsWatched = false; ///< The batch is to be timed, though no sample.
};

/// What is known about a batch besides its time.
struct BatchTraits {
  double PredictedSeconds = 0; ///< For a step.
  bool Tiled = false;          ///< Its tiles span several steps.
  bool Threaded = false, Skipped = false;
  /// Its tiles are predicted to be far ahead of any sweep, since they save
  /// traffic to memory that no compiler can.
  bool HasLead = false;
  Int Pass = 0; ///< If it packs, the steps that repay one copy of the cells.
};

/// The steps that a region must have before one of them is a probe, which may
/// take many times as long as the others.
constexpr Int stepsForAProbe(bool HasLead) { return HasLead ? 400 : 48; }
/// The same, if the runtime is far slower than predicted.
constexpr Int StepsForAnUrgentProbe = 12;

/// How many of the `Steps` that a batch could run are within the turn.
Int stepsOfTurn(const Turn &Share, Int Steps, const BatchTraits &Traits);

/// For the runs of a region that have about one size and length.
class Contest {
public:
  /// `Estimate` is `secondsAsWritten`, and at least `Ahead` steps are to come.
  Turn next(double Estimate, Int Ahead);

  /// Each turn ends with one of these, unless none of its steps ran.
  void ran(Int Steps) { Done += Steps; }
  void ranWatched(Int Steps, double Seconds);
  void ranBatch(Int Steps, double Seconds, const BatchTraits &Traits);
  void ranProbe(Int Steps, double Seconds) { addSample(Steps, Seconds); }

  /// The steps that a probe takes, so that a clock can tell their time.
  static Int probeLength(double Estimate);

private:
  enum class Phase { Timing, Probing, Retiming, TimingOneThread, Settled };

  Contender contender() const;
  double &best(Contender Who) { return Best[static_cast<int>(Who)]; }
  void addSample(Int Steps, double Seconds);
  void enter(Phase Next, int Samples);
  void startRound();
  double lostToStalls();
  void restartForStalls();
  void endPhase(Int Ahead);
  bool hasShortSteps() const;
  void decideOnProbes(Int Ahead);
  void settle(Contender Who, Int Until);
  Turn settledTurn(Int Ahead);

  Phase Now = Phase::Settled;
  Contender Winner = Contender::Predicted;
  int SamplesLeft = 0;
  Int Done = 0, NextRound = 0; ///< In steps.
  double Estimate = 0;         ///< That of the last turn.
  BatchTraits Batches;

  // Of this round. Times are in units of the estimate, as domains may change.
  std::array<double, 3> Best{}; ///< The least time of a step, by contender.
  double Spent = 0;
  bool HasStalled = false; ///< The mean time of the batches stands for them.
  // Of the batches that were watched since the round.
  double WatchedTime = 0;
  Int WatchedSteps = 0;
};

} // namespace stencilc::runtime

#endif
