// A lambda that captures *this reads its own copy of the object.
// RUN: %same-as-plain --exact --expect=any %s
#include <cmath>
#include <cstdio>
#include <vector>
using Vec = std::vector<double>;

struct Solver {
  double r = 0.1;
  void run(Vec &u, Vec &v, int n) {
    auto change = [*this](const Vec &u, int i) { return r * (u[i - 1] - 2 * u[i] + u[i + 1]); };
    r = 0.4;
#pragma stencil
    for (int t = 0; t < 100; t++) {
      for (int i = 1; i < n - 1; i++) v[i] = u[i] + change(u, i);
      u.swap(v);
    }
  }
};

int main() {
  Vec u(3001), v(3001);
  u[1000] = 1;
  Solver().run(u, v, 3001);
  std::printf("%.9g\n", u[1000]);
}
