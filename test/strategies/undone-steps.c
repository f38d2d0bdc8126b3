// Steps that tiles run beyond the loop's last leave no trace: not in the arrays,
// nor in errno or the floating-point flags. They read no table beyond its end,
// and without memory for a checkpoint the steps are swept.
//
// RUN: env STENCILC_STRATEGY=diamond %same-as-plain --tile=8 --expect=any --threads=1,3 %s -- 600 30 0 | FileCheck %s
// RUN: env STENCILC_STRATEGY=diamond %same-as-plain --tile=8 --threads=1 --expect=sweep %s -- 600 30 1 | FileCheck %s --check-prefix=SWEPT
// CHECK: strategy=diamond {{.*}} undone=
// CHECK-NEXT: region=
// CHECK-NOT: undone=
// CHECK: on 3 threads
// SWEPT-NOT: undone=
#define _DEFAULT_SOURCE
#include "probe.h"
#include <errno.h>
#include <fenv.h>
#include <math.h>
#include <sys/mman.h>
#include <sys/resource.h>

// Leaves room for small allocations, and none for a copy of a grid.
static void limit_memory(void) {
  long pages = 0;
  FILE *sizes = fopen("/proc/self/statm", "r");
  if (fscanf(sizes, "%ld", &pages) == 1)
    setrlimit(RLIMIT_AS, &(struct rlimit){pages * 4096 + (2 << 20), RLIM_INFINITY});
}

int main(int argc, char **argv) {
  int n = ARG(1), last = ARG(2), t;
  double *u = grid(n * n, 1, 0, 1), *v = grid(n * n, 1, 0, 1);
  char *pages = mmap(0, 1 << 17, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  mprotect(pages + (1 << 16), 1 << 16, PROT_NONE);
  double *drive = (double *)(pages + (1 << 16)) - (last + 1);
  if (ARG(3))
    limit_memory();
  errno = 0;
  feclearexcept(FE_ALL_EXCEPT);
#pragma stencil
  for (t = 0; t < 1000; t++) {
    int alarms = 0;
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++) {
        int c = i * n + j;
        v[c] = 0.2 * (u[c - 1] + u[c + 1] + u[c - n] + u[c + n]) + sqrt(u[c] * (last - t));
        alarms += (t == last) & (v[c] > 0);
      }
    double *old = u;
    u = v, v = old;
    if (alarms)
      break;
  }
  int error = errno, invalid = fetestexcept(FE_INVALID);
  DUMP_INT(t);
  DUMP_INT(error);
  DUMP_INT(invalid);
  DUMP(u, n * n);
  DUMP(v, n * n);

#pragma stencil
  for (t = 0; t < 1000; t++) {
    int alarms = 0;
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++) {
        int c = i * n + j;
        v[c] = 0.25 * (u[c - 1] + u[c + 1] + u[c - n] + u[c + n]) + drive[t];
        alarms += (t == last) & (v[c] > 0);
      }
    double *old = u;
    u = v, v = old;
    if (alarms)
      break;
  }
  DUMP_INT(t);
  DUMP(u, n * n);
}
