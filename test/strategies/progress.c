// STENCILC_PROGRESS=1 reports on a region that lasts, and changes no result.
// The test slows the loop by sleeping between steps.
// RUN: stencil-cc -O1 %probe %s -o %t
// RUN: env STENCILC_PROGRESS=1 %t 300000 2> %t.log > %t.out
// RUN: FileCheck %s < %t.log
// RUN: %t 0 2>&1 | cmp - %t.out
// CHECK: stencilc: progress region={{.*}}progress.c:[[#]] step={{[1-9]}}00/1000 done={{[1-9]}}0% elapsed={{[0-9.]+}}s left={{[0-9.]+}}s
// CHECK: step=1000/1000 done=100% elapsed={{[0-9.]+}}s{{$}}
#include "probe.h"
#include <unistd.h>

int main(int argc, char **argv) {
  double *u = grid(1000, 1, 0, 1), *v = grid(1000, 2, 0, 1);
  const long pause = ARG(1);
#pragma stencil no-fast-forward
  for (int t = 0; t < 1000; t++) {
    for (int i = 1; i < 999; i++)
      v[i] = 0.5 * (u[i - 1] + u[i + 1]);
    double *old = u;
    u = v, v = old;
    if (t % 100 == 99 && t < 300)
      usleep(pause + (u[1] > 2));
  }
  DUMP(u, 1000);
}
