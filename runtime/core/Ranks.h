// What a visit asks of the MPI library. A region reaches that library through
// its descriptor, so a program that has no such region links none of it.
#ifndef STENCILC_RUNTIME_CORE_RANKS_H
#define STENCILC_RUNTIME_CORE_RANKS_H

#include "core/Log.h"
#include "cpu/Sweep.h"
#include "predict/Predictor.h"
#include "stencilc/spread.h"

#include <memory>

namespace stencilc::runtime {

/// The steps that one call of the entry runs.
struct Chunk {
  const Instance &Inst;
  const Request &Asked;
  const Choice &Chosen; ///< For this process alone.
  Int Steps = 0;
  Int Limit = 0; ///< The steps that remain of the loop, at most.
};

/// The other ranks, for the length of one visit. Once it is destroyed, the
/// program's arrays hold everything that they computed.
class Ranks {
public:
  virtual ~Ranks() = default;

  /// Whether even a small region must not run as written.
  virtual bool insists() const = 0;

  /// This rank's part of the `Most` threads that it could start.
  virtual int threads(int Most) const = 0;

  /// Called once in each call of the entry with the steps that this rank could
  /// run: 0 if the step runs as written, and -1 if all the rest do. Returns how
  /// many of them to run.
  virtual Int agree(const stencilc_value *Parameters, Int Steps) = 0;

  /// How many times faster the ranks would compute the chunk than this one; or
  /// 0 if its steps must not be skipped here.
  virtual double gainOverSkipping(const Chunk &Next) = 0;

  /// Whether the ranks take the rest of the chunk. If they do, `compute` and
  /// `fold` stand for the visit's own until `end`.
  virtual bool begin(const Chunk &Next, stencilc_strategy SkippedBy) = 0;
  /// Returns how many of the steps it computed, at least one.
  virtual Int compute(Int First, Int Count) = 0;
  virtual void fold(Int Step, stencilc_value *Reduced) = 0;
  virtual void end(Int Steps, const stencilc_value *Reduced) = 0;

  /// Between two chunks: makes the program's arrays hold all that was computed.
  virtual void gather() = 0;

  /// Called last. Adds the ranks' work to the record, but for the count of
  /// the steps that `fold` took.
  virtual void finish(Record &Log) = 0;
};

inline std::unique_ptr<Ranks> openRanks(const stencilc_region &Region) {
  const stencilc_mpi *How = Region.mpi;
  return std::unique_ptr<Ranks>(
      How ? reinterpret_cast<Ranks *>(How->open(&Region)) : nullptr);
}

} // namespace stencilc::runtime

#endif
