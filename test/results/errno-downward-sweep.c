// Of two errors, the later in the source's order stays.
// RUN: %same-as-plain --exact --strategy=rect --threads=1,3 %s
#include <errno.h>
#include <fenv.h>
#include <math.h>
#include <stdio.h>
#define N 4000
static double a[N], b[N], c[N];
int main(void) {
  double *u = a, *v = b; for (int i = 0; i < N; i++) { a[i] = i % 101 / 101.; c[i] = 1; }
  c[10] = 0; c[3000] = -1; /* counting down: EDOM, then ERANGE */
  errno = 0; feclearexcept(FE_ALL_EXCEPT);
#pragma stencil
  for (int t = 0; t < 20; t++) {
    for (int i = N - 2; i > 0; i--)
      v[i] = 0.4 * (u[i-1] + u[i+1]) + fmax(-1e-3, log(c[i]));
    double *s = u; u = v; v = s;
  }
  int e = errno, f = fetestexcept(FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW);
  printf("errno=%d flags=%d value=%a\n", e, f, u[50]);
  return 0;
}
