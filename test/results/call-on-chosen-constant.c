// GCC's own tanh(0.125) is a bit away from glibc's. A kernel calls the library.
// RUN: stencil-cc -O2 -march=x86-64 -ffp-contract=off %s -o %t -lm
// RUN: env STENCILC_STRATEGY=sweep %run-optimized %t | grep -x '0 differ'
// RUN: stencilc %s | grep 'tanh(STENCILC_UNFOLDED'
#include <math.h>
#include <stdio.h>

enum { N = 215 };
static double u[N], v[N];
static double weight(int i) { return 0.125 * (i * 2654435761u % 3 == 1 ? 3 : 1); }

int main(void) {
  double change = 0;
#pragma stencil exact
  for (int t = 0; t < 7; t++) {
    change = 0;
    for (int i = 1; i < N - 1; i++) {
      v[i] = u[i] + tanh(weight(i)) + u[i + 1];
      change = fmax(change, fabs(v[i] - u[i]));
    }
  }
  int differ = change == 0;
  for (int i = 1; i < N - 1; i++) {
    volatile double x = weight(i);
    differ += v[i] != tanh(x);
  }
  printf("%d differ\n", differ);
}
