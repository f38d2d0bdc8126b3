// The step that initialises a function's static variable runs as written.
// RUN: env STENCILC_STRATEGY=partial-diamond %same-as-plain --exact --expect=any %s -- 301 9 2>&1 | FileCheck %s
#include "probe.h"
#include <vector>

using Cells = std::vector<double>;

static double announced(double value) {
  printf("initialised to %g\n", value);
  return value;
}

template <int Scale> struct Solver {
  Cells u;
  void step() {
    static Cells flux(u.size(), 0.5);
    static const double rate = announced(0.1 * u[7]), unused = announced(2);
    static int calls = int(announced(3));
    calls++;
    for (size_t i = 1; i < u.size(); i++)
      flux[i] = rate * u[i] * u[i - 1] / calls;
    for (size_t i = 0; i + 1 < u.size(); i++)
      u[i] += Scale * (flux[i + 1] - flux[i]);
    (void)unused;
  }
};

// The instantiations share their text, but not their variables.
template <int Scale> void damp(Cells &u) {
  static const double rate = announced(0.01 * Scale);
  for (size_t i = 1; i < u.size(); i++)
    u[i] -= rate * u[i] * u[i - 1];
}

int main(int, char **argv) {
  const int n = ARG(1), steps = ARG(2);
  Solver<2> solver{Cells(n)};
  Cells &u = solver.u;
  FILL(u.data(), n, 1, 0, 1);
  for (int run = 0; run < 2; run++)
#pragma stencil
    // CHECK-DAG: statics.cpp:[[@LINE+2]] strategy=partial-diamond {{.*}}steps=9 {{.*}}as-written=1
    // CHECK-DAG: statics.cpp:[[@LINE+1]] strategy=partial-diamond {{.*}}steps=9
    for (int t = 0; t < steps; t++)
      solver.step();
#pragma stencil
  // CHECK-DAG: statics.cpp:[[@LINE+1]] strategy=partial-diamond
  for (int t = 0; t < steps; t++) {
    static Cells old(u);
    for (int i = 1; i < n; i++)
      old[i] = 0.5 * old[i] + 0.4 * u[i - 1];
    for (int i = 1; i < n; i++)
      u[i] *= 1 - 0.1 * old[i];
  }
#pragma stencil
  for (int t = 0; t < steps; t++) {
    damp<1>(u);
    damp<2>(u);
  }
  DUMP(u.data(), n);
}
