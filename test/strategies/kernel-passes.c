// Each pass on the kernel IR does what its header shows.
// RUN: stencilc --exact --dump-ir-after=all %s 2>&1 | FileCheck %s
// RUN: not stencilc --dump-ir-after=vectorise %s 2>&1 | FileCheck %s --check-prefix=UNKNOWN
// UNKNOWN: unknown pass 'vectorise'; did you mean 'vectorize'? The passes are {{.*}}model
#include <math.h>

void relax(int n, int steps, double (*u)[n], double (*v)[n], double (*w)[n]) {
#pragma stencil
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < n - 1; i++)
      for (int j = 0; j < n; j++)
        v[i][j] = u[i - 1][j] + u[i + 1][j] + u[i][j] + u[i][j > 0 ? j - 1 : 0] +
                  u[i][j < n - 1 ? j + 1 : n - 1];
    for (int i = 1; i < n - 1; i++)
      for (int j = 0; j < n; j++)
        u[i][j] = v[i][j] > 0 ? exp(w[i][j]) / v[i][j] : 0;
    for (int i = 1; i < n - 1; i++)
      for (int j = i % 2; j < n; j += 2)
        w[i][j] = u[i][j];
  }
}

// CHECK-LABEL: // after lower-stages
// CHECK:       stage0(
// CHECK:       point {
// CHECK:       u(x0 - 1, x1) + u(x0 + 1, x1) + u(x0, x1)
// CHECK:       stage2(
// CHECK:       if ({{.*}} x1) % 2 == 0) {

// CHECK-LABEL: // after peel-edges
// CHECK:       stencilc_run_box2(stage0_scalar, block, work, lo0, hi0, lo1, interior_lo);
// CHECK:       for (long long x1 = interior_lo; x1 < interior_hi; ++x1) {
// CHECK:       u(x0, x1 - 1) + u(x0, x1 + 1);

// CHECK-LABEL: // after stride-loops
// CHECK:       for (long long x1 = lo1 + stencilc_modulo({{.*}}; x1 += 2) {
// CHECK-NEXT:  point {

// CHECK-LABEL: // after unroll-and-jam
// CHECK:       for (long long x0 = lo0; x0 < rest0; x0 += 2) {
// CHECK:       v(x0, x1) =
// CHECK:       v(x0 + 1, x1) =

// CHECK-LABEL: // after mark-safe-loads
// CHECK-LABEL: // after flatten-storage
// CHECK:       u_m1[x1] + u_p1[x1] + u[x1] + u[x1 - 1] + u[x1 + 1];

// CHECK-LABEL: // after vectorize
// CHECK:       for overlapping (long long x1 = interior_lo; x1 < interior_hi; x1 += lanes) {
// CHECK:       *(vf64 *)&v[x1] =

// CHECK-LABEL: // after align-rows
// CHECK:       for (long long x = first; x < last; x += lanes) {

// CHECK-LABEL: // after reuse-registers
// CHECK:       const vf64 u_ahead = *(vf64 *)&u[x + lanes];
// CHECK:       STENCILC_SLIDE(8, u_at, u_after, u_ahead, 1)

// CHECK-LABEL: // after place-values
// CHECK-NOT:   point {
// CHECK:       stage1(
// CHECK:       if (STENCILC_MASK(vi64, [[V:t[0-9]+]] > 0.0) != 0) {
// CHECK:       __builtin_exp(*(vf64 *)&w[x1]) / [[V]];

// CHECK-LABEL: // after predicate-branches
// CHECK:       where(taken, __builtin_exp(where(taken, *(vf64 *)&w[x1])))

// CHECK-LABEL: // after expand-vectors
// CHECK:       STENCILC_LOAD8(&w[x1], taken)
// CHECK:       if (taken[lane])
// CHECK:       STENCILC_BLEND(
