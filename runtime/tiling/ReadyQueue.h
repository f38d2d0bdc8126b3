// The tiles that are ready to run, and the threads that share each of them.
//
// Tiles wait in a FIFO queue, as in Malas et al.'s MWD (SISC 2015). A group of
// threads runs a tile as shares of consecutive steps, which form a pipeline
// along the tile's outermost wavefront (Wellein et al., COMPSAC 2009).
#ifndef STENCILC_RUNTIME_TILING_READYQUEUE_H
#define STENCILC_RUNTIME_TILING_READYQUEUE_H

#include "tiling/Hyperplanes.h"

#include <atomic>
#include <vector>

namespace stencilc::tiling {

/// One thread's share of a tile: some of its consecutive steps.
struct Task {
  int Tile = -1; ///< Negative for no task.
  int Share = 0;
};

/// Only the constructor allocates. The caller's mutex must guard all but the
/// functions of the pipeline.
class ReadyQueue {
public:
  /// Tiles are numbered from 0 to `Tiles - 1`.
  ReadyQueue(size_t Tiles, int Shares);

  int shares() const { return Shares; }

  /// An urgent tile goes before all others. A tile that has finished may be
  /// pushed again.
  void push(int Tile, bool Urgent = false);

  /// `Offered` is a group's own state: the next share of the tile that it has
  /// begun. Shares go out in order, so the one that a share follows in the
  /// pipeline has always been taken.
  bool hasTaskFor(const Task &Offered) const {
    return Offered.Tile >= 0 || Waiting > 0;
  }
  Task take(Task &Offered);

  /// Ends a share, and returns whether that ended its tile.
  bool finish(const Task &Done) { return --Unfinished[Done.Tile] == 0; }

  /// The pipeline. A share calls `advance` when it starts, and again after each
  /// position of the wavefront.
  void advance(const Task &Own) {
    if (Shares > 1)
      ++Progress[slotOf(Own)];
  }
  /// Whether the share before has passed `Position`, and the one after, if it
  /// has started, is fewer than `MostLead` positions behind.
  bool mayRun(const Task &Own, Int Position, Int MostLead = Unbounded) const;

private:
  size_t slotOf(const Task &Own) const {
    return static_cast<size_t>(Own.Tile) * Shares + Own.Share;
  }

  int Shares;
  std::vector<int> Circular; ///< `Waiting` tiles, from `Head` on.
  size_t Head = 0, Waiting = 0;
  std::vector<int> Unfinished;            ///< Shares, by tile.
  std::vector<std::atomic<Int>> Progress; ///< The calls of `advance`, by share.
};

} // namespace stencilc::tiling

#endif
