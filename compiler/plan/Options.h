// What the user asks of one region, by option or by pragma clause.
#ifndef STENCILC_PLAN_OPTIONS_H
#define STENCILC_PLAN_OPTIONS_H

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

namespace stencilc::plan {

/// In the order of `enum stencilc_strategy`.
enum class Strategy {
  Original,
  Sweep,
  Rect,
  PartialDiamond,
  Diamond,
  Mwd,
  Nonconvex,
  Fft,
  Chebyshev,
};

constexpr std::array StrategyNames = {
    "original", "sweep",     "rect", "partial-diamond", "diamond",
    "mwd",      "nonconvex", "fft",  "chebyshev"};

inline const char *nameOf(Strategy S) {
  return StrategyNames[static_cast<int>(S)];
}

struct Options {
  bool Exact = false;
  bool Relaxed = false;
  /// The compiler's flags include -ffast-math or -Ofast, and take back neither
  /// reassociation nor reciprocals.
  bool FastMath = false;
  bool NoFastForward = false;
  bool Steady = false;
  bool Mpi = false; ///< Rank 0 may spread it over the other ranks.
  std::optional<Strategy> Forced;
  /// Time, then the axes from the outermost; those left off are predicted.
  std::vector<int64_t> Tile;

  /// Whether a point's arithmetic, divisions and sums may round otherwise than
  /// the source's, and a loop may stop on another step for that reason.
  bool relaxesArithmetic() const { return !Exact && (Relaxed || FastMath); }
};

} // namespace stencilc::plan

#endif
