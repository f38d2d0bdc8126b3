// Of two errors, the later in the source's order stays, column by column.
// RUN: %same-as-plain --exact --strategy=rect --threads=1,3 %s
#include <errno.h>
#include <fenv.h>
#include <math.h>
#include <stdio.h>
#define M 70
static double A[M][M], B[M][M];
int main(void) {
  for (int i = 0; i < M; i++) for (int j = 0; j < M; j++) { A[i][j] = (i + j) % 7 / 7.; B[i][j] = 1; }
  B[5][60] = 0; B[60][5] = -1; /* by columns: EDOM, then ERANGE */
  errno = 0; feclearexcept(FE_ALL_EXCEPT);
#pragma stencil
  for (int t = 0; t < 20; t++) {
    for (int j = 1; j < M - 1; j++)
      for (int i = 1; i < M - 1; i++)
        A[i][j] = 0.2 * (A[i-1][j] + A[i+1][j] + A[i][j-1] + A[i][j+1]) + fmax(-1e-3, log(B[i][j]));
  }
  int e = errno, f = fetestexcept(FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW);
  printf("errno=%d flags=%d value=%a\n", e, f, A[9][9]);
  return 0;
}
