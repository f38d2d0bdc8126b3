// Work arrays for each row or column, and scalars that are carried along one.
// RUN: %same-as-plain --exact --expect=optimized --strategy=sweep --threads=2 -fopenmp %s -- 21 37 9 3
// RUN: stencilc --explain-all -o /dev/null %s -- %probe -DREFUSED 2>&1 | FileCheck %s
#include "probe.h"

// The Thomas algorithm, on elements that lie `step` apart.
static void solve(int n, int step, double *x, double r) {
  double upper[n], pivot = 1 + 2 * r;
  x[0] /= pivot;
  for (int k = 1; k < n; k++) {
    upper[k] = -r / pivot;
    pivot = 1 + 2 * r + r * upper[k];
    x[k * step] = (x[k * step] + r * x[(k - 1) * step]) / pivot;
  }
  for (int k = n - 2; k >= 0; k--)
    x[k * step] -= upper[k + 1] * x[(k + 1) * step];
}

int main(int argc, char **argv) {
  int h = ARG(1), w = ARG(2), d = ARG(3), steps = ARG(4), all = d * h * w;
  double *u = grid(all, 1, 0, 1), *v = grid(all, 2, 0, 1), *row = grid(w + 1, 3, 0, 1);
#ifndef REFUSED
  // Alternating directions.
#pragma stencil
  for (int t = 0; t < steps; t++) {
#pragma omp parallel for
    for (int y = 0; y < h; y++)
      solve(w, 1, u + y * w, 0.3);
#pragma omp parallel for
    for (int x = 0; x < w; x++)
      solve(h, w, u + x, 0.2);
  }
  DUMP(u, all);
  // An array that outlives the loop is left as the last row leaves it.
#pragma stencil
  for (int t = 0; t < steps; t++)
    for (int y = 1; y < h; y++) {
      row[0] = 0, row[w] = 0;
      for (int x = 1; x < w; x++)
        row[x] = 0.2 * (u[y * w + x] - u[y * w + x - 1]);
      for (int x = 0; x < w; x++)
        u[y * w + x] += row[x + 1] - row[x];
    }
  DUMP(u, all);
  DUMP(row, w + 1);
  // A running sum down each column, its total, and a block for each thread.
#pragma stencil
  for (int t = 0; t < steps; t++) {
#pragma omp parallel
    {
      double *above = malloc(d * sizeof *above);
#pragma omp for
      for (int y = 0; y < h; y++)
        for (int x = 0; x < w; x++) {
          double weight = 0;
          for (int z = d - 1; z >= 0; z--) {
            above[z] = weight;
            weight += u[(z * h + y) * w + x];
          }
          for (int z = 0; z < d; z++)
            v[(z * h + y) * w + x] = above[z] / (1 + weight * weight);
        }
      free(above);
    }
    double *old = u;
    u = v, v = old;
  }
  DUMP(u, all);
#else
  // Each row reads an element that the row before has left.
#pragma stencil
  for (int t = 0; t < steps; t++)
    for (int y = 0; y < h; y++)
      for (int x = 0; x < w; x++) {
        // CHECK: :[[@LINE+1]]:{{.*}} 'row'
        row[x] = u[y * w + x];
        u[y * w + x] = row[x + 1];
      }
  // What is in a thread's array depends on which rows it has had.
#pragma stencil
  for (int t = 0; t < steps; t++) {
#pragma omp parallel
    {
      double last[w];
      for (int x = 0; x < w; x++)
        last[x] = 0;
#pragma omp for
      for (int y = 0; y < h; y++)
        for (int x = 0; x < w; x++) {
          u[y * w + x] += last[x];
          last[x] = u[y * w + x];
        }
    }
  }
#endif
}
