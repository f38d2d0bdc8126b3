// A cell is set through a pointer to one of the two pointers that trade places.
// RUN: %same-as-plain --exact --expect=any %s
#include <stdio.h>

enum { N = 5000 };
static double a[N], b[N];

int main(void) {
  double *u = a, *v = b, **current = &u;
#pragma stencil
  for (int t = 0; t < 10; t++) {
    for (int i = 1; i < N - 1; i++)
      v[i] = 0.5 * (u[i] + u[i + 1]) + 1;
    double *old = u;
    u = v, v = old;
    if (t % 4 == 3)
      (*current)[0] = 0.75;
  }
  printf("%a %a %a\n", a[0], b[0], u[9]);
}
