// Each kind of region gives the plain build's bytes when rank 0 spreads it: in
// diamonds, with thin or empty slabs, with uneven ones, and on several threads.
// RUN: %same-on-ranks --exact --strict --spread %s \
// RUN:   -- RANKS=3 131 21 23 \
// RUN:   -- RANKS=2 OMP_NUM_THREADS=3 STENCILC_SPEEDS=1,2 STENCILC_TILE=5 200 70 32 \
// RUN:   -- RANKS=4 9 12 7 -- RANKS=4 5 9 4 | FileCheck %s
// CHECK-LABEL: on 3:
#include "probe.h"
#include <math.h>
#include <string.h>

static int ny, nx, steps;
#define GRID(name, seed) double(*name)[nx] = (void *)grid(ny * nx, seed, 0, 1)
#define SHOW(name) DUMP(*name, ny * nx)
#define EACH(r) for (int i = r; i < ny - r; i++) for (int j = r; j < nx - r; j++)
#define MEAN(u) (0.25 * (u[i - 1][j] + u[i + 1][j] + u[i][j - 1] + u[i][j + 1]))
#define SWAP(a, b) { __typeof__(a) old = a; a = b; b = old; }

// CHECK-NEXT: :[[@LINE+4]] strategy=partial-diamond {{.*}} ranks=3 rows=44,43,44
static void torus(void) {
  GRID(u, 1); GRID(v, 2); GRID(w, 3);
#pragma stencil
  for (int t = 0; t < steps; t++) {
    EACH(0) w[i][j] = 0.3 * (u[(i + 1) % ny][j] + u[(i + ny - 1) % ny][(j + 1) % nx]) + 0.1 * v[i][j];
    EACH(0) v[i][j] = 0.5 * v[i][j] + 0.4 * w[(i + 1) % ny][j];
    SWAP(u, w)
  }
  SHOW(u); SHOW(v); SHOW(w);
}

// Ghost rows, clamped reads, and weights behind a pointer that the ranks lack.
// CHECK-NEXT: :[[@LINE+5]] strategy=partial-diamond
static void edges(const double *weights, const double *absent) {
  GRID(u, 4); GRID(v, 5);
  double *profile = grid(nx, 6, 0, 0.1), time = 0;
#pragma stencil
  for (int t = 0; t < steps; t++) {
    for (int j = 0; j < nx; j++)
      u[0][j] = u[1][j] + time, u[ny - 1][j] = u[ny - 2][j];
    for (int i = 1; i < ny - 1; i++)
      for (int j = 0; j < nx; j++)
        v[i][j] = weights[0] * (u[i - 1][j] + u[i + 1][j]) + profile[j] +
                  weights[1] * u[i][j > 0 ? j - 1 : 0] + (absent ? *absent : 0);
    time = 0.5 * time + 0.01;
    SWAP(u, v)
  }
  SHOW(u); SHOW(v);
}

// CHECK-NEXT: :[[@LINE+7]] strategy=partial-diamond
static void rows_and_colours(void) {
  double **u = malloc(ny * sizeof *u);
  for (int i = 0; i < ny; i++)
    u[i] = grid(nx + i % 3, i, 0, 1);
  double sum = 0;
#pragma stencil
  for (int t = 0; t < steps; t++) {
    for (int colour = 0; colour < 2; colour++)
      EACH(1) if ((i + j) % 2 == colour) u[i][j] = MEAN(u);
    sum = 0;
    EACH(1) sum += u[i][j];
  }
  DUMP_REAL(sum);
  for (int i = 0; i < ny; i++)
    DUMP(u[i], nx + i % 3);
}

// CHECK-NEXT: :[[@LINE+9]] strategy=partial-diamond
static void structs_and_tables(void) {
  struct cell { float a, b; unsigned char kind; } (*c)[nx] = calloc((unsigned)ny, sizeof *c);
  static float rate[3] = {0.1f, 0.2f, 0.3f};
  EACH(0) c[i][j].a = noise(i * nx + j, 7), c[i][j].kind = (i * j) % 3;
  rate[1] = 0.15f;
  float *cells = (float *)c;
  int count = ny * nx * 3;
#pragma stencil
  for (int t = 0; t < steps; t++) {
    EACH(2) c[i][j].b = rate[c[i][j].kind] * (c[i - 2][j].a + c[i + 1][j + 2].a);
    EACH(2) c[i][j].a += c[i][j].b - c[i + 1][j].b;
  }
  DUMP(cells, count);
}

// CHECK-NEXT: :[[@LINE+8]] strategy=partial-diamond
static void receivers(void) {
  double *p = grid(ny * nx, 8, 0, 1), *q = grid(ny * nx, 9, 0, 1);
  double *traces = grid(steps * ny, 1, 0, 1), *probe = grid(steps, 2, 0, 1), *wavelet = grid(steps, 3, 0, 1);
  int *where = malloc(ny * sizeof *where);
  for (int r = 0; r < ny; r++)
    where[r] = (ny - 1 - r) * nx + 1 + r % (nx - 2);
#pragma stencil
  for (int t = 0; t < steps; t++) {
    for (int r = 0; r < ny; r++)
      traces[t * ny + r] = p[where[r]];
    EACH(1) q[i * nx + j] = 0.4 * (p[(i - 1) * nx + j] + p[(i + 1) * nx + j]) - 0.1 * q[i * nx + j];
    q[2 * ny / 3 * nx + 2] += wavelet[t];
    probe[t] = q[ny / 3 * nx + 3];
    SWAP(p, q)
  }
  DUMP(p, ny * nx); DUMP(traces, steps * ny); DUMP(probe, steps);
}

// CHECK-NEXT: :[[@LINE+6]] strategy=sweep
static void converge(void) {
  GRID(u, 10); GRID(v, 10);
  double change = 1;
  int t = 0;
#pragma stencil
  while (change > 0.02 && t < 500) {
    change = 0;
    EACH(1) v[i][j] = 0.5 * (u[i][j] + MEAN(u)), change = fmax(change, fabs(v[i][j] - u[i][j]));
    SWAP(u, v)
    t++;
  }
  DUMP_INT(t); DUMP_REAL(change); SHOW(u);
}

// A sum across the divided axis keeps its order too, and feeds the next step.
// CHECK-NEXT: :[[@LINE+5]] strategy=sweep
static void feedback(void) {
  GRID(u, 11); GRID(v, 12);
  double mean = 0;
#pragma stencil
  for (int t = 0; t < steps; t++) {
    double sum = 0;
    for (int j = 1; j < nx - 1; j++)
      for (int i = 1; i < ny - 1; i++)
        v[i][j] = MEAN(u) - 0.5 * mean, sum += v[i][j];
    mean = sum / (ny * nx);
    SWAP(u, v)
  }
  DUMP_REAL(mean); SHOW(u);
}

// CHECK-NEXT: :[[@LINE+5]] strategy=partial-diamond
static void shrinking(void) {
  int n = ny * nx;
  double *a = grid(n, 13, 0, 1), *b = grid(n, 14, 0, 1);
#pragma stencil
  for (int t = 0; t < steps; t++) {
    for (int i = 0; i < n - 1 - t; i++)
      b[i] = fmax(0.49 * a[i] + 0.5 * a[i + 1], 0.3);
    SWAP(a, b)
  }
  DUMP(a, n); DUMP(b, n);
}

__attribute__((noipa, weak)) void meddle(double *cells, int t) {
  DUMP_REAL(cells[ny * nx - nx - 2]);
  cells[(t * 37) % (ny * nx)] = 2;
}

// The program reads and changes the grid and its weights between chunks.
// CHECK-NEXT: :[[@LINE+4]] strategy=partial-diamond
static void paused(void) {
  GRID(u, 15); GRID(v, 16); GRID(c, 17);
#pragma stencil
  for (int t = 0; t < steps; t++) {
    EACH(1) v[i][j] = c[i][j] * MEAN(u) + 0.1;
    SWAP(u, v)
    if (t % 5 == 2)
      meddle(t % 10 == 2 ? *u : *c, t);
  }
  SHOW(u); SHOW(v);
}

// CHECK-LABEL: on 2:
// CHECK-NEXT: strategy=partial-diamond {{.*}} threads=3 {{.*}} ranks=2 rows=66,134
// CHECK-LABEL: on 4:
// CHECK-LABEL: on 4:
// CHECK: rows={{.*}}0
int main(int argc, char **argv) {
  ny = ARG(1), nx = ARG(2), steps = ARG(3);
  torus();
  edges(grid(2, 1, 0.2, 0.3), NULL);
  rows_and_colours();
  structs_and_tables();
  receivers();
  converge();
  feedback();
  shrinking();
  paused();
}
