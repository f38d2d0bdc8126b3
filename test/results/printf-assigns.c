// A format's %n assigns a variable that a sweep reads.
// RUN: %same-as-plain --exact %s
#include <math.h>
#include <stdio.h>
#define N 30000
static double A[N], B[N];
int main(void) {
  signed char c = 0;
#pragma stencil
  for (int t = 0; t < 12; t++) {
    printf("%d%hhn\n", t, &c); /* writes c */
    for (int i = 1; i < N - 1; i++) B[i] = 0.3 * (A[i - 1] + A[i + 1] * A[i]) + 0.01 * c;
    for (int i = 1; i < N - 1; i++) A[i] = B[i];
  }
  printf("%a\n", A[50]);
}
