// Steps that run as written to be timed leave the results as they are, wherever they fall: within
// an invocation, across its end, or on a whole one. Tiny grids run in the kernel for a whole loop.
// RUN: export STENCILC_PROBE=1
// RUN: %same-as-plain --exact --expect=any %s -- 5 20000 1 -- 6 700 40 -- 30 3 200 -- 200 60 2
// RUN: %same-as-plain --exact --strategy=sweep --threads=1 %s -- 3 9 1 -- 5 40 2 -- 9 7 1
// RUN: stencilc %s -o - -- %probe | FileCheck %s --check-prefix=CODE
// CODE: .time_loop = stencilc_r0_time_loop

// RUN: stencil-cc -O2 %probe %s -o %t
// RUN: env STENCILC_LOG=1 OMP_NUM_THREADS=1 %t 200 3000 1 2>&1 | FileCheck %s --check-prefix=LONG
// LONG: steps=3000 {{.*}} probes={{[0-9]+$}}
// RUN: env STENCILC_LOG=1 OMP_NUM_THREADS=1 %t 200 1 60 2>&1 | FileCheck %s --check-prefix=SHORT
// SHORT: stencilc: probe region={{.*}}probes.c:[[#]] probes=1 seconds=
// RUN: env STENCILC_LOG=1 STENCILC_PROBE=0 %t 200 500 1 2>&1 | not grep probes=
// RUN: env STENCILC_LOG=1 STENCILC_STRATEGY=sweep %t 200 500 1 2>&1 | not grep probes=

// A run that would not repay the set-up stays as written, until it has come often enough.
// RUN: env STENCILC_LOG=1 %t 20 5 12 2>&1 | FileCheck %s --check-prefix=REPEATED
// REPEATED: strategy=original {{.*}} reason=small
// REPEATED: strategy=sweep
#include "probe.h"

int main(int argc, char **argv) {
  int n = ARG(1), steps = ARG(2), runs = ARG(3);
  double *u = malloc(n * n * sizeof *u), *v = malloc(n * n * sizeof *v);
  double *flux = calloc(n * n, sizeof *flux), time = 0;
  FILL(u, n * n, 1, 0.1, 0.9);
  FILL(v, n * n, 2, 0.1, 0.9);
  for (int run = 0; run < runs; run++) {
#pragma stencil
    for (int t = 0; t < steps; t++) {
      for (int i = 1; i < n - 1; i++)
        for (int j = 0; j < n - 1; j++)
          flux[i * n + j] = u[i * n + j] * (u[i * n + j + 1] - u[i * n + j]);
      for (int i = 1; i < n - 1; i++)
        for (int j = 1; j < n - 1; j++)
          v[i * n + j] = u[i * n + j] + 0.1 * (flux[i * n + j] - flux[i * n + j - 1]) + 1e-9 * time;
      double *old = u;
      u = v, v = old;
      time += 0.25;
    }
  }
  printf("%a\n", time);
  DUMP(u, n * n);
}
