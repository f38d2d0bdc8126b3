// A call sets errno at points that do not use its result.
// RUN: %same-as-plain --exact --strategy=rect --threads=1,3 %s
#include <errno.h>
#include <fenv.h>
#include <math.h>
#include <stdio.h>
#define N 4000
static double a[N], b[N], c[N];
int main(void) {
  double *u = a, *v = b; for (int i = 0; i < N; i++) a[i] = i % 101 / 101.;
  errno = 0; feclearexcept(FE_ALL_EXCEPT);
#pragma stencil
  for (int t = 0; t < 20; t++) {
    for (int i = 1; i < N - 1; i++) {
      double r = sqrt(u[i] - 0.2); /* always called; used only in one arm */
      v[i] = u[i] > 0.2 ? 0.4 * (u[i-1] + u[i+1]) + 0.01 * r : 0.5 * u[i];
    }
    double *s = u; u = v; v = s;
  }
  int e = errno, f = fetestexcept(FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW);
  printf("errno=%d flags=%d value=%a\n", e, f, u[50]);
  return 0;
}
