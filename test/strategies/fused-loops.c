// Sweeps that share a loop give the source's bits under every tiling, at random
// sizes and on each width of vectors: fused-loops SHAPE NZ NY NX STEPS
// RUN: %random-tilings %s 6 5 | FileCheck %s --check-prefix=RAN
// RUN: %random-tilings %s 6 2 2 -mno-avx512f --cc=clang | FileCheck %s --check-prefix=RAN
// RUN: %random-tilings %s 6 2 3 -march=x86-64 | FileCheck %s --check-prefix=RAN
// RAN-COUNT-6: shape {{[0-9]}}: {{.*}} packed{{$}}
// RUN: stencilc --exact --dump-ir-after=plan %s -o %t.c -- %probe 2>&1 | grep -E '^strategies|fused loop' | FileCheck %s
#include "guarded.h"

#define FOR(i, lo, hi) for (int i = lo; i < hi; i++)

static long steps;

// CHECK:      strategies
// CHECK-NEXT: fused loop stage 0 stage 1 stage 2 kernel vector rows 2
static void staggered(int m, int n, double (*e)[n], double (*x)[n], double (*y)[n]) {
#pragma stencil
  for (long t = 0; t < steps; t++) {
    FOR(i, 0, m) FOR(j, 0, n - 1) x[i][j] -= 0.6 * (e[i][j + 1] - e[i][j]);
    FOR(i, 0, m - 1) FOR(j, 0, n) y[i][j] += 0.6 * (e[i + 1][j] - e[i][j]);
    FOR(i, 1, m - 1) FOR(j, 1, n - 1) e[i][j] += 0.6 * (y[i][j] - y[i - 1][j] - (x[i][j] - x[i][j - 1]));
  }
}

// The last stage reads ahead, and so trails.
// CHECK:      strategies
// CHECK-NEXT: fused loop stage 0 stage 1 stage 2 lag 1,16 kernel
static void ahead(int m, int n, float (*e)[n], float (*x)[n], float (*y)[n]) {
#pragma stencil
  for (long t = 0; t < steps; t++) {
    FOR(i, 1, m) FOR(j, 0, n) y[i][j] -= 0.5f * (e[i][j] - e[i - 1][j]);
    FOR(i, 0, m) FOR(j, 1, n) x[i][j] -= 0.5f * (e[i][j] - e[i][j - 1]) + j * 1e-4f;
    FOR(i, 0, m - 1) FOR(j, 5, n - 3)
      e[i][j] -= 0.3f * (x[i][j + 3] + x[i][j + 1] - x[i][j] - x[i][j - 5] + y[i + 1][j] - y[i][j]);
  }
}

// Edges and a list lie between the sweeps, of which one is masked.
// CHECK:      strategies
// CHECK-NEXT: fused loop stage 0 stage 1 past 2 past 3 past 4 {{.*}} stage 6 {{.*}} stage 7
static void walls(int m, int n, double (*h)[n], double (*u)[n], double (*v)[n], const int *at) {
#pragma stencil
  for (long t = 0; t < steps; t++) {
    FOR(i, 0, m) FOR(j, 0, n - 1) u[i][j] -= 0.1 * (h[i][j + 1] - h[i][j]);
    FOR(i, 0, m - 1) FOR(j, 0, n) if (h[i][j] > 0.4) v[i][j] -= 0.1 * (h[i + 1][j] - h[i][j]);
    FOR(i, 0, m) u[i][n - 1] = -u[i][n - 2];
    FOR(j, 0, n) v[m - 1][j] = 0;
    FOR(p, 0, 2) u[at[p]][at[2 + p]] += 0.01 * t;
    FOR(i, 0, m) FOR(j, 1, n) u[i][j] *= u[i][j] > 0 ? 0.99 : 0.98;
    FOR(i, 1, m) FOR(j, 2, n) h[i][j] -= 0.1 * (u[i][j] - u[i][j - 2] + v[i][j] - v[i - 1][j]);
  }
}

// CHECK:      strategies
// CHECK-NEXT: fused loop stage 0 stage 1 stage 2 stage 3 kernel
static void acoustic(int l, int m, int n, double (*p)[m][n], double (*u)[m][n], double (*v)[m][n],
                     double (*w)[m][n]) {
#pragma stencil
  for (long t = 0; t < steps; t++) {
    FOR(i, 0, l - 1) FOR(j, 0, m) FOR(k, 0, n) u[i][j][k] -= 0.3 * (p[i + 1][j][k] - p[i][j][k]);
    FOR(i, 0, l) FOR(j, 0, m - 1) FOR(k, 0, n) v[i][j][k] -= 0.3 * (p[i][j + 1][k] - p[i][j][k]);
    FOR(i, 0, l) FOR(j, 0, m) FOR(k, 0, n - 1) w[i][j][k] -= 0.3 * (p[i][j][k + 1] - p[i][j][k]);
    FOR(i, 1, l) FOR(j, 1, m) FOR(k, 1, n)
      p[i][j][k] -= 0.3 * (u[i][j][k] - u[i - 1][j][k] + v[i][j][k] - v[i][j - 1][k] + w[i][j][k] - w[i][j][k - 1]);
  }
}

// CHECK:      strategies
// CHECK-NEXT: fused loop stage 0 stage 1 lag 8 kernel
static void line(int n, double *e, double *h) {
#pragma stencil
  for (long t = 0; t < steps; t++) {
    FOR(i, 1, n) h[i] -= 0.5 * (e[i] - e[i - 1]);
    FOR(i, 0, n - 1) e[i] -= 0.5 * (h[i + 1] - h[i]);
  }
}

// The last stage reads across the ends of an axis, at no fixed distance.
// CHECK:      strategies
// CHECK-NEXT: fused loop stage 0 stage 1 stage 2 kernel
// CHECK-NOT:  fused loop
static void ring(int m, int n, double (*e)[n], double (*x)[n], double (*y)[n]) {
#pragma stencil
  for (long t = 0; t < steps; t++) {
    FOR(i, 0, m) FOR(j, 1, n - 1) x[i][j] -= 0.6 * (e[i][j + 1] - e[i][j]);
    FOR(i, 0, m) FOR(j, 1, n - 1) y[i][j] += 0.6 * (e[(i + 1) % m][j] - e[i][j]);
    FOR(i, 0, m) FOR(j, 1, n - 1) x[i][j] += 0.01 * (y[i][j] - e[i][j]);
    FOR(i, 0, m) FOR(j, 1, n - 1) e[i][j] += 0.6 * (y[i][j] - y[(i + m - 1) % m][j] - (x[i][j] - x[i][j - 1]));
  }
}

int main(int argc, char **argv) {
  // The rows of two sizes in three are aligned alike.
  const int l = ARG(2), m = ARG(3), n = 64 + 16 * (ARG(4) / 3) + (ARG(4) % 3 == 0), count = l * m * n;
  steps = ARG(5);
  double *all[4];
  FOR(number, 0, 4) {
    all[number] = guarded(count * sizeof(double), m % 2);
    FILL(all[number], count, number, 0, 1);
    if (ARG(1) == 1)
      FILL((float *)all[number], count, number, 0, 1);
  }
  void *a = all[0], *b = all[1], *c = all[2];
  const int at[4] = {1, l * m / 2, n - 9, n / 3};
  switch (ARG(1)) {
  case 0: staggered(l * m, n, a, b, c); break;
  case 1: ahead(l * m, n, a, b, c); break;
  case 2: walls(l * m, n, a, b, c, at); break;
  case 3: acoustic(l, m, n, a, b, c, (void *)all[3]); break;
  case 4: line(count, a, b); break;
  default: ring(l * m, n, a, b, c);
  }
  FOR(number, 0, 4) DUMP_INT(probe_hash(all[number], count * sizeof(double)));
}
