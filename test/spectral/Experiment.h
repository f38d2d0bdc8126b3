// A problem with random data, run through the C interface and as a loop in
// extended precision.
#ifndef STENCILC_TEST_SPECTRAL_EXPERIMENT_H
#define STENCILC_TEST_SPECTRAL_EXPERIMENT_H

#include <stencilc/spectral.h>

#include <array>
#include <functional>
#include <memory>
#include <vector>

namespace stencilc::test {

using Coordinates = std::array<long long, 3>;
using Ends = std::array<stencilc_wall, 2>;

constexpr stencilc_wall Dirichlet = STENCILC_WALL_FIXED,
                        CellNeumann = STENCILC_WALL_COPY,
                        VertexNeumann = STENCILC_WALL_MIRROR,
                        Periodic = STENCILC_WALL_PERIODIC;

using PlanHandle =
    std::unique_ptr<stencilc_plan, decltype(&stencilc_plan_destroy)>;

/// Runs `Work` on that many threads, as a `stencilc_team`.
void runTeam(int Threads, void (*Work)(void *), void *Context);

/// A repeatable value in [0, 1) with no pattern.
double noise(const Coordinates &X, long long Seed);

/// Weights `Low` and `High` on the neighbours along each axis, and the rest of
/// 1 on the centre.
std::vector<stencilc_tap> star(int Axes, long double Low, long double High);

struct Experiment {
  /// The interior starts at 0.
  std::vector<long long> Extent;
  std::vector<stencilc_tap> Taps;
  std::array<Ends, 3> Boundaries{};
  long double Source = 0;
  std::function<double(const Coordinates &)> SourceAt{};
  std::function<long double(const Coordinates &, int Tap)> WeightAt{};
  /// The time-dependent value of a Dirichlet cell.
  std::function<double(const Coordinates &, long long Step)> DirichletAt{};
  /// The number of arrays that take turns to supply the Dirichlet values. The
  /// first is the state.
  int DirichletArrays = 1;
  /// The first value of a cell of one of them, or of the previous level (-1).
  std::function<double(const Coordinates &, int Array)> Start = noise;
  int Threads = 1;
  stencilc_strategy Method = STENCILC_ORIGINAL;
  double StepSeconds = 0;

  /// Set by `reset`.
  std::vector<std::vector<double>> Arrays{};
  std::vector<double> Previous{};
  std::vector<stencilc_field> Fields{};
  long long Halo = 0;

  /// Fills the arrays from `Start`.
  void reset();
  stencilc_problem problem() const;
  stencilc_state state();
  PlanHandle plan() const;
  size_t index(const Coordinates &X) const;
  void forEachPoint(long long Margin,
                    const std::function<void(const Coordinates &)> &Body) const;

  /// Resets the arrays and advances them.
  stencilc_status advance(long long Steps);
  stencilc_status steady();

  struct Exact {
    std::vector<long double> Current, Previous;
    /// The largest change in each step.
    std::vector<double> Changes;
  };
  /// From `Start`. The arrays must have been set up.
  Exact loop(long long Steps) const;
  /// The arrays' largest error, relative to the largest exact value.
  double error(const Exact &Wanted) const;
  bool unchanged() const;
};

} // namespace stencilc::test

#endif
