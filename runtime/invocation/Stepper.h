// Runs a batch on a stepwise executor, with the reductions that its steps need.
//
// Tiles compute the reductions of many steps at once, and the loop's control
// then goes through those steps in order. If one of them proves to be the last,
// or its result is in doubt, the arrays go back to a checkpoint. The steps
// before it run again, and it runs alone.
#ifndef STENCILC_RUNTIME_INVOCATION_STEPPER_H
#define STENCILC_RUNTIME_INVOCATION_STEPPER_H

#include "cpu/Checkpoint.h"
#include "cpu/ObservedSteps.h"
#include "invocation/Extrapolation.h"
#include "invocation/Replay.h"

namespace stencilc::runtime {

class Stepper {
public:
  Stepper(HostState &Host, const Executor &Cpu, Replay &Recorder)
      : Host(Host), Cpu(Cpu), Recorder(Recorder) {}

  /// Returns one past the last step that ran, whose reductions are then in
  /// `Host.Reduced`.
  Int run(Executor &On, Range Steps);

private:
  /// Steps to tile together.
  struct Band {
    std::vector<bool> Reduces; ///< For each step.
    bool MayBeUndone = false;
  };

  unsigned demandAt(Int Step) const;
  bool keepsOrder() const;
  Int stepsUnread(Int First) const;
  Int stepsThatGoOn(Range Steps);
  bool goesOn(Int Step, unsigned Demand, const stencilc_value *Reduced) const;
  bool finishStep(Int Step, const stencilc_value *Reduced);
  void noteReductions(Int Step);
  void compute(Range Steps);
  bool reduce(Int Step);
  Int lookAhead(Int First);
  Band planBand(Int First);
  Int acceptSteps(Range Steps, const PartialResults &Partial);
  Int runBand(Int First);

  HostState &Host;
  const Executor &Cpu;
  Replay &Recorder;

  // For the current batch.
  Executor *Current = nullptr;
  Int End = 0;
  bool Tiles = false; ///< Whether it may run bands.

  Checkpoint Saved;
  bool HasNoCheckpoint = false;
  Extrapolation Trend;
  Int Elapsed = 0;    ///< The steps of earlier batches.
  Int LastUndone = 0; ///< The step at which a band last went wrong, likewise.
  int Mistakes = 0;
};

} // namespace stencilc::runtime

#endif
