// A stream buffer of the user's may read the grid.
// RUN: %same-as-plain --exact --expect=original %s
#include <cstdio>
#include <ostream>
const int N = 30000;
double A[N], B[N];
struct Tagged : std::streambuf { // ends each log line with a probe's value
  int overflow(int c) override { if (c == '\n') printf(" %a", A[100]); return putchar(c); }
};
int main() {
  double *u = A, *v = B; A[100] = .5;
  Tagged buf; std::ostream log(&buf);
#pragma stencil
  for (int t = 0; t < 23; t++) {
    for (int i = 1; i < N - 1; i++) v[i] = .4 * (u[i - 1] + u[i + 1]) + u[i] * u[i] * .1;
    std::swap(u, v);
    log << t << '\n';
  }
}
