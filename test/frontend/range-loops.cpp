// A range-based time loop is written out, so that the call site can move its iterator.
// RUN: env STENCILC_STRATEGY=partial-diamond %same-as-plain --exact --expect=any -std=c++20 %s -- 301 9 2>&1 | FileCheck %s
// RUN: env STENCILC_VERIFY=1 %same-as-plain --exact --expect=any -std=c++20 %s -- 301 9
#include "probe.h"
#include <list>
#include <ranges>
#include <vector>

static int n;
static double *u, *v;

static void step(double dt) {
  for (int i = 1; i < n - 1; i++)
    v[i] = u[i] + dt * u[i - 1] * (u[i + 1] - u[i]);
  std::swap(u, v);
}

namespace own {
struct Steps {
  const double *first, *last;
};
const double *begin(Steps s) { return s.first; }
const double *end(Steps s) { return s.last; }
} // namespace own

int main(int, char **argv) {
  n = ARG(1);
  const int steps = ARG(2);
  u = grid(n, 1, 0, 1), v = grid(n, 2, 0, 1);
  std::vector<double> lengths(steps);
  FILL(lengths.data(), steps, 3, 0.1, 0.2);
#pragma stencil
  // CHECK-DAG: range-loops.cpp:[[@LINE+1]] strategy=partial-diamond {{.*}}steps=9
  for (double dt : lengths)
    step(dt);
#pragma stencil
  // CHECK-DAG: range-loops.cpp:[[@LINE+1]] strategy=partial-diamond {{.*}}steps=9
  for (const auto t // The number of the step.
       : std::views::iota(0, steps)) {
    step(0.01 * t);
    if (t % 4 == 1)
      printf("step %d at line %d\n", t, __LINE__);
  }
  const float few[] = {0.1f, 0.2f, 0.15f, 0.05f};
#pragma stencil
  // CHECK-DAG: range-loops.cpp:[[@LINE+1]] strategy=partial-diamond {{.*}}steps=4
  for (const float &dt : few) {
    step(dt);
    if (dt < 0)
      continue;
    u[0] = dt;
  }
#pragma stencil
  // CHECK-DAG: range-loops.cpp:[[@LINE+1]] strategy=partial-diamond
  for (auto dt : {0.1, 0.2, 0.3, 0.25, 0.1}) {
    step(dt);
    if (dt == 0.25)
      break;
  }
  // These iterators are not modelled, or have no names. Each step is a chain.
  const std::list<double> linked(lengths.begin(), lengths.end());
#pragma stencil
  for (double dt : linked)
    // CHECK-DAG: range-loops.cpp:[[@LINE+1]] strategy=
    step(dt);
#pragma stencil
  for (double dt : own::Steps{lengths.data(), lengths.data() + steps}) {
    // CHECK-DAG: range-loops.cpp:[[@LINE+1]] strategy=
    step(dt);
  }
  // The steps change the range that they come from.
#pragma stencil
  for (double dt : std::ranges::subrange(u + 1, u + 6))
    step(0.1 * dt);
  DUMP(u, n);
  DUMP(v, n);
}
