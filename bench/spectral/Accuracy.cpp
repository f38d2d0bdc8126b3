// The error of TurboStencil's out-of-place benchmarks against a loop in
// extended precision, on random data that reaches the boundary. Each figure
// takes 1e9 updates.
#include "Experiment.h"

#include <cstdio>

using namespace stencilc::test;

/// The product of one set of three weights along each axis.
static std::vector<stencilc_tap> box(double Low, double High) {
  const std::array Along = {Low, 1 - Low - High, High};
  std::vector<stencilc_tap> Taps;
  Experiment{{1, 1, 1}, {}}.forEachPoint(1, [&](const Coordinates &O) {
    Taps.push_back({{int(O[0]), int(O[1]), int(O[2])},
                    0,
                    Along[O[0] + 1] * Along[O[1] + 1] * Along[O[2] + 1]});
  });
  return Taps;
}

int main() {
  struct Benchmark {
    const char *Name;
    int Axes;
    double Weight;
    bool Box;
  };
  constexpr std::array<std::array<std::pair<long long, long long>, 2>, 3> Runs =
      {{{{{100000, 10000}, {10000, 100000}}},
        {{{1000, 1000}, {100, 100000}}},
        {{{100, 1000}, {21, 100000}}}}};
  std::puts("| Stencil | Points on an axis | Steps | Symmetric | Asymmetric |");
  for (const auto &[Name, Axes, Weight, Box] :
       {Benchmark{"heat1d", 1, 0.125, false},
        {"jacobi1d", 1, 0.33333, false},
        {"heat2d", 2, 0.125, false},
        {"heat3d", 3, 0.125, false},
        {"3d27pt", 3, 0.25, true}})
    for (const auto &[Points, Steps] : Runs[Axes - 1]) {
      std::printf("| %s | %lld | %lld |", Name, Points, Steps);
      for (const double Drift : {0.0, Weight / 8}) {
        Experiment E{std::vector(Axes, Points),
                     Box ? box(Weight + Drift, Weight - Drift)
                         : star(Axes, Weight + Drift, Weight - Drift)};
        if (Weight == 0.33333)
          E.Taps[0].weight = Weight;
        if (const stencilc_status Status = E.advance(Steps))
          std::printf(" %s |", stencilc_status_name(Status));
        else
          std::printf(" %.1e |", E.error(E.loop(Steps)));
      }
      std::puts("");
      std::fflush(stdout);
    }
}
