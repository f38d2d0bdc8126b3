// A loop that only a handler ends does end, with the grid of its last step.
// RUN: stencil-cc -O2 -ffp-contract=off %probe %s -o %t -lm
// RUN: %run-optimized timeout 60 %t 200000 | FileCheck %s
// CHECK: stopped, and the grid is that of the last step

// The signal comes while the first batch is being planned.
// RUN: for delay in 20 100 300 1000 3000; do timeout 60 %t $delay | FileCheck %s || exit 1; done

// A linear step could be skipped without end.
// RUN: stencil-cc -O2 -DLINEAR %probe %s -o %t -lm
// RUN: %run-optimized timeout 60 %t 200000 | FileCheck %s
#include "probe.h"
#include <math.h>
#include <signal.h>
#include <unistd.h>

int stop; // The plain build reloads it after fflush.
static void on_alarm(int number) { stop = 1; }

int main(int argc, char **argv) {
  enum { n = 3000 };
  double *u = grid(n, 1, 1, 1), *v = grid(n, 1, 1, 1);
  long steps = 0;
  signal(SIGALRM, on_alarm);
  ualarm(ARG(1), 0);
#pragma stencil
  while (!stop) {
    for (int i = 0; i < n; i++) {
      const double left = u[(i + n - 1) % n], right = u[(i + 1) % n];
#ifdef LINEAR
      v[i] = 0.5 * (left + right) + 1;
#else
      v[i] = (left > right ? left : right) + 1;
#endif
    }
    double *old = u;
    u = v, v = old;
    steps++;
    fflush(stdout);
  }
  if (fabs(u[n / 2] - (1 + steps)) < 0.5)
    puts("stopped, and the grid is that of the last step");
}
