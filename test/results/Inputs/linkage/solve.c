#include <stdio.h>

enum { N = 50000 };
static double a[N], b[N];
double rate(double x);

int solve(void) {
  double *u = a, *v = b;
  for (int i = 0; i < N; i++)
    a[i] = b[i] = i % 7;
#pragma stencil
  for (int t = 0; t < 20; t++) {
    for (int i = 1; i < N - 1; i++)
      v[i] = u[i] + rate(u[i - 1] - 2 * u[i] + u[i + 1]);
    double *old = u;
    u = v, v = old;
  }
  printf("middle %.6f\n", u[1000]);
  return 0;
}
