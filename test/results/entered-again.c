// What the runtime remembers of one entry must not outlive its truth.
// RUN: stencil-cc -O1 -ffp-contract=off -pthread %s -o %t
// RUN: cc -O1 -ffp-contract=off -pthread -Wno-unknown-pragmas %s -o %t.plain
// RUN: %t.plain > %t.want
// RUN: env STENCILC_PROBE=1 %t | diff %t.want -
// RUN: env STENCILC_LOG=1 STENCILC_PROBE=0 %t 2> %t.log | diff %t.want -
// RUN: FileCheck %s < %t.log
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

enum { N = 160, PAGE = 4096 };

static void smooth(double **v, double **u, const char *active) {
#pragma stencil
  for (int t = 0; t < 2; t++)
    for (int i = 1; i < N - 1; i++)
      for (int j = 1; j < N - 1; j++)
        if (active[i])
          v[i][j] = 0.3 * (u[i - 1][j] + u[i][j - 1]) + 0.2 * v[i][j] * u[i][j];
}

static void relax(double **v, double **u) {
#pragma stencil
  for (int t = 0; t < 2; t++)
    for (int i = 1; i < N - 1; i++)
      for (int j = 1; j < N - 1; j++)
        v[i][j] = 0.3 * (u[i - 1][j] + u[i][j - 1]) + 0.2 * v[i][j] * u[i][j];
}

static double *filled(int count) {
  double *cells = malloc(count * sizeof *cells);
  for (int k = 0; k < count; k++)
    cells[k] = k * 37 % 101 / 101.0;
  return cells;
}

static double **rows_of(double *cells, int distance, double **table) {
  for (int i = 0; i < N; i++)
    table[i] = cells + i * distance;
  return table;
}

static double total(double **u, int rows) {
  double sum = 0;
  for (int i = 0; i < rows; i++)
    for (int j = 0; j < N; j++)
      sum += (1 + i + j) * u[i][j];
  return sum;
}

static void *on_own_grids(void *result) {
  double *u[N], *v[N], *cells = filled(2 * N * N);
  rows_of(cells, 2 * N, u), rows_of(cells + N, 2 * N, v);
  for (int pass = 0; pass < 40; pass++)
    pass % 2 ? relax(u, v) : relax(v, u);
  *(double *)result = total(u, N);
  return NULL;
}

int main(void) {
  double *u[N], *v[N];
  rows_of(filled(N * N), N, u), rows_of(filled(N * N), N, v);
  // The same tables come back with a row that is shared, and then without it.
  // CHECK:      entered-again.c:26 strategy={{sweep|rect|.*diamond|packed}}
  // CHECK-NEXT: entered-again.c:26 strategy=original {{.*}} reason=overlap
  // CHECK-NEXT: entered-again.c:26 strategy=original {{.*}} reason=overlap
  // CHECK-NEXT: entered-again.c:26 strategy={{sweep|rect|.*diamond|packed}}
  double *own = v[N - 2];
  for (int pass = 0; pass < 4; pass++) {
    v[N - 2] = pass == 1 || pass == 2 ? u[N - 2] : own;
    relax(v, u);
    printf("%a %a\n", total(u, N), total(v, N));
  }

  // A row may lie in a gap between the equally spaced rows of another table.
  // CHECK-NEXT: entered-again.c:26 strategy={{sweep|rect|.*diamond|packed}}
  // CHECK-NEXT: entered-again.c:26 strategy=original {{.*}} reason=overlap
  rows_of(filled(3 * N * N), 3 * N, u);
  for (int distance = N; distance > 0; distance -= N - 1) {
    v[7] = u[7] + distance;
    relax(v, u);
    printf("%a %a\n", total(u, N), total(v, N));
  }

  // The end of a table goes away, and a mask keeps the loop from it.
  // CHECK-NEXT: entered-again.c:17 strategy={{sweep|rect|.*diamond|packed}}
  // CHECK-NEXT: entered-again.c:17 strategy=original {{.*}} reason=index-range
  char *pages = mmap(NULL, 2 * PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  double **w = rows_of(filled(N * N), N, (double **)(pages + PAGE) - N / 2);
  char active[N];
  for (int rows = N; rows >= N / 2; rows -= N / 2) {
    for (int i = 0; i < N; i++)
      active[i] = i < rows;
    if (rows < N)
      mprotect(pages + PAGE, PAGE, PROT_NONE);
    smooth(w, u, active);
    printf("%a\n", total(w, rows));
  }

  // Threads enter one region at once, with the rows of two grids interleaved.
  // CHECK-NOT: strategy=original
  pthread_t threads[3];
  double results[3];
  for (int k = 0; k < 3; k++)
    pthread_create(&threads[k], NULL, on_own_grids, &results[k]);
  for (int k = 0; k < 3; k++) {
    pthread_join(threads[k], NULL);
    printf("%a\n", results[k]);
  }
}
