// Edges inside the rows' loop, mirrored and guarded reads, and ghost rings.
// RUN: %same-as-plain --exact --strategy=sweep %s -- 90 103 9 -- 5 6 3
#include "probe.h"
#include <string.h>

int main(int argc, char **argv) {
  unsigned m = ARG(1), n = ARG(2), steps = ARG(3);
  double *u = grid(m * n, 1, 0, 1), *v = grid(m * n, 2, 0, 1);
#pragma stencil
  for (unsigned t = steps; t-- > 0;) {
    for (unsigned i = 0; i < m; i++)
      for (unsigned j = 0; j < n; j++) {
        unsigned up = i > 0 ? i - 1 : 1, down = i + 1 < m ? i + 1 : m - 2;
        double sum = u[up * n + j] + u[down * n + j];
        if (j > 0)
          sum += u[i * n + j - 1];
        if (j != n - 1)
          sum += u[i * n + j + 1];
        v[i * n + j] = 0.25 * sum;
      }
    double *old = u;
    u = v, v = old;
  }
  DUMP(u, m * n);
#pragma stencil
  for (unsigned t = 0; t < steps; t++) {
    for (unsigned i = 1; i < m - 1; i++) {
      double *out = v + i * n + 1;
      for (const double *in = u + i * n + 1; in != u + i * n + n - 1; in++)
        *out++ = 0.25 * (in[-1] + in[1] + *(in - n) + in[n]);
      v[i * n] = v[i * n + n - 2];
      v[i * n + n - 1] = v[i * n + 1];
    }
    memcpy(v, v + (m - 2) * n, n * sizeof *v);
    memcpy(v + (m - 1) * n, v + n, n * sizeof *v);
    for (unsigned k = 0; k < m * n; k++)
      u[k] = v[k];
  }
  DUMP(u, m * n);
  DUMP(v, m * n);
}
