// What the user's loop needs to go through a batch's steps again, after tiles
// have run them: each step's exit values, and the values of the elements that
// its statements read. See `stencilc_replay` in stencilc/replay.h.
#ifndef STENCILC_RUNTIME_INVOCATION_REPLAY_H
#define STENCILC_RUNTIME_INVOCATION_REPLAY_H

#include "cpu/WriteLog.h"

namespace stencilc::runtime {

class Replay {
public:
  /// Prepares for a batch of at most `Steps` steps, and reduces them to those
  /// that can be replayed. Returns the reason if none can. Throws
  /// `std::bad_alloc`.
  const char *plan(const Instance &Inst, Int &Steps);
  /// Whether the steps must pass through `keep` or `stores`, as only those on
  /// this process's cores do.
  bool observesSteps() const { return KeepsReductions || !Stores.empty(); }

  void keep(Int Step, const stencilc_value *Reduced);
  WriteLog &stores() { return Stores; }

  /// After `Steps` steps, the last of which had these reductions, goes back to
  /// the first.
  void begin(const Instance &Inst, Int Steps, const stencilc_value *Reduced,
             stencilc_value *ExitValues);
  void nextStep(stencilc_value *ExitValues);
  /// The current step's stages before this place are over.
  void reveal(int Place);
  /// Leaves the arrays as the last step did.
  void end();

private:
  const char *planRanges(const Instance &Inst, Int &Steps);

  std::span<const int> Places; ///< Of the stages.
  WriteLog Stores;
  bool KeepsReductions = false;
  size_t ReductionCount = 0, ExitCount = 0;
  /// For each step: whether it kept its reductions; those; its exit values.
  std::vector<bool> IsKept;
  std::vector<stencilc_value> Reductions, Exits;
  Int Current = 0;
  Int Count = 0; ///< The steps that are being replayed, or 0.
};

} // namespace stencilc::runtime

#endif
