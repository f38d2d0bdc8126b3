// Arithmetic under a condition raises no flag, and sets no errno, at the points
// that skip it. The loops stay in vectors, and invariants stay under their
// conditions. The last loop shows that a point which does divide by 0 is heard.
// RUN: %same-as-plain --exact --strict --strategy=sweep --threads=1 %s -- 3001 0 | FileCheck %s
// RUN: %same-as-plain --strict --strategy=sweep --threads=1 -mno-avx %s -- 3001 0 | FileCheck %s
// Clang's own fmax raises a flag for a NaN, which the library's does not.
// RUN: %same-as-plain --strict --strategy=sweep --threads=1 --cc=clang -O0 -fno-builtin %s -- 3001 0 | FileCheck %s
// CHECK-COUNT-6: strategy=sweep
// RUN: stencilc %s -o - -- %probe | FileCheck %s --check-prefix=TEXT
// TEXT-COUNT-5: STENCILC_VECTORS(lanes)
#include "probe.h"
#include <errno.h>
#include <fenv.h>
#include <math.h>

#define STEPS for (int t = 0; t < 5; t++)
#define SWEEP for (int i = 1; i < n - 1; i++)
#define SWAP (spare = u, u = v, v = spare)
#define REPORT                                                                 \
  DUMP_INT(fetestexcept(FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW));             \
  DUMP_INT(errno);                                                             \
  DUMP(u, n);                                                                  \
  feclearexcept(FE_ALL_EXCEPT), errno = 0

int main(int argc, char **argv) {
  int n = ARG(1), *k = calloc(n, sizeof *k);
  double zero = REAL_ARG(2), huge = 1e300 + zero, two = 2 + zero, peak = 0;
  double *u = grid(n, 1, 0, 1), *v = grid(n, 2, 0, 1), *spare;
  double *h = grid(n, 3, 1, 2), *land = grid(n, 4, 1, 2);
  const double fill[] = {NAN, 1e308, -INFINITY, -1, __builtin_nans("")};
  for (int i = 0; i < n; i++) {
    k[i] = i % 9;
    if (!k[i])
      h[i] = 0, land[i] = fill[i % 5];
  }
  feclearexcept(FE_ALL_EXCEPT), errno = 0;

#pragma stencil
  STEPS {
    SWEEP v[i] = h[i] > 0 ? u[i] + 0.2 * (u[i - 1] - u[i + 1]) / h[i] : 0;
    SWAP;
  }
  REPORT;

  // Dry cells hold values that no arithmetic may touch.
#pragma stencil
  STEPS {
    SWEEP if (k[i]) {
      double x = land[i];
      v[i] = u[i - 1] / two + x * x + sqrt(x) + log(x) + (int)(9 * x) +
             100 / k[i] + (x > 1.5 ? (float)x : 1 / (two * two));
    }
    SWAP;
  }
  REPORT;

  // No point takes these arms.
#pragma stencil
  STEPS {
    SWEEP {
      v[i] = h[i] < 0 ? u[i] * (two / zero) + huge * huge : u[i + 1];
      if (zero > 0)
        v[i] += u[i] * (1 / zero);
    }
    SWAP;
  }
  REPORT;

  // A sweep in place goes point by point.
#pragma stencil
  STEPS SWEEP if (h[i] > 0) u[i] = u[i - 1] / (h[i] + zero) / 2;
  REPORT;

  // fmax passes over a quiet NaN in silence.
  for (int i = 0; i < n; i += 9)
    land[i] = NAN;
#pragma stencil
  STEPS {
    peak = 0;
    SWEEP {
      v[i] = fmax(land[i], u[i + 1]);
      peak = fmax(peak, fabs(land[i]));
    }
    SWAP;
  }
  DUMP_REAL(peak);
  REPORT;

#pragma stencil
  STEPS {
    SWEEP v[i] = i == n / 2 + t ? two / zero : u[i - 1];
    SWAP;
  }
  REPORT;
}
