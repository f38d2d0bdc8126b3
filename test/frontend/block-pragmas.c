// A pragma that must open its block stays in front of the call site.
// RUN: env STENCILC_STRATEGY=sweep %same-as-plain --exact --cc=clang %s -- 300
#include "probe.h"

static void bare(int n, double *u) {
#pragma STDC FP_CONTRACT OFF
#pragma stencil
  for (int t = 0; t < 9; t++)
    for (int i = 1; i < n - 1; i++)
      u[i] = 0.3 * u[i - 1] + 0.7 * u[i + 1];
}

static void under_a_condition(int n, double *u) {
#ifdef __clang__
#pragma STDC FP_CONTRACT OFF
#endif
#pragma stencil
  for (int t = 0; t < 9; t++)
    for (int i = 1; i < n - 1; i++)
      u[i] = 0.6 * u[i - 1] + 0.4 * u[i + 1];
}

int main(int argc, char **argv) {
  double *u = grid(ARG(1), 1, 0, 1);
  bare(ARG(1), u);
  under_a_condition(ARG(1), u);
  DUMP(u, ARG(1));
}
