#include <stdio.h>
#include <stdlib.h>

void sweep(int n, const double *u, double *v);

int main(void) {
  int n = 50000;
  double *u = malloc(n * sizeof *u), *v = malloc(n * sizeof *v);
  for (int i = 0; i < n; i++)
    u[i] = v[i] = i % 7;
#pragma stencil
  for (int t = 0; t < 20; t++) {
    sweep(n, u, v);
    double *old = u;
    u = v, v = old;
  }
  printf("middle %.6f\n", u[n / 2]);
}
