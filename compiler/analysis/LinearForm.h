// A region as repeated steps of `new = sum(weight * old) + source`, which is
// the form in which steps can be skipped.
#ifndef STENCILC_ANALYSIS_LINEARFORM_H
#define STENCILC_ANALYSIS_LINEARFORM_H

#include "ir/Region.h"

namespace stencilc::analysis {

using Offsets = std::array<int64_t, ir::MaxAxes>;

/// Weights and sources are trees of Negate, Add, Subtract, Multiply, Divide and
/// Select, meant in `long double`. This is a leaf of one: a value that is
/// evaluated as C does, in its own type.
ir::Expr weightLeaf(ir::Expr Value);
/// The value in a leaf, or null for any other node of a weight.
ir::Expr valueOfLeaf(ir::Expr Weight);

struct Tap {
  Offsets Offset{};
  int Age = 0; ///< 0 reads the latest level, 1 the one before it.
  ir::Expr Weight = nullptr;
  bool operator==(const Tap &) const = default;
};

/// In the order of `enum stencilc_wall`.
enum class Wall { Fixed, Copy, Mirror, Periodic };

template <typename T> using PerWall = std::array<std::array<T, 2>, ir::MaxAxes>;

/// A store that sets wall cells which a sweep reads `Lag` steps later.
struct WallStore {
  int Stage = 0;
  int Store = 0;
  int Lag = 0;
  bool operator==(const WallStore &) const = default;
};

/// Where a region keeps its time levels and walls. The members mean what those
/// of `struct stencilc_loop` and `struct stencilc_state` do.
struct LevelStorage {
  int Sweeps = 1;
  int WarmUp = 0;
  int CoolDown = 0;
  int64_t LeastExtent = 1;
  int Current = 0;
  std::optional<int> Previous;
  std::vector<int> WallBuffers;
  PerWall<Wall> Walls{};
  PerWall<bool> Ghosts{};
  /// For each sweep of a step, in order. Empty unless walls change with time.
  std::vector<std::vector<WallStore>> Driven;
};

struct LinearForm {
  int Axes = 1;
  /// The region's stages, or others that leave the same levels. They do so only
  /// where each of `Requires` holds.
  std::vector<ir::Stage> Stages;
  std::vector<ir::Expr> Requires;
  int Stage = 0; ///< The first sweep. Its domain is the interior.
  std::vector<Tap> Taps;
  ir::Expr Source = nullptr; ///< Null for none.
  ir::Expr Gain = nullptr;   ///< As in `LinearStore`, for all the sweeps.
  bool WeightsVary = false;  ///< From point to point.
  bool SourceVaries = false;
  LevelStorage Storage;
  /// If pauses test a reduction: that reduction, which is the largest change.
  std::optional<int> Change;
};

/// The region's linear form, or what prevents it. For a `Steady` state it does
/// not matter how the loop decides to stop.
ir::Result<LinearForm> extractLinearForm(const ir::Region &R,
                                         bool Steady = false);

/// Why the method can never serve this form. Conditions on the weights' values
/// are left to the runtime.
std::optional<ir::NotApplicable> fftObstacle(const LinearForm &Form);
std::optional<ir::NotApplicable> chebyshevObstacle(const LinearForm &Form);

/// Why, whatever the data, a jump could change the step on which the user's own
/// code stops the loop. runtime/spectral/Stopping.cpp declines in these cases.
std::optional<ir::NotApplicable> sameStopObstacle(const ir::Region &R,
                                                  const LinearForm &Form);

} // namespace stencilc::analysis

#endif
