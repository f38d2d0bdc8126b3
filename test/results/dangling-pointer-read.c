// The loop never reads the source, whose memory is gone.
// RUN: %same-as-plain --exact %s
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

struct source { double amplitude, wavelet[500000]; };

int main(int argc, char **argv) {
  int n = 3001, steps = 100 + argc;
  double *u = (double *)calloc(n, sizeof *u), *v = (double *)calloc(n, sizeof *v);
  for (int i = 1; i < n - 1; i++) u[i] = sin(0.1 * i);
  struct source *src = calloc(1, sizeof *src);
  int source_steps = argc - 1; /* 0: the source is over, and is freed */
  if (source_steps == 0) free(src);
#pragma stencil
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < n - 1; i++)
      v[i] = u[i] + 0.2 * (u[i - 1] - 2 * u[i] + u[i + 1]);
    double *old = u; u = v; v = old;
    if (t < source_steps) u[n / 2] += src->amplitude;
  }
  printf("%.9g\n", u[1500]);
}
