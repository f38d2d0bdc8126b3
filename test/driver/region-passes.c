// Each region pass can print its result.
// RUN: stencilc --dump-ir-after=all %s 2>&1 | FileCheck %s
// RUN: stencilc --dump-ir-after=liveness %s 2>&1 | FileCheck %s --check-prefix=ONE

// This step has a linear form only after the last pass.
void fluxes(int n, int steps, double *u, double *v, double *f) {
#pragma stencil
  for (int t = 0; t < steps; t++) {
    for (int i = 0; i < n - 1; i++)
      f[i] = (u[i + 1] - u[i]) / 4;
    for (int i = 1; i < n - 1; i++)
      v[i] = u[i] + (f[i] - f[i - 1]);
    v[n / 2] += 1;
    double *old = u;
    u = v, v = old;
  }
}

// CHECK-LABEL: after bound-sums
// CHECK:         f[x0] = ((u[x0+1] - u[x0]) / 4.0)
// CHECK-LABEL: after dependences
// CHECK:         stage 0 store -> stage 1 steps 0.. distance (1)
// CHECK-LABEL: after flow-dependences
// CHECK:         stage 1 reads f[x0-1]
// CHECK-NEXT:      from stage 0 steps 0 distance (1)
// CHECK-NEXT:    stage 2 reads v[x0]
// CHECK-LABEL: after liveness
// CHECK:         f: dead after stage 1, 2
// CHECK-LABEL: after hyperplanes
// CHECK-NEXT:    hyperplane t + x0 shifts 0 0 0
// CHECK-NEXT:    hyperplane t - x0 shifts 0 1 1
// CHECK-NEXT:    no t + x0 + x1: every stencil in one dimension is convex
// CHECK-LABEL: after exchange-hyperplanes
// CHECK-NEXT:  after parallelism
// CHECK-NEXT:    stage 0 parallel x0
// CHECK-LABEL: after invert-divisions
// CHECK:         f[x0] = ((u[x0+1] - u[x0]) * 0.25)
// CHECK-LABEL: after fold-increments
// CHECK:         f[x0] = ((u[x0+1] - u[x0]) / 4.0)
// CHECK-LABEL: after assume-whole-copies
// CHECK-LABEL: after drop-partial-sums
// CHECK-LABEL: after inline-stages
// CHECK-NOT:     f[x0] =
// CHECK:         v[x0] = (u[x0] + (((u[x0+1] - u[x0]) / 4.0) - ((u[x0] - u[x0-1]) / 4.0)))
// CHECK-LABEL: after classify-boundaries
// CHECK-LABEL: after absorb-patches
// CHECK:         v[x0] = ((x0 < {{.*}} + 1.0)
// CHECK:         assuming
// CHECK-LABEL: after linear-form
// CHECK-NEXT:    tap (-1) age 0 weight
// CHECK:         source
// CHECK-NEXT:    boundaries x0 Dirichlet Dirichlet

void mirrored(int n, int steps, double *u, double *v) {
#pragma stencil
  for (int t = 0; t < steps; t++) {
    v[0] = 0.5 * u[0] + 0.5 * u[1];
    for (int i = 1; i < n - 1; i++)
      v[i] = 0.5 * u[i] + 0.25 * (u[i - 1] + u[i + 1]);
    double *old = u;
    u = v, v = old;
  }
}

// CHECK-LABEL: after classify-boundaries
// CHECK:         v[x0] = {{.*}}u[mirror(x0-1, 0,
// CHECK-LABEL: after linear-form
// CHECK:         boundaries x0 mirror Dirichlet

// ONE-NOT: after
// ONE:     // after liveness
// ONE:     f: dead after stage 1, 2
// ONE-NOT: // after hyperplanes
