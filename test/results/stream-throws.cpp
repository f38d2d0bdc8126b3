// Output that throws leaves the grid of its own step.
// RUN: %same-as-plain --exact --expect=original %s
#include <cstdio>
#include <fstream>
const int N = 30000;
double A[N], B[N];
int main() {
  double *u = A, *v = B; A[100] = .5;
  std::ofstream log("/dev/full"); // a full disk
  log.exceptions(std::ios::badbit);
  try {
#pragma stencil
    for (int t = 0; t < 23; t++) {
      for (int i = 1; i < N - 1; i++) v[i] = .4 * (u[i - 1] + u[i + 1]) + u[i] * u[i] * .1;
      std::swap(u, v);
      log << t << std::endl;
    }
  } catch (std::exception &) { puts("disk full"); }
  printf("%a %a\n", u[100], u[101]);
}
