// The front end's tree and traces, as --dump-ir-after prints them.
// RUN: stencilc --strict --dump-ir-after=lower %s -o %t.c 2>&1 | FileCheck %s --check-prefix=TREE
// RUN: stencilc --strict --dump-ir-after=evaluate %s -o %t.c 2>&1 | FileCheck %s
#include <math.h>

// TREE:      // after lower
// TREE-NEXT: loop at line [[#@LINE+23]]
// TREE-NEXT:   declare t = 0
// TREE-NEXT:   while t < steps
// TREE-NEXT:     declare i = 1
// TREE-NEXT:     while i < n - 1
// TREE-NEXT:       v[i] = u[i] + 0.25 * (u[i - 1] - (double)2 * u[i] + u[i + 1])
// TREE-NEXT:     next
// TREE-NEXT:       i = $old + 1
// TREE-NEXT:     declare previous = u

// CHECK:      // after evaluate
// CHECK-NEXT: attempt 1: the time loop at line [[#@LINE+12]]
// CHECK-NEXT:   unroll up to
// CHECK-NEXT:   for i0 in [1, n - 1)
// CHECK-NEXT:     v[i0] = u[i0] + 0.25 * (u[i0 - 1] - 2.0 * u[i0] + u[i0 + 1])
// CHECK-DAG:    next u = v
// CHECK-DAG:    next v = u
// CHECK-DAG:    next t = t + 1
// CHECK:        continue if t + 1 < steps
// CHECK-NEXT:   outcome: a region

void heat(double *u, double *v, int n, int steps) {
#pragma stencil
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < n - 1; i++)
      v[i] = u[i] + 0.25 * (u[i - 1] - 2 * u[i] + u[i + 1]);
    double *previous = u;
    u = v;
    v = previous;
  }
}

static double average(const double *at) { return (at[-1] + at[1]) / 2; }
void save(const double *u);

// TREE:      do, then while change > 1e-06
// TREE:        change = fmax(change, fabs(average(u + i * 8) - u[i]))
// TREE:        if (t = $old + 1) % 100 == 0
// TREE-NEXT:     save(u)
// TREE:      function average(at)
// TREE-NEXT:   return (at[-1] + at[1]) / (double)2

// The first attempt takes u[0] for a scalar.
// CHECK:      attempt 1:
// CHECK:          reduction0 (maximum change) takes fabs(
// CHECK:        next u[0] = insulated ? u[1] : u[0]
// CHECK:        outcome: evaluate again
// CHECK:      attempt 2:
// CHECK:        assume u is an array
// CHECK:        store<double>(u) = load<double>(u + 8) if insulated
// CHECK-NEXT:   side exit if (t + 1) % 100 == 0: 'save' may have side effects: its definition cannot be seen
// CHECK:        continue if reduction0(from 0.0) > 1e-06
// CHECK-NEXT:   outcome: a region
void relax(double *u, int n, int insulated) {
  double change = 1;
  int t = 0;
#pragma stencil
  do {
    change = 0;
    for (int i = 1; i < n - 1; i++) {
      change = fmax(change, fabs(average(u + i) - u[i]));
      u[i] = average(u + i);
    }
    if (insulated)
      u[0] = u[1];
    if (++t % 100 == 0)
      save(u);
  } while (change > 1e-6);
}

// CHECK:      attempt 1:
// CHECK:        outcome: a version for each value of upwind
// CHECK:      attempt 2:
// CHECK:        assume upwind holds
// CHECK-NEXT:   for i0 down [1, n)
// CHECK:      attempt 3:
// CHECK:        assume !upwind holds
// CHECK-NEXT:   for i0 in [0, n - 1) by 2
void either(double *u, int n, int steps, int upwind) {
#pragma stencil
  for (int t = 0; t < steps; t++)
    if (upwind)
      for (int i = n - 1; i > 0; i--)
        u[i] = (u[i] + u[i - 1]) / 2;
    else
      for (int i = 0; i < n - 1; i += 2)
        u[i] = (u[i] + u[i + 1]) / 2;
}

#ifdef REFUSED
// RUN: stencilc --dump-ir-after=evaluate %s -o %t.c -- -DREFUSED 2>&1 \
// RUN:   | FileCheck %s --check-prefix=REFUSED
// REFUSED:      outcome: refused: 'save' may have side effects: its definition cannot be seen [opaque-call]
// REFUSED:      attempt 2: the time loop
// REFUSED-NEXT:   unroll up to 32 trips
// REFUSED:      attempt 1: the statements at line [[#@LINE+4]]
void saved(double *u, int n, int steps) {
#pragma stencil
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < n - 1; i++)
      u[i] = (u[i - 1] + u[i + 1]) / 2;
    save(u);
  }
}
#endif
