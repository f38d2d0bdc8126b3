// STENCILC_VERIFY=1: each run of steps is done twice, from the same start.
//
// Only the user's loop can run a step as written, and only in the user's
// arrays. So the optimised steps go first, and their result is swapped with
// a copy of their input. The loop then runs the same steps. In the last of them
// the scalars and the arrays are compared, and the program goes on with the
// optimised ones, so that it prints what it prints without the setting.
#ifndef STENCILC_RUNTIME_INVOCATION_VERIFICATION_H
#define STENCILC_RUNTIME_INVOCATION_VERIFICATION_H

#include "executor/Log.h"
#include "invocation/Snapshot.h"

#include <optional>
#include <string>

namespace stencilc::runtime {

class Verification {
public:
  /// Before at most `Steps` optimised steps.
  void save(const Instance &Inst, Int Steps);
  /// After `Steps` optimised steps. If it restores the arrays, so that the loop
  /// repeats those steps as written, it returns the entry's result.
  std::optional<Int> rewind(const Instance &Inst, Int Steps,
                            const stencilc_value *Reduced);

  /// At the top of a step. Returns the entry's result if this is one of the
  /// steps to repeat as written.
  std::optional<Int> takeStep();
  /// Compares a scalar in the last repeated step with its optimised value.
  template <typename T>
  void compare(const char *Name, T AsWritten, T Optimized) {
    const double Error =
        relativeGap(gapBetween(AsWritten, Optimized), std::fabs(AsWritten));
    noteScalar(Name, Error, agreementOf<T>(Error));
  }
  /// After the last sweep of a step that ran as written.
  void swept();
  /// The entry ran no step after all.
  void discard() { State = Phase::Idle; }

  /// When the loop is left.
  void report(const stencilc_region &Region, const Record &Log);
  /// The time that the invocation would not otherwise have taken.
  double secondsAdded() const { return Added; }

private:
  /// Ends a repetition, which is compared unless there is a reason not to.
  void endRepetition(const char *WhyNot);
  void endRepetitionLate();
  void noteScalar(const char *Name, double Error, Agreement Level);
  void watchScalars(const Instance &Inst);
  void compareWatched();

  /// Bytes that the loop reads and that the steps are taken to leave alone.
  struct Watched {
    const void *Address;
    std::string Bytes;
  };

  Snapshot Copy;
  std::vector<Watched> WatchedScalars;
  enum class Phase { Idle, Saved, Repeating } State = Phase::Idle;
  Int Repeated = 0;
  Int Left = 0;              ///< Of those, the steps that have not begun.
  bool HostRunsNext = false; ///< Host code runs after the last of them.
  double PhaseStart = 0, PendingSeconds = 0;

  Int Compared = 0, Scalars = 0;
  double Largest = 0, Relative = 0, WorstCell = 0, WorstScalar = 0;
  const char *WorstScalarName = nullptr;
  Agreement Overall = Agreement::Identical;
  double OptimizedSeconds = 0, AsWrittenSeconds = 0, Added = 0;
  const char *NotCompared = nullptr; ///< Why some optimised steps were not.
};

} // namespace stencilc::runtime

#endif
