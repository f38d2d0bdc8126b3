// Where a region's steps run: on this process's cores, by a spectral method, on
// MPI ranks, or on FPGAs. An invocation offers each batch of steps to its
// executors in a fixed order. The CPU comes last, and takes whatever is left.
#ifndef STENCILC_RUNTIME_EXECUTOR_EXECUTOR_H
#define STENCILC_RUNTIME_EXECUTOR_EXECUTOR_H

#include "executor/Log.h"
#include "predict/Predictor.h"

#include <optional>

// NOLINTNEXTLINE(readability-identifier-naming): the name is the C header's.
struct stencilc_executor {};

namespace stencilc::runtime {

/// The steps that one call of the entry runs. They count from 0.
struct Batch {
  const Instance &Inst;
  const Request &Asked;
  const Choice &Chosen; ///< The predictor's, for this process alone.
  Int Steps = 0;        ///< One past the last step that may be run.
  Int Limit = 0;        ///< The steps that remain of the loop, at most.
  int Traps = 0; ///< The floating-point exceptions that the program traps.
  /// The least `cost` of the executors that come after the one that is asked.
  double RivalSeconds = 0;
  /// Set by an executor that has skipped some of the steps.
  const Strategy *SkippedBy = nullptr;
  /// Set by an executor that is not stepwise, if the last step that it ran met
  /// the convergence test.
  bool Stopped = false;
};

/// An executor lives for one invocation of a region. Once it has finished, the
/// program's arrays hold everything that it computed.
class Executor : public stencilc_executor {
public:
  Executor() = default;
  Executor(const Executor &) = delete;
  virtual ~Executor() = default;

  /// A stepwise executor gets batches of about half a second, and computes all
  /// their steps through repeated calls of `run` and `reduce`. Any other gets
  /// one call of `run` with all the steps, and leaves those that it does not
  /// take to the next executor.
  virtual bool isStepwise() const = 0;

  // For each batch, the functions from here to `release` are called in this
  // order. Only `accepts` and `cost` are called if the executor is passed over.

  virtual bool accepts(const Batch &Next) = 0;
  /// The predicted seconds of a step, transfers included. An executor that
  /// costs more than a later one is passed over; with 0 it never is.
  virtual double cost(const Batch &Next) const = 0;
  /// Brings the data to where the steps will run. False if that fails, and the
  /// program's arrays are then up to date. The batch lives until `release`.
  virtual bool acquire(Batch &Next) = 0;
  /// Computes the first of these steps without their reductions, and returns
  /// how many. A stepwise executor computes at least one.
  virtual Int run(Range Steps) = 0;
  /// Computes a step with its reductions. False if the step must instead run as
  /// written, which it still can.
  virtual bool reduce(Int /*Step*/, stencilc_value * /*Reduced*/) {
    return false;
  }
  /// After `reduce`: how many of the steps that follow are sure not to meet the
  /// convergence test, and so need no reductions.
  virtual Int lookAhead(Range /*Steps*/) { return 0; }
  /// Ends the batch after step `Steps - 1`, which had these reductions. Results
  /// may stay where they are for as long as host code cannot look at them.
  virtual void release(Int /*Steps*/, const stencilc_value * /*Reduced*/) {}

  // For an executor with memory of its own.

  /// Whether it holds results that the program's arrays lack.
  virtual bool holdsResults() const { return false; }
  /// Brings them there, between two batches.
  virtual void synchronize() {}

  // For an executor that works together with other processes.

  /// Whether even a small region must not run as written.
  virtual bool insists() const { return false; }
  /// This process's part of the `Most` threads that it could start.
  virtual int threads(int Most) const { return Most; }
  /// Lets the processes agree on the length of a batch. It is called once in
  /// each call of the entry, with the steps that this process could run: 0 if
  /// this step runs as written, and -1 if all the remaining ones do. Returns
  /// the agreed number, or nothing if this executor does not decide it.
  virtual std::optional<Int> agree(const stencilc_value * /*Parameters*/,
                                   Int /*Steps*/) {
    return std::nullopt;
  }

  /// Called last. Adds the executor's work to the record.
  virtual void finish(Record & /*Log*/) {}
};

} // namespace stencilc::runtime

#endif
