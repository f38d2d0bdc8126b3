// The flags are those that the loop raises, on whichever thread, with those
// that were set before.
// RUN: %same-as-plain --exact --expect=optimized --threads=1,3 %s -- 0 0 -- 0 1 -- 50 0 -- 300 0 -- 550 1
// RUN: %same-as-plain --exact --strategy=diamond --threads=3 %s -- 0 0 -- 50 0 -- 550 0
#include "probe.h"
#include <fenv.h>

enum { N = 600 };
static double a[N][N], b[N][N];

int main(int argc, char **argv) {
  double(*u)[N] = a, (*v)[N] = b;
  if (ARG(1))
    a[ARG(1)][300] = 1e200;
  feclearexcept(FE_ALL_EXCEPT);
  if (ARG(2))
    feraiseexcept(FE_DIVBYZERO);
#pragma stencil
  for (int t = 0; t < 40; t++) {
    for (int i = 1; i < N - 1; i++)
      for (int j = 1; j < N - 1; j++)
        v[i][j] = u[i][j] * u[i][j] + 0.1 * (u[i - 1][j] + u[i + 1][j]);
    double(*old)[N] = u;
    u = v, v = old;
  }
  DUMP_INT(fetestexcept(FE_OVERFLOW | FE_INVALID | FE_DIVBYZERO));
  DUMP(u[300], N);
}
