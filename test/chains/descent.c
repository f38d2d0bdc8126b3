// A statement that no chain holds is searched inside, down to its callees.
// RUN: %same-as-plain --exact --threads=1,3 %s -- 200 4
// RUN: %same-as-plain --exact --cc=clang %s -- 200 4
// RUN: stencilc --explain-all %s -- %probe 2>&1 | grep -E 'remark: (a chain|an inner)' | sort -t: -k2n \
// RUN:   | FileCheck %s --implicit-check-not=remark
#include "probe.h"

static int n;
#define SWEEP for (int i = 1; i < n - 1; i++) for (int j = 1; j < n - 1; j++)
#define AT(a, di, dj) a[(i + di) * n + j + dj]
#define SMOOTH(to, from) \
  SWEEP AT(to, 0, 0) = 0.25 * (AT(from, -1, 0) + AT(from, 1, 0) + AT(from, 0, -1) + AT(from, 0, 1))

static void disturb(double *u) { u[5 * n + 5] += 1; }
static void (*volatile exchange)(double *) = disturb;

// One call site serves every caller, at any depth of recursion.
static void cycle(double *u, double *v, int level) {
  // CHECK: :[[@LINE+1]]:3: remark: a chain of 2 stages
  SMOOTH(v, u);
  SMOOTH(u, v);
  exchange(u);
  if (level > 0)
    cycle(v, u, level - 1);
}

static double step(double *u, double *v, int kind) {
  double change = 0;
  if (kind == 3)
    goto measure;
  // CHECK: :[[@LINE+1]]:3: remark: a chain of 1 stage
  SMOOTH(v, u);
measure:
  // CHECK: :[[@LINE+1]]:3: remark: a chain of 1 stage
  SWEEP change += AT(v, 0, 0) - AT(u, 0, 0);
  switch (kind) {
  case 0:
    exchange(v);
    // CHECK: :[[@LINE+1]]:5: remark: a chain of 1 stage
    SMOOTH(u, v);
  case 1:
    // CHECK: :[[@LINE+1]]:5: remark: a chain of 2 stages
    SMOOTH(v, u);
    SMOOTH(u, v);
    break;
  default:
    cycle(u, v, 2);
  }
  return change;
}

// A row and a boundary get no call site.
static void row(double *to, const double *from) {
  for (int j = 1; j < n - 1; j++)
    to[j] = 0.5 * (from[j - 1] + from[j + 1]);
}

int main(int argc, char **argv) {
  n = ARG(1);
  int steps = ARG(2), iterations = 2 * steps;
  double *u = grid(n * n, 1, 0, 1), *v = grid(n * n, 2, 0, 1);
  double *patches[] = {grid(n * n, 3, 0, 1), grid(n * n, 4, 0, 1)};
#pragma stencil
  for (int t = 0; t < steps; t++) {
    printf("%a\n", step(u, v, t));
    // CHECK: :[[@LINE+1]]:5: remark: an inner time loop of 2 stages
    for (int k = 0; k < iterations; k++) {
      SMOOTH(v, u);
      SMOOTH(u, v);
    }
    for (int p = 0; p < 2; p++) {
      exchange(patches[p]);
      // CHECK: :[[@LINE+1]]:7: remark: a chain of 1 stage
      SMOOTH(patches[p], u);
    }
    for (int i = 0; i < n; i++) {
      exchange(u);
      row(v + i * n, u + i * n);
    }
    for (int j = 0; j < n; j++)
      u[j] = u[n + j];
  }
#pragma stencil
  for (int t = 0; t < 2; t++)
    cycle(u, v, 1);
  cycle(patches[0], patches[1], 0);
  DUMP(u, n * n);
  DUMP(v, n * n);
  DUMP(patches[0], n * n);
  DUMP(patches[1], n * n);
}
