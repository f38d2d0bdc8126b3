// Every way of keeping the time levels. All arrays start different, even in
// their boundary cells.
// RUN: %same-as-plain --strategy=fft --tolerance=1e-9 --threads=1,3 %s \
// RUN:   -- 41 34 2001 -- 5 7 1000 -- 3 3 777 | FileCheck %s
// CHECK-NOT: strategy={{[^f]}}
#include "probe.h"

#define INTERIOR                                                               \
  for (int i = 1; i < m - 1; i++)                                              \
    for (int j = 1; j < n - 1; j++)
#define AT(a) a[i * n + j]
#define LAPLACE(a)                                                             \
  (a[i * n + j - n] + a[i * n + j + n] + a[i * n + j - 1] + a[i * n + j + 1] - \
   4 * AT(a))

static int m, n, steps;
static double *u, *v, *w;

static void swapped(double *a, double *b) {
#pragma stencil
  for (int t = 0; t < steps; t++) {
    INTERIOR AT(b) = AT(a) + 0.01 * LAPLACE(a);
    double *old = a;
    a = b, b = old;
  }
}

static void half_steps(void) {
#pragma stencil
  for (int t = 0; t < steps; t++) {
    INTERIOR AT(v) = AT(u) + LAPLACE(u) / 300;
    INTERIOR AT(u) = AT(v) + LAPLACE(v) / 300;
  }
}

static void copy_back(void) {
#pragma stencil
  for (int t = 0; t < steps; t++) {
    INTERIOR AT(v) = AT(u) + 0.01 * LAPLACE(u) + 1e-4 * AT(w);
    INTERIOR AT(u) = AT(v);
  }
}

static void copy_first(void) {
#pragma stencil
  for (int t = 0; t < steps; t++) {
    for (int i = 0; i < m; i++)
      for (int j = 0; j < n; j++)
        AT(v) = AT(u);
    INTERIOR AT(u) = AT(v) + 0.01 * LAPLACE(v);
  }
}

static void two_passes(void) {
#pragma stencil
  for (int t = 0; t < steps; t++) {
    INTERIOR AT(w) = LAPLACE(u);
    INTERIOR AT(u) += 0.01 * AT(w);
  }
}

static void wave_in_place(double *a, double *b) {
#pragma stencil
  for (int t = 0; t < steps; t++) {
    INTERIOR AT(b) = 2 * AT(a) - AT(b) + 0.3 * LAPLACE(a);
    double *old = a;
    a = b, b = old;
  }
}

static void wave_rotated(double *older, double *old, double *next) {
#pragma stencil
  for (int t = 0; t < steps; t++) {
    INTERIOR AT(next) = 1.999 * AT(old) - 0.999 * AT(older) + 0.2 * LAPLACE(old);
    double *spare = older;
    older = old, old = next, next = spare;
  }
}

static void wave_copied(void) {
#pragma stencil
  for (int t = 0; t < steps; t++) {
    INTERIOR AT(w) = 2 * AT(v) - AT(u) + 0.25 * LAPLACE(v);
    INTERIOR {
      AT(u) = AT(v);
      AT(v) = AT(w);
    }
  }
}

static void row_tables(double **a, double **b) {
#pragma stencil
  for (int t = 0; t < steps; t++) {
    INTERIOR b[i][j] = 0.96 * a[i][j] + 0.01 * (a[i - 1][j] + a[i + 1][j] + a[i][j - 1] + a[i][j + 1]);
    double **old = a;
    a = b, b = old;
  }
}

static void rows(void) {
  double **a = malloc(m * sizeof *a), **b = malloc(m * sizeof *b);
  for (int i = 0; i < m; i++)
    a[i] = u + (m - 1 - i) * n, b[i] = v + i * n;
  row_tables(a, b);
}

int main(int argc, char **argv) {
  m = ARG(1), n = ARG(2), steps = ARG(3);
  for (int form = 0; form < 9; form++) {
    u = grid(m * n, 1, 0, 1), v = grid(m * n, 2, 0, 1), w = grid(m * n, 3, 0, 1);
    switch (form) {
    case 0: swapped(u, v); break;
    case 1: half_steps(); break;
    case 2: copy_back(); break;
    case 3: copy_first(); break;
    case 4: wave_in_place(u, v); break;
    case 5: wave_rotated(u, v, w); break;
    case 6: wave_copied(); break;
    case 7: two_passes(); break;
    default: rows();
    }
    DUMP(u, m * n);
    DUMP(v, m * n);
    DUMP(w, m * n);
  }
}
