// What the user asks of one region, by option or by pragma clause.
#ifndef STENCILC_PLAN_OPTIONS_H
#define STENCILC_PLAN_OPTIONS_H

#include <cstdint>
#include <vector>

namespace stencilc::tiling {
struct Strategy;
} // namespace stencilc::tiling

namespace stencilc::plan {

struct Options {
  bool Exact = false;
  bool Relaxed = false;
  /// The compiler's flags include -ffast-math or -Ofast, and take back neither
  /// reassociation nor reciprocals.
  bool FastMath = false;
  bool NoFastForward = false;
  bool Steady = false;
  bool Mpi = false; ///< Rank 0 may spread it over the other ranks.
  const tiling::Strategy *Forced = nullptr; ///< Null if the predictor chooses.
  /// Time, then the axes from the outermost; those left off are predicted.
  std::vector<int64_t> Tile;

  /// Whether a point's arithmetic, divisions and sums may round otherwise than
  /// the source's, and a loop may stop on another step for that reason.
  bool relaxesArithmetic() const { return !Exact && (Relaxed || FastMath); }
};

} // namespace stencilc::plan

#endif
