// Timers and progress lines do not end a tile; output of the grid does.
// RUN: %same-as-plain --exact --strict --strategy=partial-diamond %s | FileCheck %s
// RUN: stencilc --explain-all %s -- %probe 2>&1 | FileCheck %s --check-prefix=EXPLAIN
#include "probe.h"

enum { N = 5000 };

int main(void) {
  double *u = grid(N, 1, 0, 1), *v = grid(N, 2, 0, 1), spent = 0, time = 0;
#pragma stencil
  // CHECK: quiet.c:[[@LINE+2]] {{.*}}steps=40
  // CHECK-NOT: depth-limit
  for (int t = 0; t < 40; t++) {
    double start = now();
    for (int i = 1; i < N - 1; i++)
      v[i] = 0.5 * (u[i - 1] + u[i + 1]);
    double *old = u; u = v; v = old;
    spent += now() - start;
    time += 0.1;
    if (t % 3 == 0) {
      printf("= step %d at %.17g\n", t, time);
      fflush(stdout);
    }
  }
  DUMP_INT(spent >= 0);
  DUMP(u, N);
#pragma stencil
  for (int t = 0; t < 40; t++) {
    for (int i = 1; i < N - 1; i++)
      v[i] = 0.5 * (u[i - 1] + u[i + 1]);
    double *old = u; u = v; v = old;
    // CHECK: steps=40{{.*}} depth-limit=line:[[@LINE+3]]
    // EXPLAIN: quiet.c:[[@LINE+2]]:7: remark:
    if (t % 10 == 9)
      printf("= middle %.17g\n", u[N / 2]);
  }
}
