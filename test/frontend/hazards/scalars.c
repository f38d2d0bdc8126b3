// Scalars that outlive a sweep or a step end as the loop would leave them.
// RUN: %same-as-plain --exact --strategy=sweep %s -- 60 70 23 -- 9 11 1
#include "probe.h"
#include <math.h>

double last_point;

int main(int argc, char **argv) {
  int m = ARG(1), n = ARG(2), steps = ARG(3), i, j, t, previous = -1, moved = 0, cur = 0;
  double *level[2] = {grid(m * n, 1, 0, 1), grid(m * n, 2, 0, 1)};
  double time = 0, total = 0, centre = 0;
#pragma stencil
  for (t = 0; t < steps; t++) {
    double *u = level[cur], *v = level[1 - cur];
    moved = 0;
    for (i = 1; i < m - 1; i++)
      for (j = 1; j < n - 1; j++) {
        last_point = u[i * n + j - 1] + u[i * n + j + 1] + u[(i - 1) * n + j] + u[(i + 1) * n + j];
        v[i * n + j] = 0.24 * last_point + 0.01 * time;
        total += v[i * n + j];
        if (fabs(v[i * n + j] - u[i * n + j]) > 0.3)
          moved = 1;
      }
    centre = v[m / 2 * n + n / 2];
    time += 0.1;
    cur = 1 - cur;
    if (t == 17)
      break;
    previous = t;
  }
  DUMP(level[0], m * n);
  DUMP(level[1], m * n);
  DUMP_INT(i), DUMP_INT(j), DUMP_INT(t), DUMP_INT(previous), DUMP_INT(moved), DUMP_INT(cur);
  DUMP_REAL(time), DUMP_REAL(total), DUMP_REAL(centre), DUMP_REAL(last_point);
}
