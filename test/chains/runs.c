// A step is divided at its barriers, and nowhere else.
// RUN: %same-as-plain --exact --threads=1,3 %s -- 200 3
// RUN: stencilc --explain-all %s -- %probe 2>&1 | FileCheck %s --implicit-check-not='a chain of'
// RUN: stencilc --report=json %s -- %probe | grep '"status"' | FileCheck %s --check-prefix=JSON
// JSON: "optimized"
// JSON-NOT: status
#include "probe.h"

static int n;
#define SWEEP for (int i = 1; i < n - 1; i++) for (int j = 1; j < n - 1; j++)
#define AT(a, di, dj) a[(i + di) * n + j + dj]

static void smooth(double *to, const double *from, double w) {
  SWEEP AT(to, 0, 0) = w * (AT(from, -1, 0) + AT(from, 1, 0) + AT(from, 0, -1) + AT(from, 0, 1));
}

static double largest(const double *u) {
  double most = 0;
  SWEEP if (AT(u, 0, 0) > most) most = AT(u, 0, 0);
  return most;
}

static void disturb(double *u) { u[5 * n + 5] += 1; }
static void (*volatile exchange)(double *) = disturb;

int main(int argc, char **argv) {
  n = ARG(1);
  int steps = ARG(2);
  double *u = grid(n * n, 1, 0, 1), *v = grid(n * n, 2, 0, 1), *w = grid(n * n, 3, 0, 1);
  double spent = 0;
#pragma stencil
  for (int t = 0; t < steps; t++) {
    // CHECK: remark: the loop is divided into chains:
    // Timers, progress lines and declarations do not end a chain.
    // CHECK: :[[@LINE+1]]:5: remark: a chain of 3 stages, to line [[@LINE+7]]
    smooth(v, u, 0.25);
    double start = now();
    printf("step %d\n", t);
    const double weight = 0.2 + 0.01 * t;
    smooth(w, v, weight);
    spent += now() - start;
    double most = largest(w);
    // A sweep that uses a reduction starts the next one.
    // CHECK: note: the barrier that ends it: {{.*}} [reduction-use]
    // CHECK: :[[@LINE+1]]:5: remark: a chain of 2 stages, to line [[@LINE+4]]
    smooth(u, w, weight / most);
    double *old = v;
    v = w, w = old;
    smooth(v, u, weight);
    // CHECK: :[[@LINE+1]]:5: note: the barrier that ends it: {{.*}} [unsupported-type]
    exchange(v);
    // The jump skips the last chain, which cannot have run ahead of it.
    if (t == 1)
      continue;
    // CHECK: :[[@LINE+1]]:5: remark: a chain of 1 stage
    smooth(u, v, 0.25);
    printf("%a %a %d\n", most, weight, old == w);
  }
  DUMP(u, n * n);
  DUMP(v, n * n);
  DUMP(w, n * n);
  return spent < 0;
}
