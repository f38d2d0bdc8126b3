// RUN: stencil-cc -O2 %s -o %t
// RUN: %t 3000 100 3000 2>&1 | count 0
// RUN: env STENCILC_LOG=1 %t 100 10 100 2>&1 | FileCheck %s --check-prefix=SMALL
// RUN: env STENCILC_LOG=1 %t 3000 100 5 2>&1 | FileCheck %s --check-prefix=OVERLAP
// RUN: env STENCILC_LOG=1 STENCILC_STRATEGY=rect STENCILC_TILE=4,32 OMP_NUM_THREADS=3 \
// RUN:   %t 3000 100 3000 2>&1 | FileCheck %s --check-prefix=RECT
// RUN: env STENCILC_TILE=wide %t 3000 100 3000 2>&1 | FileCheck %s --check-prefix=BAD
// SMALL: log.c:[[#]] strategy=original seconds={{.*}} reason=small
// OVERLAP: strategy=original seconds={{.*}} reason=overlap
// RECT: strategy=rect tile=4x32 threads=3 steps=100 {{(divides=1 )?}}seconds={{.*}} updates-per-second={{.*}} compute={{.*}} idle=
// BAD: warning: ignoring STENCILC_TILE=wide: expected up to four sizes

// RUN: stencilc --explain-all --relaxed --grid=1000000 --threads=2 %s 2>&1 | FileCheck %s --check-prefix=WHY
// WHY: 1-D stencil of temporal order 1 and accuracy order 2, isotropic
// WHY: mwd does not apply: it needs three dimensions
// WHY: multiplicative inversion applies, to 1 division
// WHY: predicted for a grid of 1000000
// WHY: |T|/(|T+S|-|T|) = {{[0-9.]+}}
// WHY: conjectured bound for any schedule: I <= C*D^(1/1)

// RUN: stencilc --plot=%t.svg --strategy=diamond %s && FileCheck %s --check-prefix=PLOT < %t.svg
// PLOT: log.c:[[#]]: diamond
// PLOT-COUNT-10: class='tile'
#include <stdlib.h>

int main(int argc, char **argv) {
  int n = atoi(argv[1]), steps = atoi(argv[2]);
  double *u = calloc(2 * n, sizeof *u), *v = u + atoi(argv[3]);
#pragma stencil
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < n - 1; i++)
      v[i] = u[i] * u[i] + (u[i - 1] + u[i + 1]) / argc;
    double *old = u;
    u = v, v = old;
  }
}
