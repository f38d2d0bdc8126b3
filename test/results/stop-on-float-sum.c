// Each loop stops on a `float` sum whose rounding decides the step. All stay
// optimised, and end on the plain build's step with its very sum.
// RUN: %same-as-plain --strict --strategy=sweep --tolerance=0 --threads=1,3 %s -- 300 | FileCheck %s
// CHECK-COUNT-14: strategy={{.*}}sweep
#include "probe.h"
#include <math.h>

#define ROWS for (int i = 1; i < n - 1; i++)
#define ROW for (int j = 1; j < n - 1; j++)
#define MEAN (0.25f * (u[i - 1][j] + u[i + 1][j] + u[i][j - 1] + u[i][j + 1]))
#define SWAP (spare = u, u = v, v = spare)
#define START                                                                  \
  t = 0;                                                                       \
  ROWS ROW u[i][j] = 100.3f
#define REPORT                                                                 \
  DUMP_INT(t);                                                                 \
  DUMP_REAL(heat);                                                             \
  DUMP(u[0], n * n)

int main(int argc, char **argv) {
  int n = ARG(1), t;
  float(*u)[n] = calloc(n, sizeof *u), (*v)[n] = calloc(n, sizeof *u);
  float(*spare)[n], heat, limit = 0.85f * 100.3f * (n - 2) * (n - 2);

  // A sum near the limit is taken again.
  START;
#pragma stencil
  do {
    heat = 0;
    ROWS ROW heat += v[i][j] = MEAN;
    SWAP, t++;
  } while (heat > limit);
  REPORT;

  // That comes before a copy back, and the terms may be `double`.
  START;
#pragma stencil
  for (; t < 9999; t++) {
    heat = 0;
    ROWS ROW {
      v[i][j] = MEAN;
      heat += 0.1 * v[i][j] * v[i][j];
    }
    ROWS ROW u[i][j] = v[i][j];
    if (sqrtf(heat / n / n) < 28.5f || heat > 1e30f)
      break;
  }
  REPORT;

  // Terms that cancel leave a sum that is small beside its error.
  START;
#pragma stencil
  do {
    heat = 0;
    ROWS ROW {
      v[i][j] = MEAN;
      if (j > 1)
        heat += 2 * i < n ? v[i][j] : -100.3f * 0.84f;
    }
    SWAP, t++;
  } while (heat > 5000 && t < 9999);
  REPORT;

  // No kernel sums row by row, so a step in doubt runs as written.
  START;
#pragma stencil
  do {
    heat = 0;
    ROWS {
      float row = 0;
      ROW row += v[i][j] = MEAN;
      heat += row;
    }
    SWAP, t++;
  } while (heat > limit);
  REPORT;

  // The rest always keep the source's order: a sweep in place,
  START;
#pragma stencil
  do {
    heat = 0;
    ROWS ROW heat += u[i][j] = MEAN;
    t++;
  } while (heat > limit);
  REPORT;

  // a window that the bounds of the sum could straddle,
  START;
#pragma stencil
  do {
    heat = 0;
    ROWS ROW heat += v[i][j] = MEAN;
    SWAP, t++;
  } while (fabsf(heat - limit) > 2000 && t < 999);
  REPORT;

  // and a sum that the next step's test uses.
  START;
  float before = INFINITY, loss;
#pragma stencil
  do {
    heat = 0;
    ROWS ROW heat += v[i][j] = MEAN;
    loss = before - heat;
    before = heat;
    SWAP, t++;
  } while (loss > 2500);
  REPORT;
}
