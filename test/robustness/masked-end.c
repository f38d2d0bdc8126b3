// A mask keeps the loop from the cell after the last, so no copy may read it.
// With no copy to go back to, the loop must stop after any step.
// RUN: %same-as-plain --exact --strategy=diamond --tile=4 --expect=sweep %s
// RUN: stencil-cc %probe %s -o %t
// RUN: env STENCILC_VERIFY=1 %t 2>&1 >/dev/null | grep not-compared=unknown-size
#include "probe.h"
#include <sys/mman.h>

enum { N = 2048, PAGE = 1 << 16 };

static double *before_a_hole(int seed) {
  char *start = mmap(0, 2 * PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  mprotect(start + PAGE, PAGE, PROT_NONE);
  double *cells = (double *)(start + PAGE) - N;
  FILL(cells, N, seed, 0, 1);
  return cells;
}

int main(void) {
  double *u = before_a_hole(1), *v = before_a_hole(2), *inside = grid(N, 3, 1, 1), most = 1;
  inside[N - 1] = 0, u[N - 1] = v[N - 1] = 50;
#pragma stencil
  for (int t = 0; t < 40 && most > 0.1; t++) {
    for (int i = 1; i < N - 1; i++)
      v[i] = 0.5 * (u[i] + u[i + 1]);
    most = 0;
    for (int i = 0; i < N; i++) {
      double size = v[i] + (inside[i] > 0 ? u[i + 1] : 0);
      if (size > most)
        most = size;
    }
    double *old = u;
    u = v, v = old;
  }
  DUMP(u, N);
}
