// Arrays that a step allocates are temporaries, or take turns with an older one.
// RUN: env STENCILC_STRATEGY=partial-diamond %same-as-plain --exact --threads=1,2 %s -- 61 9 -- 40 1 2>&1 \
// RUN:   | FileCheck %s --implicit-check-not=internal-error
// RUN: stencil-cc %probe -g -fsanitize=address %s -o %t -lm
// RUN: env ASAN_OPTIONS=detect_leaks=0 STENCILC_STRATEGY=partial-diamond %t 61 9 > %t.out
#include "probe.h"

#define INSIDE(n) for (int i = 1; i < n - 1; i++) for (int j = 1; j < n - 1; j++)
#define MEAN(u, n) (0.25 * (u[i * n + j - 1] + u[i * n + j + 1] + u[(i - 1) * n + j] + u[(i + 1) * n + j]))

static double *on_heap(int count, int seed) {
  double *u = malloc(sizeof *u * count);
  FILL(u, count, seed, 0, 1);
  return u;
}

static double *stepped(int n, const double *u) {
  double *v = calloc((size_t)n * n, sizeof *v);
  if (!v)
    exit(1);
  INSIDE(n) v[i * n + j] = MEAN(u, n) * (1 - 0.1 * u[i * n + j]);
  return v;
}

static void rotation(int n, int steps) {
  double *u = on_heap(n * n, 1);
#pragma stencil
  // CHECK: region={{.*}}allocations.c:[[@LINE+1]] strategy=partial-diamond
  for (int t = 0; t < steps; t++) {
    double *v = stepped(n, u);
    if (t % 4 == 3)
      DUMP(v, n * n);
    free(u);
    u = v;
  }
  DUMP(u, n * n);
  free(u);
}

static void temporaries(int n, int steps) {
  double *u = on_heap(n * n, 2);
#pragma stencil
  // CHECK: region={{.*}}allocations.c:[[@LINE+1]] strategy=partial-diamond
  for (int t = 0; t < steps; t++) {
    double *v = malloc(sizeof *v * n * n), w[n * n];
    INSIDE(n) v[i * n + j] = MEAN(u, n);
    INSIDE(n) w[i * n + j] = v[i * n + j] * u[i * n + j];
    INSIDE(n) u[i * n + j] = v[i * n + j] - 0.1 * w[i * n + j];
    free(v);
  }
  DUMP(u, n * n);
  free(u);
}

// The first block is too short to take its turn, though no step reads past it.
static void shorter_first(int n, int steps) {
  double *u = on_heap(n * n, 3);
#pragma stencil
  for (int t = 0; t < steps; t++) {
    double *v = calloc((size_t)n * (n + 40), sizeof *v);
    INSIDE(n) v[i * n + j] = MEAN(u, n) * u[i * n + j];
    free(u);
    u = v;
  }
  DUMP(u, n * (n + 40));
  free(u);
}

// Every block stays in use.
static void history(int n, int steps) {
  double *u = on_heap(n * n, 4), *all[16];
#pragma stencil
  for (int t = 0; t < steps; t++)
    all[t] = u = stepped(n, u);
  for (int t = 0; t < steps; t++)
    DUMP(all[t], n * n);
}

static void last_swap_left_out(int n, int steps) {
  double *u = on_heap(n * n, 5), *v = on_heap(n * n, 6);
#pragma stencil
  // CHECK: region={{.*}}allocations.c:[[@LINE+1]] strategy=partial-diamond
  for (int t = 0; t < steps; t++) {
    INSIDE(n) v[i * n + j] = MEAN(u, n) * u[i * n + j];
    if (t != steps - 1) {
      double *old = u;
      u = v, v = old;
    }
  }
  DUMP(u, n * n);
  DUMP(v, n * n);
}

int main(int argc, char **argv) {
  int n = ARG(1), steps = ARG(2);
  rotation(n, steps);
  temporaries(n, steps);
  shorter_first(n, steps);
  history(n, steps);
  last_swap_left_out(n, steps);
}
