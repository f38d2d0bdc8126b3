// Sources between grid points are one list of stores, in the source's order,
// even where neighbouring sources add to the same cells.
//
// RUN: env STENCILC_STRATEGY=partial-diamond STENCILC_TILE=8 %same-as-plain --exact --threads=1,3 --expect=any %s -- 50 20 40 | FileCheck %s
#include "probe.h"

static int n, steps, count;

#define SWEEP(at)                                                              \
  for (int i = 1; i < n - 1; i++)                                              \
    for (int j = 1; j < n - 1; j++)                                            \
      q at(i, j) = 2 * p at(i, j) - q at(i, j) +                               \
                   0.1f * (p at(i - 1, j) + p at(i + 1, j) + p at(i, j - 1) +  \
                           p at(i, j + 1) - 4 * p at(i, j))
#define FLAT(i, j) [(i) * n + (j)]
#define NESTED(i, j) [i][j]

// CHECK: strategy=partial-diamond {{.*}}steps=20
static void positions(float *p, float *q, const float *x, const float *y) {
#pragma stencil
  for (int t = 0; t < steps; t++) {
    SWEEP(FLAT);
    for (int s = 0; s < count; s++) {
      int i = (int)x[s], j = (int)y[s], c = i * n + j;
      float a = x[s] - i, b = y[s] - j;
      q[c] += (1 - a) * (1 - b) * t;
      q[c + 1] += (1 - a) * b * t;
      q[c + n] += a * (1 - b) * t;
      q[c + n + 1] += a * b * t;
    }
    float *old = p;
    p = q, q = old;
  }
}

// CHECK: strategy=partial-diamond {{.*}}steps=20
static void window(float **p, float **q, const int *row, const int *column,
                   const float *weights, const float *wavelet) {
#pragma stencil
  for (int t = 0; t < steps; t++) {
    SWEEP(NESTED);
    for (int s = 0; s < count; s++)
      for (int a = -1; a <= 1; a++)
        for (int b = -1; b <= 1; b++)
          q[row[s] + a][column[s] + b] += wavelet[t] * weights[9 * s + 3 * a + b + 4];
    float **old = p;
    p = q, q = old;
  }
}

// One store reads what another has stored, so they stay as written.
static void coupled(float *p, float *q, const int *row, const int *column) {
#pragma stencil
  for (int t = 0; t < steps; t++) {
    SWEEP(FLAT);
    for (int s = 0; s < count; s++) {
      q FLAT(row[s], column[s]) += 0.5f;
      q FLAT(row[s], column[s] + 1) = 0.5f * q FLAT(row[s], column[s]);
    }
    float *old = p;
    p = q, q = old;
  }
}

static float *floats(int size, int seed, double low, double high) {
  float *values = malloc(size * sizeof *values);
  FILL(values, size, seed, low, high);
  return values;
}

int main(int argc, char **argv) {
  n = ARG(1), steps = ARG(2), count = ARG(3);
  float *p = floats(n * n, 1, 0, 1), *q = floats(n * n, 2, 0, 1);
  float **ps = malloc(n * sizeof *ps), **qs = malloc(n * sizeof *qs);
  for (int i = 0; i < n; i++)
    ps[i] = p + i * n, qs[i] = q + i * n;
  int *row = malloc(count * sizeof *row), *column = malloc(count * sizeof *column);
  FILL(row, count, 3, 5, 15);
  FILL(column, count, 4, 5, 12);
  positions(p, q, floats(count, 5, 10, 22), floats(count, 6, 3, 8));
  window(ps, qs, row, column, floats(9 * count, 7, 0, 1), floats(steps, 8, -1, 1));
  coupled(p, q, row, column);
  DUMP(p, n * n);
  DUMP(q, n * n);
}
