// Diamond tiles along the decomposed axis, and the subdomain that a rank tiles.
//
// Time is cut into bands of `Height` steps. A separator between two tiles
// follows the hyperplane t - x through one band and t + x through the next, so
// it zigzags about a fixed row, and its neighbours do so in the opposite phase.
// A tile grows through one band and shrinks through the next: it is a diamond,
// with flat ends where its separators lie farther apart than they must.
// Subdomains of any size can therefore be filled. Row n of the tiles covers
// bands n - 1 and n, and holds the tiles of n's parity.
//
// One separator lies at the interface between two ranks. The tiles on its two
// sides take turns, and each reaches into the other rank's rows. No other tile
// accesses the halo around the interface, so that halo passes back and forth as
// one message for each row of tiles, and it is up to date only on the rank that
// owns it at the time.
#ifndef STENCILC_RUNTIME_MPI_DIAMONDS_H
#define STENCILC_RUNTIME_MPI_DIAMONDS_H

#include "executor/Executor.h"
#include "mpi/BoundJob.h"
#include "mpi/Cluster.h"

namespace stencilc::runtime::mpi {

/// One operation of a step: either a stage or an exchange of halos. The other
/// number is -1.
struct Operation {
  int Stage = -1, Exchange = -1;
};

/// The axis along which the distributed strategy cuts diamonds, or -1.
inline int diamondAxis(const Instance &Inst) {
  return tiling::distributedStrategy().LeadingAxis(Inst.Space.Hyperplanes);
}

struct Diamonds {
  Int Height = 0; ///< 0 if the steps are swept.
  Int Slope = 1;
  Int Spacing = 0; ///< The rows between two separators, at least.
  Int Margin = 0;  ///< How far a tile's accesses pass a separator.
  /// Wavefronts inside a tile, outermost first.
  struct WavefrontSize {
    int Axis = 0;
    Int Depth = 0;
  };
  std::array<WavefrontSize, MaxAxes> Wavefronts{};
  int WavefrontCount = 0;

  /// Lowers the diamonds as far as possible without needing another band for
  /// `Steps` steps, so that the last band is not much lower than the others.
  void balanceHeight(Int Steps) {
    Height = ceilDiv(Steps, ceilDiv(Steps, Height));
  }
  /// The rows that a separator moves through in one band.
  Int swing() const { return Slope * Height; }
  /// The rows around an interface that the tiles on both its sides access.
  Range haloAt(Int Row) const {
    return widened({Row, Row}, ceilDiv(swing(), 2) + Margin);
  }
};

/// The predictor's sizes for diamonds along `Axis`, which must then be fitted.
/// `Spacing` is half their width.
Diamonds predictDiamonds(const Batch &Next, int Axis, const Cluster &Ranks);

/// What limits the size of the diamonds.
struct DiamondLimits {
  int Axis = 0;
  int Operations = 0; ///< In a step. Each has a shift in every hyperplane.
  Int Radius = 0;   ///< From a point to the farthest element that it accesses.
  Int Thinnest = 0; ///< The fewest rows of any subdomain.
  bool SizeIsFixed = false; ///< The user has asked for a tile size.
};

/// Gives the diamonds the slope of the hyperplanes, and a height that the
/// thinnest subdomain has room for. The height becomes 0 if there is none.
void fitDiamonds(Diamonds &D, const tiling::HyperplaneSet &Hyperplanes,
                 const DiamondLimits &Limits);

/// The diamonds' sizes in the form that the log prints.
Configuration configurationOf(const Diamonds &D, int Axis, int Threads);

struct Interface {
  int Peer = -1; ///< The neighbour's rank; -1 where the grid ends.
  /// The job that holds the neighbour's rows; null if they simply continue this
  /// rank's arrays. Its row x is this rank's row x + Shift.
  const BoundJob *Neighbour = nullptr;
  Int Shift = 0;
};

/// The rows that a rank owns, and all that it needs to tile them.
struct Subdomain {
  const BoundJob &Own;
  Range Rows;
  std::array<Interface, 2> Interfaces{}; ///< Below and above.
  std::vector<Operation> Operations{};
  /// They have one shift for each operation.
  tiling::HyperplaneSet Hyperplanes{};
  /// Exchange e of step t fills `Halo` rows of storage Fields[t % period][e],
  /// unless that is -1.
  std::vector<std::vector<int>> Fields{};
  Int Halo = 0;
};

/// Computes steps `First` to `First + Count - 1` together with the neighbours.
/// The halo around an interface must be up to date on both its ranks before,
/// and is so afterwards.
void runDiamonds(const Subdomain &Sub, const Diamonds &D, const Cluster &Ranks,
                 int Threads, Int First, Int Count, Statistics &Stats);

} // namespace stencilc::runtime::mpi

#endif
