// Diamonds along the divided axis, and a rank's part in them.
//
// Time is cut into bands of `Height` steps. A separator between two tiles
// follows the face t - x through one band and t + x through the next, so it
// zigzags about a fixed row, and its neighbours do so in the opposite phase. A
// tile grows through one band and shrinks through the next: it is a diamond,
// with flat ends where its separators lie farther apart than they must. Slabs
// of any size can therefore be filled. Row n of the tiles covers bands n - 1
// and n, and holds the tiles of n's parity.
//
// The separator between two ranks is a seam. The tiles on its two sides take
// turns, and each reaches into the other rank's rows. No other tile touches the
// zone about the seam, so the zone passes to and fro as one message for each
// row of tiles, and only the rank that holds it has it up to date.
#ifndef STENCILC_RUNTIME_MPI_DIAMONDS_H
#define STENCILC_RUNTIME_MPI_DIAMONDS_H

#include "executor/Executor.h"
#include "mpi/Cluster.h"
#include "mpi/View.h"

namespace stencilc::runtime::mpi {

/// What a step does, in order: a stage, or else an exchange of halos.
struct Operation {
  int Stage = -1, Exchange = -1;
};
constexpr int MaxOperations = STENCILC_MAX_STAGES + STENCILC_MAX_EXCHANGES;

/// Slope * step +- x + Shift[operation] falls along no dependence. There is no
/// such face if Slope is 0.
struct Face {
  int Slope = 0;
  std::array<int, MaxOperations> Shift{};
};

struct Faces {
  std::array<Face, MaxAxes> Rising{};
  Face Falling{}; ///< Along the divided axis.
};

/// The faces that the compiler proved, for a step that has only stages.
Faces facesOf(const Instance &Inst, int Axis);

/// The axis along which the distributed strategy cuts diamonds, or -1.
inline int diamondAxis(const Instance &Inst) {
  return tiling::distributedStrategy().LeadingAxis(Inst.Space.Hyperplanes);
}

struct Diamonds {
  Faces Along{};
  Int Height = 0; ///< 0 if the steps are swept.
  Int Slope = 1;
  Int Spacing = 0; ///< The rows between two separators, at least.
  Int Margin = 0;  ///< How far beyond a separator's path a tile may touch.
  /// Wavefronts inside a tile, outermost first.
  struct Front {
    int Axis = 0;
    Int Depth = 0;
  };
  std::array<Front, MaxAxes> Fronts{};
  int FrontCount = 0;

  /// Lowers the diamonds as far as it adds no band to `Steps` steps.
  void levelFor(Int Steps) { Height = ceilDiv(Steps, ceilDiv(Steps, Height)); }
  Int swing() const { return Slope * Height; }
  Range zoneAt(Int Seam) const {
    return widened({Seam, Seam}, ceilDiv(swing(), 2) + Margin);
  }
};

/// The predictor's sizes for diamonds along `Axis`, with no faces yet.
/// `Spacing` is half their width.
Diamonds predictDiamonds(const Batch &Next, int Axis, const Cluster &Ranks);

/// Gives the diamonds their faces, and a height that the thinnest slab has room
/// for. `Reach` is how far from a point the elements that it touches lie.
void fitDiamonds(Diamonds &D, const Faces &Along, int Axis, Int Reach,
                 Int Thinnest, bool SizeIsFixed);

/// For the log.
Configuration configurationOf(const Diamonds &D, int Axis, int Threads);

struct Seam {
  int Peer = -1; ///< None at a wall.
  /// The rows beyond the seam, if they are not simply further rows of the
  /// rank's own view. Its row x is this rank's row x + Shift.
  const View *Beyond = nullptr;
  Int Shift = 0;
};

struct Territory {
  const View &Own;
  Range Rows;
  std::array<Seam, 2> Seams{}; ///< Below and above.
  std::vector<Operation> Operations{};
  /// Exchange e of step t fills `Halo` rows of storage Fields[t % period][e],
  /// unless that is -1.
  std::vector<std::vector<int>> Fields{};
  Int Halo = 0;
};

/// Computes steps `First` to `First + Count - 1` together with the neighbours.
/// Both ranks at a seam must hold its zone before, and both do afterwards.
void runDiamonds(const Territory &T, const Diamonds &D, const Cluster &Ranks,
                 int Threads, Int First, Int Count, Tally &Spent);

} // namespace stencilc::runtime::mpi

#endif
