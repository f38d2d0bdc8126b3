// A default member initialiser reads the object that it initialises.
// RUN: %same-as-plain --exact %s
#include <cmath>
#include <cstdio>
#include <vector>
using Vec = std::vector<double>;

struct State {
  double rho;
  double p = 0.4 * rho;
};

struct Solver {
  double dt = 0.1;
  Vec u = Vec(3001), v = Vec(3001);
  void run(int n, int steps) {
#pragma stencil
    for (int t = 0; t < steps; t++) {
      for (int i = 1; i < n - 1; i++) {
        State l{u[i - 1]}, c{u[i]}, r{u[i + 1]};
        v[i] = u[i] + dt * (l.p - 2 * c.p + r.p);
      }
      u.swap(v);
    }
  }
};

int main() {
  Solver s;
  s.u[1000] = 1;
  s.run(3001, 100);
  std::printf("%.9g\n", s.u[1000]);
}
