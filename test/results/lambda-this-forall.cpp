// A lambda that is passed to a template keeps its own `this`.
// RUN: %same-as-plain --exact %s
#include <cmath>
#include <cstdio>
#include <vector>
using Vec = std::vector<double>;

template <class F> void forall(int lo, int hi, F body) {
  for (int i = lo; i < hi; i++) body(i);
}

struct Mesh {
  int n;
  double h;
  void laplacian(const Vec &u, Vec &out) const {
    forall(1, n - 1, [&](int i) { out[i] = (u[i - 1] - 2 * u[i] + u[i + 1]) / (h * h); });
  }
};

struct Simulation {
  int steps;
  double dt;
  Mesh mesh;
  Vec u, lap;
  void run() {
#pragma stencil
    for (int t = 0; t < steps; t++) {
      mesh.laplacian(u, lap);
      forall(1, mesh.n - 1, [&](int i) { u[i] += dt * lap[i]; });
    }
  }
};

int main() {
  Simulation s{100, 0.9, {3001, 2.0}, Vec(3001), Vec(3001)};
  s.u[1000] = 1;
  s.run();
  std::printf("%.6g\n", s.u[1000]);
}
