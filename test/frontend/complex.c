// Complex cells, with the C compiler's results for infinities, NaNs and zeros.
// GCC 12 fuses complex products when it vectorises them, whatever the flags say.
// RUN: %same-as-plain -fno-tree-vectorize --exact --expect=optimized --strategy=sweep %s -- 301 3
// RUN: stencilc --explain-all -o /dev/null %s -- %probe -DREFUSED 2>&1 | FileCheck %s
#include "probe.h"
#include <complex.h>
#include <math.h>
#include <string.h>

static double complex turn(double complex z, double by) { return z * cexp(I * by); }

// Prints the bits, but for those of a NaN, which depend on an operand's order.
static void dump(const double complex *u, int n) {
  for (int i = 0; i < 2 * n; i++) {
    double part = ((const double *)u)[i];
    printf("= %d %a\n", i, isnan(part) ? NAN : part);
  }
}

int main(int argc, char **argv) {
  int n = ARG(1), steps = ARG(2);
  double complex *u = (void *)grid(2 * n, 1, -1, 1), *v = (void *)grid(2 * n, 2, -1, 1);
  double complex rate = 0.1 - 0.2 * I, phase = 1, total = 0;
  float complex *f = calloc(n, sizeof *f);
  double *parts = (double *)u;
  parts[40] = INFINITY, parts[41] = NAN, parts[100] = -INFINITY;
  for (int i = 200; i < 240; i++)
    parts[i] = i % 3 ? 0.0 : -0.0;
#pragma stencil
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < n - 1; i++) {
      double complex sum = u[i - 1] + u[i + 1];
      sum -= 2 * u[i];
      v[i] = creal(sum) > 0.5 ? -conj(sum) / 3 : 0.0 - rate * sum * u[i] * phase;
      f[i] = v[i] == 0 ? 1 : v[i] * I;
    }
    memcpy(u, v, n * sizeof *u);
    phase *= rate;
  }
  dump(u, n);
  dump(&phase, 1);
  FILL(parts, 2 * n, 3, -1, 1);
#pragma stencil
  for (int t = 0; t < steps; t++) {
    total = 0;
    for (int i = 1; i < n - 1; i++) {
      v[i] = turn(u[i - 1], cabs(u[i])) / (2 + csqrt(u[i + 1])) + 1 / (3 + u[i]);
      __imag__ v[i] += carg(u[i]);
      f[i] = csinf((float complex)u[i] * 0.5f);
      total += v[i];
    }
    double complex *old = u;
    u = v, v = old;
  }
  dump(u, n);
  dump(&total, 1);
  DUMP((float *)f, 2 * n);
#ifdef REFUSED
  // A complex condition must not be taken for the address of its value.
#pragma stencil
  for (int t = 0; t < steps; t++)
    for (int i = 1; i < n - 1; i++)
      // CHECK: :[[@LINE+1]]:{{.*}} values of type '_Complex double' are not modelled
      if (u[i] + u[i - 1])
        v[i] = 1;
#endif
}
