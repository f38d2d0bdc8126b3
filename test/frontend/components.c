// A short axis of lattice speeds or fields is no axis of the grid, wherever it
// lies among an array's dimensions.
// RUN: stencilc --dump-ir-after=model %s -o /dev/null -- %probe 2>&1 | FileCheck %s
// RUN: %same-as-plain --exact --expect=tiled --strategy=partial-diamond --threads=2 %s -- 43 37 5
#include "probe.h"
#include <string.h>

static const int ex[19] = {0, 1, -1, 0, 0, 1, -1, 1, -1, 0, 0, 1, -1, 1, -1, 0, 0, 0, 0};
static const int ey[19] = {0, 0, 0, 1, -1, 1, -1, -1, 1, 0, 0, 0, 0, 0, 0, 1, -1, 1, -1};
static const int ez[19] = {0, 0, 0, 0, 0, 0, 0, 0, 0, 1, -1, 1, -1, -1, 1, 1, -1, -1, 1};

// Streaming speed by speed, collision point by point, and a copy of the whole.
#define LATTICE(AT)                                                                      \
  for (int q = 0; q < 9; q++)                                                            \
    for (int y = 1; y < h - 1; y++)                                                      \
      for (int x = 1; x < w - 1; x++)                                                    \
        g[AT(q, y, x)] = f[AT(q, y - ey[q], x - ex[q])];                                 \
  for (int y = 0; y < h; y++)                                                            \
    for (int x = 0; x < w; x++) {                                                        \
      double mass = 0;                                                                   \
      for (int q = 0; q < 9; q++)                                                        \
        mass += g[AT(q, y, x)];                                                          \
      for (int q = 0; q < 9; q++)                                                        \
        g[AT(q, y, x)] += 0.3 * (mass / 9 - g[AT(q, y, x)]);                             \
    }
#define SLOWEST(q, y, x) (((q) * h + (y)) * w + (x))
#define BETWEEN(q, y, x) (((y) * 9 + (q)) * w + (x))
#define FASTEST(q, y, x) (((y) * w + (x)) * 9 + (q))
static void step_slowest(int h, int w, double *f, double *g) { LATTICE(SLOWEST) }
static void step_between(int h, int w, double *f, double *g) { LATTICE(BETWEEN) }
static void step_fastest(int h, int w, double *f, double *g) { LATTICE(FASTEST) }

// CHECK-LABEL: after model
// CHECK-COUNT-3: stage x0 in {{.*}} x1 in
// CHECK-NOT: {{stage|x2}}
static void slowest(int h, int w, int steps, double *f, double *g, size_t bytes) {
#pragma stencil
  for (int t = 0; t < steps; t++) {
    step_slowest(h, w, f, g);
    memcpy(f, g, bytes);
  }
}

// CHECK-LABEL: after model
// CHECK-COUNT-3: stage x0 in {{.*}} x1 in
// CHECK-NOT: {{stage|x2}}
static void between(int h, int w, int steps, double *f, double *g) {
#pragma stencil
  for (int t = 0; t < steps; t++) {
    step_between(h, w, f, g);
    for (int k = 0; k < 9 * h * w; k++)
      f[k] = 0.5 * (f[k] + g[k]);
  }
}

// CHECK-LABEL: after model
// CHECK-COUNT-3: stage x0 in {{.*}} x1 in
// CHECK-NOT: {{stage|x2}}
static void fastest(int h, int w, int steps, double *f, double *g) {
#pragma stencil
  for (int t = 0; t < steps; t++) {
    step_fastest(h, w, f, g);
    memcpy(f, g, sizeof *f * 9 * h * w);
  }
}

// CHECK-LABEL: after model
// CHECK-COUNT-2: stage x0 in {{.*}} x1 in {{.*}} x2 in
// CHECK-NOT: stage
static void d3q19(int n, int steps, double (*f)[n][n][n], double (*g)[n][n][n]) {
#pragma stencil
  for (int t = 0; t < steps; t++) {
    for (int q = 0; q < 19; q++)
      for (int z = 1; z < n - 1; z++)
        for (int y = 1; y < n - 1; y++)
          for (int x = 1; x < n - 1; x++)
            g[q][z][y][x] = f[q][z - ez[q]][y - ey[q]][x - ex[q]];
    for (int z = 0; z < n; z++)
      for (int y = 0; y < n; y++)
        for (int x = 0; x < n; x++) {
          double mass = 0;
          for (int q = 0; q < 19; q++)
            mass += g[q][z][y][x];
          for (int q = 0; q < 19; q++)
            g[q][z][y][x] += 0.3 * (mass / 19 - g[q][z][y][x]);
        }
    double (*old)[n][n][n] = f;
    f = g, g = old;
  }
}

// Fields behind tables of pointers, with an edge that is updated field by field.
// CHECK-LABEL: after model
// CHECK: stage x1 in [0, 1) x0 in
// CHECK: stage x0 in {{.*}} x1 in
// CHECK-NOT: {{stage|x2}}
static void tables(int h, int w, int steps, double ***u, double ***v) {
#pragma stencil
  for (int t = 0; t < steps; t++) {
    for (int q = 0; q < 5; q++)
      for (int y = 1; y < h - 1; y++)
        u[q][y][0] = u[q][y][1];
    for (int q = 0; q < 5; q++)
      for (int y = 1; y < h - 1; y++)
        for (int x = 1; x < w - 1; x++)
          v[q][y][x] = 0.3 * (u[q][y - 1][x] + u[q][y + 1][x] + u[q][y][x - 1]) * u[0][y][x];
    double ***old = u;
    u = v, v = old;
  }
}

// A short loop with differences along it, and a layer of a long one, are axes.
// CHECK-LABEL: after model
// CHECK-COUNT-2: stage x0 in {{.*}} x1 in {{.*}} x2 in
// CHECK-NOT: stage
static void thin(int h, int w, int steps, double (*u)[h][w], double (*v)[h][w]) {
#pragma stencil
  for (int t = 0; t < steps; t++) {
    for (int z = 1; z < 8; z++)
      for (int y = 1; y < h - 1; y++)
        for (int x = 1; x < w - 1; x++)
          v[z][y][x] = 0.25 * (u[z - 1][y][x] + u[z + 1][y][x] + u[z][y - 1][x] + u[z][y][x + 1]);
    for (int z = 0; z < 9; z++)
      for (int y = 0; y < 12; y++)
        for (int x = 0; x < w; x++)
          v[z][y][x] *= 0.9;
    double (*old)[h][w] = u;
    u = v, v = old;
  }
}

static double ***table_of(double *cells, int h, int w) {
  double ***fields = malloc(5 * sizeof *fields);
  for (int q = 0; q < 5; q++) {
    fields[q] = malloc(h * sizeof **fields);
    for (int y = 0; y < h; y++)
      fields[q][y] = cells + (q * h + y) * w;
  }
  return fields;
}

int main(int argc, char **argv) {
  int h = ARG(1), w = ARG(2), steps = ARG(3), size = 19 * h * h * h;
  double *f = grid(size, 1, 0, 1), *g = grid(size, 2, 0, 1);
  slowest(h, w, steps, f, g, sizeof *f * 9 * h * w);
  between(h, w, steps, f, g);
  fastest(h, w, steps, f, g);
  d3q19(h, steps, (void *)f, (void *)g);
  tables(h, w, steps, table_of(f, h, w), table_of(g, h, w));
  thin(h, w, steps, (void *)f, (void *)g);
  DUMP(f, size);
  DUMP(g, size);
}
