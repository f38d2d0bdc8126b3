// Swapping arrays calls the user's swap for each element.
// RUN: %same-as-plain --exact --expect=any %s
#include <array>
#include <cstdio>
const int N = 30000;
double A[N], B[N];
struct Field {
  double *p; int swaps;
  friend void swap(Field &a, Field &b) { std::swap(a.p, b.p); a.swaps++; }
};
int main() {
  A[100] = .5;
  std::array<Field, 1> a{{{A, 0}}}, b{{{B, 0}}};
#pragma stencil
  for (int t = 0; t < 23; t++) {
    for (int i = 1; i < N - 1; i++) b[0].p[i] = .4 * (a[0].p[i - 1] + a[0].p[i + 1]) + a[0].p[i] * a[0].p[i] * .1;
    std::swap(a, b); // swaps each element through Field's own swap
  }
  printf("%d %d\n", a[0].swaps, b[0].swaps);
}
