// A region as repeated steps of `new = sum(weight * old) + source`, which is
// the form in which steps can be skipped.
#ifndef STENCILC_ANALYSIS_LINEARFORM_H
#define STENCILC_ANALYSIS_LINEARFORM_H

#include "ir/Region.h"

namespace stencilc::analysis {

using Offsets = std::array<int64_t, ir::MaxAxes>;

/// Weights and sources are trees of Negate, Add, Subtract, Multiply, Divide and
/// Select, which are evaluated in `long double`. This makes a leaf of such a
/// tree: a value that is evaluated as C does, in its own type.
ir::Expr weightLeaf(ir::Expr Value);
/// The value in a leaf, or null for any other node of a weight.
ir::Expr valueOfLeaf(ir::Expr Weight);

/// One term of the stencil, Weight * u[x + Offset].
struct Tap {
  Offsets Offset{};
  int Age = 0; ///< 0 reads the latest time level, 1 the one before it.
  ir::Expr Weight = nullptr;
  bool operator==(const Tap &) const = default;
};

/// Where a region keeps its time levels and boundary values. It becomes a
/// `stencilc_loop` and a `stencilc_state`.
struct LevelStorage {
  int Sweeps = 1; ///< Applications of the stencil in one step of the loop.
  /// The steps to compute before a fast-forward, until the boundary cells obey
  /// their conditions, and after it, until all other storage is right again.
  int WarmUp = 0, CoolDown = 0;
  /// The form holds for grids with at least this many points on each axis.
  int64_t LeastExtent = 1;
  /// The buffers that hold the latest level and the one before it.
  int Current = 0;
  std::optional<int> Previous;
  /// The buffers from which successive sweeps read their Dirichlet values.
  std::vector<int> DirichletBuffers;
  ir::PerSide<ir::BoundaryCondition> Boundaries{};
  /// Whether the loop stores ghost cells there, or redirects its loads.
  ir::PerSide<bool> Ghosts{};
  /// For each sweep of a step, the stores that set its Dirichlet values, in
  /// order. Empty if no such value changes with time.
  std::vector<std::vector<ir::BoundaryStore>> TimeDependent;
};

struct LinearForm {
  int Axes = 1;
  /// The canonicalised stages. They leave the same time levels as the region's
  /// own if each of `Assumptions` holds.
  std::vector<ir::Stage> Stages;
  std::vector<ir::Expr> Assumptions;
  int Stage = 0; ///< The first sweep. Its domain is the interior.
  std::vector<Tap> Taps;
  ir::Expr Source = nullptr; ///< Null for none.
  ir::Expr Gain = nullptr;   ///< As in `LinearStore`, for all the sweeps.
  bool WeightsVary = false;  ///< From point to point.
  bool SourceVaries = false;
  LevelStorage Storage;
  /// If the loop has a convergence exit: the reduction that it tests, which is
  /// the largest change of a cell.
  std::optional<int> Change;
};

/// The linear form of the stages without any canonicalisation, or what prevents
/// it. `passes::findLinearForm` canonicalises first. For a `Steady` state it
/// does not matter how the loop decides to stop.
ir::Result<LinearForm>
extractLinearForm(const ir::Region &R, const std::vector<ir::Expr> &Assumptions,
                  bool Steady);

/// Why the method can never serve this form. Conditions on the weights' values
/// are left to the runtime.
std::optional<ir::NotApplicable> whyNotFft(const LinearForm &Form);
std::optional<ir::NotApplicable> whyNotChebyshev(const LinearForm &Form);

/// Why, whatever the data, a fast-forward could change the step on which the
/// user's own code stops the loop. The runtime declines in these cases.
std::optional<ir::NotApplicable> whyStopCouldMove(const ir::Region &R,
                                                  const LinearForm &Form);

std::string print(const ir::Region &R, const LinearForm &Form);

} // namespace stencilc::analysis

#endif
