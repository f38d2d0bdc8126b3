// A mask keeps the loop from the rows beyond its table, which lies between
// pages that cannot be read. A table that has those rows is optimised.
// RUN: %same-as-plain --exact --strategy=sweep %s -- 512 0 --expect=original -- 510 1
#include "probe.h"
#include <sys/mman.h>
enum { PAGE = 4096, N = 20 };
int main(int argc, char **argv) {
  int m = ARG(1), spare = ARG(2);
  char *pages = mmap(0, 3 * PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  mprotect(pages + PAGE, PAGE, PROT_READ | PROT_WRITE);
  double **u = (double **)(pages + PAGE) + spare, *cells = grid((m + 2) * N, 1, 0, 1);
  double *v = grid(m * N, 2, 0, 1), *inside = grid(m, 3, 1, 2);
  for (int i = -spare; i < m + spare; i++)
    u[i] = cells + (i + 1) * N;
  inside[0] = inside[m - 1] = 0;
#pragma stencil
  for (int t = 0; t < 5; t++) {
    for (int i = 0; i < m; i++)
      for (int j = 0; j < N; j++)
        if (inside[i])
          v[i * N + j] = 0.5 * (u[i - 1][j] + u[i + 1][j]);
    for (int i = 0; i < m; i++)
      for (int j = 0; j < N; j++)
        u[i][j] = v[i * N + j];
  }
  DUMP(v, m * N);
}
