// A format's %m prints the errno that this step's sweeps left.
// RUN: %same-as-plain --exact %s
#include <math.h>
#include <stdio.h>
#define N 30000
static double A[N], B[N];
int main(void) {
#pragma stencil
  for (int t = 0; t < 12; t++) {
    for (int i = 1; i < N - 1; i++) B[i] = sqrt(A[i - 1] + A[i + 1] - (t == 7 ? 100 : -1));
    for (int i = 1; i < N - 1; i++) A[i] = B[i] > 0 ? B[i] : 0.2;
    printf("%d %m\n", t); /* reads errno */
  }
  printf("%a\n", A[50]);
}
