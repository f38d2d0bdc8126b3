// Chebyshev's recurrence v[k + 1] = 2 F(v[k]) - v[k - 1] for a step F, run as a
// stencil of its own and tiled in time.
#ifndef STENCILC_SPECTRAL_RECURRENCE_H
#define STENCILC_SPECTRAL_RECURRENCE_H

#include "spectral/Operator.h"

namespace stencilc::spectral {

class Recurrence {
public:
  /// Starts at v[0], the job's current level, and records the ranges of the
  /// data and the source in `Ranges`. The Dirichlet values may have period 2:
  /// they then alternate with k as they do with the step, because
  /// T_k(-1) = (-1)^k.
  Recurrence(const Problem &P, const Operator &Step, const Job &Work,
             Outcome &Ranges);

  /// Asks for the sums of `Weights[k] * v[k]` over the even k and over the odd.
  void setSeries(std::vector<double> Weights);
  /// Computes v[First + 1] to v[First + Count]. The first is F(v[0]).
  void run(int64_t First, int64_t Count, const Job &Work) const;
  /// The latest v[k] whose k has this parity, and their sum.
  Field level(int Parity) const { return Levels[Parity].view(Origin); }
  Field sum(int Parity) const { return Sums[Parity].view(Origin); }
  double largest(int Parity) const;
  const Grid &source() const { return Source; }

private:
  void loadLevel(int Parity, const Job &Work, Outcome &Ranges) const;
  void refreshGhosts(const Grid &Level, const Segment &S) const;
  /// `Pointers` is scratch space for two pointers for each tap.
  void sweepSegment(int64_t K, const Segment &S, const double **Pointers) const;

  const Problem &P;
  const Operator &Step;
  Point Halo;
  /// Where the interior starts in the levels and sums. Its rows are aligned,
  /// since a vector that is stored across a boundary takes several cycles.
  Point Origin;
  std::array<Grid, 2> Levels, Sums;
  std::vector<double> Series;
  Grid Source;
  /// The masked points whose two levels differ, with their value at each
  /// parity.
  std::vector<std::pair<Point, std::array<double, 2>>> Alternating;
  Segments AllSegments;
};

} // namespace stencilc::spectral

#endif
