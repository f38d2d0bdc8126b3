// A loop that allocates in each step may stop on the grid's values.
// RUN: env STENCILC_STRATEGY=partial-diamond %same-as-plain --exact --expect=any %s -- 301 0.003 -- 50 10 -- 40 0 2>&1 | FileCheck %s
#include "probe.h"
#include <cmath>
#include <vector>

using Cells = std::vector<double>;
static int n;
static double limit;

static double relax(const double *u, double *v) {
  double change = 0;
  for (int i = 1; i < n - 1; i++) {
    v[i] = 0.5 * u[i] + 0.25 * (u[i - 1] + u[i + 1]) - 0.001 * u[i] * u[i];
    change = std::fmax(change, std::fabs(v[i] - u[i]));
  }
  return change;
}

static Cells filled() {
  Cells u(n);
  FILL(u.data(), n, 1, 0, 1);
  return u;
}

static void show(const double *u, int steps, double change) {
  DUMP(u, n);
  DUMP_INT(steps);
  DUMP_REAL(change);
}

static void in_the_test() {
  double *u = grid(n, 1, 0, 1), change = 0;
  int steps = 0;
#pragma stencil
  // CHECK-DAG: stop.cpp:[[@LINE+1]] strategy=partial-diamond
  do {
    double *v = (double *)calloc(n, sizeof(double));
    change = relax(u, v);
    free(u);
    u = v;
  } while (++steps < 200 && change > limit);
  show(u, steps, change);
}

static void copied_back() {
  Cells u = filled();
  double change = 100;
  int steps = 0;
#pragma stencil
  // CHECK-DAG: stop.cpp:[[@LINE+1]] strategy=partial-diamond
  for (; change > limit && steps < 200; steps++) {
    Cells v = u;
    change = relax(u.data(), v.data());
    u = v;
  }
  show(u.data(), steps, change);
}

static void by_a_break() {
  Cells u = filled();
  double change = 0;
  int steps = 0;
#pragma stencil
  // CHECK-DAG: stop.cpp:[[@LINE+1]] strategy=partial-diamond
  for (; steps < 200; steps++) {
    Cells v(u);
    change = relax(u.data(), v.data());
    if (change < limit) {
      printf("converged to %a\n", v[3]);
      break;
    }
    u.swap(v);
  }
  show(u.data(), steps, change);
}

// This step cannot be run twice, since it overwrites what it reads.
static void break_after_copy() {
  Cells u = filled();
  double change = 0;
  int steps = 0;
#pragma stencil
  for (; steps < 200; steps++) {
    Cells v(u);
    // CHECK-DAG: stop.cpp:[[@LINE+1]] strategy={{sweep|original}}
    change = relax(u.data(), v.data());
    u = v;
    if (change < limit)
      break;
  }
  show(u.data(), steps, change);
}

// A block that is never freed is a temporary, unless a pointer to it is kept.
static void leaks() {
  Cells u = filled();
#pragma stencil
  // CHECK-DAG: stop.cpp:[[@LINE+1]] strategy=partial-diamond
  for (int t = 0; t < 9; t++) {
    double *v = (double *)calloc(n, sizeof(double));
    relax(u.data(), v);
    relax(v, u.data());
  }
  double *kept = u.data(), *earlier = kept;
#pragma stencil
  for (int t = 0; t < 9; t++) {
    double *v = (double *)calloc(n, sizeof(double));
    relax(kept, v);
    earlier = kept, kept = v;
  }
  DUMP(earlier, n);
  DUMP(kept, n);
}

int main(int, char **argv) {
  n = ARG(1), limit = REAL_ARG(2);
  in_the_test();
  copied_back();
  by_a_break();
  break_after_copy();
  leaks();
}
