// Loops on the threads that the caller's team provides.
#ifndef STENCILC_SPECTRAL_PARALLEL_H
#define STENCILC_SPECTRAL_PARALLEL_H

#include "base/FunctionRef.h"
#include "spectral/Problem.h"

#include <atomic>
#include <functional>

namespace stencilc::spectral {

/// Fewer cells than this do not repay waking a thread.
constexpr int64_t CellsPerThread = 16384;

/// Runs `Worker` once on each of at most `Threads` threads. An exception on any
/// of them is rethrown. The caller must be in the default floating-point
/// environment, and the other threads are put in it.
void runOnTeam(const ThreadTeam &Team, int Threads,
               runtime::FunctionRef<void()> Worker);

/// Hands out the indices of a loop, `Grain` at a time, to the threads that ask.
class WorkQueue {
public:
  WorkQueue(int64_t Count, int64_t Grain) : Count(Count), Grain(Grain) {}

  /// Calls `Body` on indices until none are left.
  template <typename Function> void forEach(Function Body) {
    for (int64_t Lo; (Lo = Next.fetch_add(Grain)) < Count;)
      for (int64_t At = Lo; At < std::min(Count, Lo + Grain); ++At)
        Body(At);
  }

private:
  int64_t Count, Grain;
  std::atomic<int64_t> Next = 0;
};

/// `runOnTeam` with a shared queue of `Count` items of about `Cells` cells
/// each. A small loop runs on the calling thread alone.
void runInParallel(const ThreadTeam &Team, int64_t Count, int64_t Cells,
                   const std::function<void(WorkQueue &)> &Worker);

/// Consecutive points along a grid's last axis, few enough to be a unit of
/// work.
struct Segment {
  Point Start;
  int64_t Length;
};

/// The segments that cover a grid, in the order of storage. Each starts a whole
/// number of cache lines into its row.
class Segments {
public:
  static constexpr int64_t Longest = 2048;
  explicit Segments(const Point &Extent)
      : Extent(Extent), PerRow((Extent[2] + Longest - 1) / Longest),
        Length(PerRow == 1 ? Extent[2]
                           : (Extent[2] - 1) / (8 * PerRow) * 8 + 8) {
    PerRow = (Extent[2] + Length - 1) / Length;
  }

  int64_t count() const { return Extent[0] * Extent[1] * PerRow; }
  int64_t length() const { return Length; }
  int64_t perRow() const { return PerRow; }
  /// Segment `Index[2]` of the row at `Index[0]` and `Index[1]`.
  Segment at(const Point &Index) const {
    const int64_t Lo = Index[2] * Length;
    return {{Index[0], Index[1], Lo}, std::min(Length, Extent[2] - Lo)};
  }
  Segment operator[](int64_t Number) const {
    const int64_t Row = Number / PerRow;
    return at({Row / Extent[1], Row % Extent[1], Number % PerRow});
  }

private:
  Point Extent;
  int64_t PerRow, Length;
};

void forEachSegment(const ThreadTeam &Team, const Point &Extent,
                    const std::function<void(const Segment &)> &Body);

} // namespace stencilc::spectral

#endif
