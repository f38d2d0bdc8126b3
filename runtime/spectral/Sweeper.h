// Chebyshev's recurrence v[k + 1] = 2 F(v[k]) - v[k - 1] for a step F, run as a
// stencil of its own and tiled in time.
#ifndef STENCILC_SPECTRAL_SWEEPER_H
#define STENCILC_SPECTRAL_SWEEPER_H

#include "spectral/Operator.h"

namespace stencilc::spectral {

class Sweeper {
public:
  /// Starts at v[0], the job's current level. The walls may have period 2: they
  /// then alternate with k as they do with the step, since T_k(-1) = (-1)^k.
  Sweeper(const Problem &P, const Operator &Step, const Job &Work,
          Outcome &Notes);

  /// As v[k] appears, `Weights[k] * v[k]` is added to `Sums[k % 2]`.
  struct Series {
    std::vector<double> Weights;
    std::array<Grid, 2> Sums;
  };

  /// Computes v[First + 1] to v[First + Count]. The first is F(v[0]).
  void run(int64_t First, int64_t Count, const Series &Into) const;
  /// The latest v[k] whose k has this parity.
  Field level(int Parity) const { return Levels[Parity].view(Halo); }
  double largest(int Parity) const;
  const Grid &source() const { return Source; }

private:
  struct Row;
  void loadLevel(int Parity, const Job &Work, Outcome &Notes) const;
  void refreshGhosts(const Grid &Level, const Segment &S) const;
  void sweepSegment(int64_t K, const Segment &S, const Series &Into,
                    Row &Room) const;
  void sweepSlab(int64_t K, int64_t Slab, const Series &Into, Row &Room) const;
  void runBlock(int64_t First, int64_t Depth, const Series &Into) const;

  const Problem &P;
  const Operator &Step;
  Point Halo;
  std::array<Grid, 2> Levels;
  Grid Source;
  /// Held points whose two levels differ, with the value at each parity.
  std::vector<std::pair<Point, std::array<double, 2>>> Pinned;

  /// The grid is tiled along its outermost axis, in slabs of whole segments.
  Segments Pieces;
  int64_t Slabs, SlabRadius, Parts, MostDepth;
};

} // namespace stencilc::spectral

#endif
