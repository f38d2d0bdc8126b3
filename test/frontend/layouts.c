// How subscripts are split into cells, fields and rows.
// RUN: stencilc --explain-all %s -- -fopenmp 2>&1 | FileCheck %s

struct Cell { double a, b, c, d; };

// The last field is as much part of its cell as the first, so the radius is 1.
void fields(struct Cell *u, struct Cell *v, int n, int steps) {
  // CHECK: :[[@LINE+2]]:{{.*}} 1-D stencil of temporal order 0 and accuracy order 2
#pragma stencil
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < n - 1; i++) {
      v[i].a = u[i - 1].a + u[i + 1].d;
      v[i].d = u[i - 1].a + u[i + 1].d;
    }
    struct Cell *old = u; u = v; v = old;
  }
}

// Here n is a row's length, and no radius to be tried from 1 to 8.
void all_rows_at_once(double *u, double *v, int n, int steps) {
#pragma stencil
  // CHECK: :[[@LINE+1]]:{{.*}} 2-D stencil
  for (int t = 0; t < steps; t++) {
    for (int k = n; k < n * n - n; k++)
      v[k] = 0.25 * (u[k - 1] + u[k + 1] + u[k - n] + u[k + n]);
    double *old = u; u = v; v = old;
  }
}

// A parallel sweep without a model is not mistaken for a team's time loop.
void parallel_sweep(double *u, int n, int steps) {
#pragma stencil
  for (int t = 0; t < steps; t++) {
#pragma omp parallel for
    for (int i = 0; i < n; i++)
      // CHECK: :[[@LINE+1]]:{{.*}} [loop-form]
      for (int j = 1; j < i; j++)
        u[i * n + j] += u[i * n + j - 1];
  }
}
