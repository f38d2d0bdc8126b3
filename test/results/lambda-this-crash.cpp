// A lambda reads the object of the method that made it, not that of the loop's.
// RUN: %same-as-plain --exact %s
#include <cmath>
#include <cstdio>
#include <vector>
using Vec = std::vector<double>;

struct Grid {
  Vec d;
  double lap(int i) const {
    auto at = [&](int k) { return d[k]; };
    return at(i - 1) - 2 * at(i) + at(i + 1);
  }
};

struct Simulation {
  const char *title;
  int n;
  double dt;
  Grid a, b;
  void run(int steps) {
#pragma stencil
    for (int t = 0; t < steps; t++) {
      for (int i = 1; i < n - 1; i++)
        b.d[i] = a.d[i] + dt * a.lap(i);
      std::swap(a, b);
    }
  }
};

int main() {
  Simulation s{nullptr, 3001, 0.2, {Vec(3001)}, {Vec(3001)}};
  s.a.d[1000] = 1;
  s.run(100);
  std::printf("%.9g\n", s.a.d[1000]);
}
