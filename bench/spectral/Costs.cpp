// How the cost of fast-forwarding a symmetric stencil on two threads, planning
// included, depends on the number of steps and on the factors of the grid's
// size.
#include "Experiment.h"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>

using namespace stencilc::test;

/// The best of three, in milliseconds.
static double cost(int Axes, long long Points, long long Steps) {
  Experiment E{std::vector(Axes, Points), star(Axes, 0.125, 0.125)};
  E.Threads = 2;
  E.Start = [](const Coordinates &X, int) {
    return (X[0] * 7 + X[1] * 3 + X[2]) % 11 + 12;
  };
  E.reset();
  const stencilc_state State = E.state();
  double Best = INFINITY;
  for (int Repeat = 0; Repeat < 3; ++Repeat) {
    const auto Start = std::chrono::steady_clock::now();
    if (stencilc_plan_advance(E.plan().get(), &State, Steps) != STENCILC_OK)
      return NAN;
    const std::chrono::duration<double, std::milli> Taken =
        std::chrono::steady_clock::now() - Start;
    Best = std::min(Best, Taken.count());
  }
  return Best;
}

int main() {
  // A sine transform likes one less than a power of two.
  constexpr std::array Friendly = {131071LL, 1023LL, 127LL};
  constexpr long long Nearby = 8;
  std::puts("| Grid | 1e5 steps | 1e9 steps | Slowest size within 8 | Ratio |");
  for (int Axes = 1; Axes <= 3; ++Axes) {
    const long long Base = Friendly[Axes - 1];
    const double Short = cost(Axes, Base, 100000);
    std::pair<double, long long> Worst;
    for (long long Points = Base - Nearby; Points <= Base + Nearby; ++Points)
      Worst = std::max(Worst, {cost(Axes, Points, 100000), Points});
    std::printf("| %lld^%d | %.0f ms | %.0f ms | %lld: %.0f ms | %.1f |\n",
                Base, Axes, Short, cost(Axes, Base, 1000000000), Worst.second,
                Worst.first, Worst.first / Short);
  }
}
