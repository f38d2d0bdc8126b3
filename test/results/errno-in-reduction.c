// A call sets errno in an early step, whose reductions nothing reads.
// RUN: %same-as-plain --exact --strategy=diamond --threads=1,3 %s -- 0 -- 1 -- 2
#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { N = 90 };
static double a[N][N], b[N][N], w[3][N][N];

int main(int argc, char **argv) {
  double(*u)[N] = a, (*v)[N] = b, first = 0, second = 0;
  w[atoi(argv[1])][40][41] = -1.5;
  errno = 0;
#pragma stencil
  for (int t = 0; t < 20; t++) {
    first = second = 0;
    for (int i = 1; i < N - 1; i++)
      for (int j = 1; j < N - 1; j++) {
        double root = sqrt(w[0][i][j] + t);
        if (w[0][i][j] >= 0)
          v[i][j] = 0.2 * (u[i - 1][j] + u[i + 1][j] + u[i][j + 1]) + root;
        first += sqrt(w[1][i][j] + t);
      }
    for (int i = 1; i < N - 1; i++)
      for (int j = 1; j < N - 1; j++)
        second += acos(w[2][i][j] * (t < 3));
    double(*old)[N] = u;
    u = v, v = old;
  }
  printf("%d %a %a %a\n", errno, first, second, u[41][41]);
}
