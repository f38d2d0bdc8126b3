// An inlined function's global has the name of a static variable here.
// RUN: %same-as-plain --exact %s %S/Inputs/global-g.c
#include <stdio.h>
#define N 30000
static double g = 0.5; /* unrelated to the other file's g */
static double a[N], b[N];
void step(double *u, double *v);
int main(int argc, char **argv) {
  if (argc > 1) g = 0.25; /* keeps GCC from folding g away */
  for (int i = 0; i < N; i++) a[i] = i % 7 / 8.;
#pragma stencil
  for (int t = 0; t < 4; t++) {
    step(a, b);
    for (int i = 1; i < N - 1; i++) a[i] = g * b[i];
  }
  printf("%.17g\n", a[100]);
}
