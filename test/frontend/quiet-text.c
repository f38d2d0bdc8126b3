// Labels, file names and OpenMP's settings do not end a tile, unless the text
// could be a grid.
// RUN: %same-as-plain -O1 -fopenmp --exact --strategy=sweep %s -- label | FileCheck %s
#include "probe.h"
#include <omp.h>

enum { N = 300 };

int main(int argc, char **argv) {
  double *u = grid(N, 1, 0, 1), *v = grid(N, 2, 0, 1);
  char name[32];
  // CHECK: quiet-text.c:[[@LINE+2]] {{.*}} steps=30 seconds=
#pragma stencil
  for (int t = 0; t < 30; t++) {
    omp_set_num_threads(2);
    for (int i = 1; i < N - 1; i++)
      v[i] = 0.5 * (u[i - 1] + u[i + 1]);
    double *old = u;
    u = v, v = old;
    snprintf(name, sizeof name, "frame%03d", t);
    printf("%s: %s\n", argv[1], name);
  }
  DUMP(u, N);

  static char row[N + 1], next[N + 1];
  for (int i = 0; i < N; i++)
    row[i] = i == N / 2 ? '#' : '.';
  const char *shown = row;
  // CHECK-COUNT-30: steps=1 seconds=
#pragma stencil
  for (int t = 0; t < 30; t++) {
    for (int i = 1; i < N - 1; i++)
      next[i] = row[i - 1] == row[i + 1] ? '.' : '#';
    for (int i = 1; i < N - 1; i++)
      row[i] = next[i];
    puts(shown);
  }
}
