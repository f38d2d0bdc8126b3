// errno is what the loop's last failing call left, or else what it was before.
// RUN: %same-as-plain --exact --expect=optimized --threads=1,3 -march=native %s -- 0 0 -- 7 0 -- 150000 0 -- 150000 9 -- 0 190000
// RUN: %same-as-plain --exact --strategy=diamond --cc=clang -march=native %s -- 0 0 -- 150000 0 -- 150000 9
// RUN: %same-as-plain --exact --strategy=diamond -march=native -DSTENCILC_VECTOR_BYTES=16 %s -- 150000 0
#include "probe.h"
#include <errno.h>
#include <math.h>

int main(int argc, char **argv) {
  const int n = 200000;
  double *u = grid(n, 1, 1, 2), *v = grid(n, 2, 1, 2), *w = grid(n, 3, 1, 2);
  double *depth = grid(n, 4, 1, 2), *rate = grid(n, 5, 0, 1);
  depth[ARG(1)] = -1;
  rate[ARG(2)] = 1000;
  depth[500] = NAN;
  errno = EINTR;
#pragma stencil
  for (int t = 0; t < 12; t++) {
    for (int i = 1; i < n - 1; i++)
      v[i] = 0.3 * (u[i - 1] + u[i + 1]) * sqrt(depth[i]);
    for (int i = 1; i < n - 1; i++)
      w[i] = exp(rate[i]) + v[i];
    double *old = u;
    u = v, v = old;
  }
  const int error = errno;
  DUMP_INT(error);
  DUMP_INT(isnan(w[150000]) != 0);
}
