// Of zeros with two signs, a maximum keeps the first.
// RUN: %same-as-plain --tolerance=0 --threads=1,2 %s
// RUN: stencil-c++ -O2 %s -o %t && %run-optimized %t | grep -x -- '-0 0'
#include <stdio.h>
#include <algorithm>
const int N = 6000;
double A[N], C[N], mask[N];
int main() {
  for (int i = 0; i < N; i++) A[i] = i == 1 ? -1 : 1 + i % 7;
  double m = 0, l = 0;
#pragma stencil
  for (int t = 0; t < 20; t++) {
    m = -1; l = 1;
    for (int i = 1; i < N - 1; i++) {
      C[i] = A[i] + 1e-4 * A[i - 1] * A[i + 1];
      m = std::max(m, C[i] * mask[i]); // the first of equal values stays: -0
      l = std::min(l, -C[i] * mask[i]); // +0
    }
    for (int i = 1; i < N - 1; i++) A[i] = C[i];
  }
  printf("%g %g\n", m, l);
}
