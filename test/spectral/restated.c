// Linear steps that are not written as one sweep over the interior. Those that
// only look like them must be computed step by step.
// RUN: %same-as-plain -O1 %s -- 41 34 20001 -- 7 6 9 -- 4 5 2000 --expect=any | FileCheck %s
#include "probe.h"
#include <math.h>
#include <string.h>

#define FORM(name) static void name(int m, int n, int steps, double r, double *u, double *v, double *f, double *g)
#define STEPS for (int t = 0; t < steps; t++)
#define SWAP { double *old = u; u = v, v = old; }
#define LINE for (int i = 1; i < m * n - 1; i++) v[i] = u[i] + r * (u[i - 1] - 2 * u[i] + u[i + 1])
#define AT(a, i, j) a[(i) * n + (j)]
#define STAR(l, h, a, b) AT(u, i, j) + r * (l + h + a + b - 4 * AT(u, i, j))
#define PLAIN STAR(AT(u, i - 1, j), AT(u, i + 1, j), AT(u, i, j - 1), AT(u, i, j + 1))
#define EVERY(margin) for (int i = margin; i < m - margin; i++) for (int j = margin; j < n - margin; j++)

// CHECK: run 41
// CHECK-NEXT: :[[#@LINE+4]] strategy=fft
FORM(periodic_ends) {
  const int last = m * n - 1;
#pragma stencil
  STEPS {
    v[0] = (1 - 2 * r) * u[0] + r * (u[last] + u[1]);
    for (int i = 1; i < last; i++)
      v[i] = r * u[i - 1] + (1 - 2 * r) * u[i] + r * u[i + 1];
    v[last] = r * (u[last - 1] + u[0]) + (1 - 2 * r) * u[last];
    SWAP
  }
}

// CHECK-NEXT: :[[#@LINE+3]] strategy=fft
FORM(insulated_ends) {
#pragma stencil
  STEPS {
    LINE;
    v[0] = u[0] + 2 * r * (u[1] - u[0]);
    v[m * n - 1] = u[m * n - 1] - r * (u[m * n - 1] - u[m * n - 2]);
    SWAP
  }
}

// CHECK-NEXT: :[[#@LINE+3]] strategy={{[^fc]}}
FORM(leaking_end) {
#pragma stencil
  STEPS {
    LINE;
    v[0] = u[0] + 3 * r * (u[1] - u[0]);
    SWAP
  }
}

// CHECK-NEXT: :[[#@LINE+3]] strategy=fft
FORM(tested_neighbours) {
#pragma stencil
  STEPS {
    EVERY(0) AT(v, i, j) = STAR((i ? AT(u, i - 1, j) : AT(u, 1, j)), (i < m - 1 ? AT(u, i + 1, j) : AT(u, i, j)),
                                (j > 0 ? AT(u, i, j - 1) : AT(u, i, n - 1)), (j == n - 1 ? AT(u, i, 0) : AT(u, i, j + 1)));
    SWAP
  }
}

// CHECK-NEXT: :[[#@LINE+3]] strategy=fft
FORM(tested_walls) {
#pragma stencil
  STEPS {
    EVERY(0) {
      if (i == 0)
        AT(v, i, j) = sin(1e-3 * t);
      else if (j == n - 1)
        AT(v, i, j) = 2;
      else if (j == 0)
        AT(v, i, j) = AT(u, i, j);
      else if (i != m - 1)
        AT(v, i, j) = PLAIN;
    }
    memcpy(u, v, sizeof(double) * m * n);
  }
}

// CHECK-NEXT: :[[#@LINE+3]] strategy={{[^f]}}
FORM(odd_corner) {
#pragma stencil
  STEPS {
    EVERY(0) AT(v, i, j) = STAR((i ? AT(u, i - 1, j) : AT(u, j ? 1 : 0, j)), (i < m - 1 ? AT(u, i + 1, j) : AT(u, i, j)),
                                (j ? AT(u, i, j - 1) : AT(u, i, j)), (j < n - 1 ? AT(u, i, j + 1) : AT(u, i, j)));
    SWAP
  }
}

// CHECK-NEXT: :[[#@LINE+3]] strategy=fft
FORM(fluxes) {
#pragma stencil
  STEPS {
    for (int i = 0; i < m - 1; i++)
      for (int j = 1; j < n - 1; j++)
        AT(f, i, j) = r * (AT(u, i + 1, j) - AT(u, i, j));
    for (int i = 1; i < m - 1; i++)
      for (int j = 1; j < n; j++)
        AT(g, i, j) = 0.5 * r * (AT(u, i, j) - AT(u, i, j - 1));
    EVERY(1) AT(u, i, j) += AT(f, i, j) - AT(f, i - 1, j) + AT(g, i, j + 1) - AT(g, i, j);
  }
}

// CHECK-NEXT: :[[#@LINE+3]] strategy={{[^fc]}}
FORM(stale_flux) {
#pragma stencil
  STEPS {
    for (int i = 1; i < m * n - 1; i++)
      f[i] = r * (u[i + 1] - u[i]);
    for (int i = 1; i < m * n - 1; i++)
      u[i] += f[i] - f[i - 1];
  }
}

// CHECK-NEXT: :[[#@LINE+3]] strategy=fft
FORM(partial_sums_and_source) {
#pragma stencil
  STEPS {
    EVERY(1) {
      AT(v, i, j) = 0;
      for (int a = -1; a <= 1; a++)
        for (int b = -1; b <= 1; b++)
          AT(v, i, j) += AT(u, i + a, j + b) / 9;
    }
    AT(v, m / 2, n / 3) += 0.1;
    SWAP
  }
}

// CHECK-NEXT: :[[#@LINE+3]] strategy=chebyshev
FORM(pinned) {
#pragma stencil
  STEPS {
    EVERY(1) AT(v, i, j) = PLAIN;
    for (int j = n / 4; j < n / 2; j++)
      AT(v, m / 2, j) = 3;
    SWAP
  }
}

// The source lies on the boundary, which is known only at run time.
// CHECK-NEXT: :[[#@LINE+3]] strategy={{.*}} not-skipped=no-method
FORM(source_on_wall) {
#pragma stencil
  STEPS {
    LINE;
    v[m / 100] += 0.1;
    SWAP
  }
}

int main(int argc, char **argv) {
  const int m = ARG(1), n = ARG(2);
  __typeof__(&pinned) forms[] = {periodic_ends, insulated_ends, leaking_end, tested_neighbours,
                                 tested_walls,  odd_corner,     fluxes,      stale_flux,
                                 partial_sums_and_source,       pinned,      source_on_wall};
  for (int k = 0; k < 11; k++) {
    double *u = grid(m * n, 1, 0, 1), *v = grid(m * n, 2, 0, 1), *f = grid(m * n, 3, 0, 1), *g = grid(m * n, 4, 0, 1);
    forms[k](m, n, ARG(3), 0.2, u, v, f, g);
    DUMP(u, m * n); DUMP(v, m * n); DUMP(f, m * n); DUMP(g, m * n);
  }
}
