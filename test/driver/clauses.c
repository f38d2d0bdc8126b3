// A clause wins over the option of its name, and a bad one is an error.
//
// RUN: %same-as-plain --exact --strategy=sweep --tile=2,64 --expect=partial-diamond \
// RUN:   '-DCLAUSES=strategy(partial-diamond) tile(8, 512)' %s | FileCheck %s
// CHECK: strategy=partial-diamond {{.*}}8{{.*}}512
//
// RUN: stencilc --report=json %s -- %probe '-DCLAUSES=no-fast-forward' | FileCheck %s --check-prefix=STEPS
// STEPS: "excluded"
// STEPS: "fft":
// STEPS: "strategies"
//
// RUN: stencilc %s -- %probe '-DCLAUSES=strategy(original)' | not grep '^#include <stencilc'
//
// RUN: for c in exat 'strategy(mdw)' 'tile(x)' tile 'exact(1)' 'exact steady' 'strategy(mwd)'; do \
// RUN:   not stencil-cc %probe -c %s -o %t.o "-DCLAUSES=$c" 2>&1 || exit 1; done | FileCheck %s --check-prefix=BAD
// BAD: clauses.c:{{[0-9]+:[0-9]+}}: error: unknown clause 'exat'; did you mean 'exact'?
// BAD: error: unknown strategy 'mdw'; did you mean 'mwd'?
// BAD: error: tile size 'x' is not a whole number
// BAD: error: 'tile' needs a value, as in tile(TIME,OUTER,...)
// BAD: error: 'exact' takes no value
// BAD: error: 'steady' skips steps, which 'exact' forbids
// BAD: error: strategy 'mwd' does not apply: {{.+}}
#include "probe.h"

#define QUOTE(...) _Pragma(#__VA_ARGS__)
#define PRAGMA(...) QUOTE(__VA_ARGS__)

int main(void) {
  int n = 30000;
  double *u = grid(n, 1, 0, 1), *v = grid(n, 2, 0, 1);
  PRAGMA(stencil CLAUSES)
  for (int t = 0; t < 40; t++) {
    for (int i = 1; i < n - 1; i++)
      v[i] = 0.25 * (u[i - 1] + u[i + 1]) + 0.5 * u[i];
    double *old = u;
    u = v, v = old;
  }
  DUMP(u, n);
}
