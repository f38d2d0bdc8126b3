// Branches in vectors give the source's bits, flags and errno. The cells that a
// mask excludes hold signalling NaNs and numbers that would overflow.
// RUN: for flags in -O2 -mno-avx512f -march=x86-64; do \
// RUN:   %same-as-plain --exact --strict --strategy=sweep $flags %s -- 5 131 2 0 -- 4 38 2 0 -- 5 5 2 0 -- 4 38 2 1 || exit 1; \
// RUN: done
// Clang's plain build raises flags that the source does not, so GCC's stands in.
// RUN: gcc %probe -ffp-contract=off %s -lm -o %t.plain && %t.plain 5 131 2 0 > %t.expected
// RUN: env STENCILC_CC=clang stencil-cc -Xstencilc=--exact -O2 -march=native -ffp-contract=off %probe %s -lm -o %t
// RUN: env STENCILC_STRATEGY=sweep %t 5 131 2 0 | diff - %t.expected
// RUN: stencilc --exact %s -o - -- %probe | grep -v '^ *//' | FileCheck %s
#include "guarded.h"
#include <math.h>

#define POINTS \
  for (int i = 1; i < m - 1; i++) \
    for (int j = 1, p = i * n + j; j < n - 1; j++, p++)

int main(int argc, char **argv) {
  int m = ARG(1), n = ARG(2), steps = ARG(3), fails = ARG(4), all = m * n;
  GUARDED(unsigned char, solid, all, 0, 1.4);
  GUARDED(double, u, all, 0.1, 1);
  GUARDED(double, v, all, -1, 1);
  GUARDED(double, gappy, all, -9, 9);
  GUARDED(double, flux, all, 0, 1);
  GUARDED(double, limited, all, 0, 1);
  GUARDED(float, f, all, -4, 4);
  GUARDED(float, g, all, 0, 1);
  GUARDED(float, h, all, 0, 1);
  for (int p = 0; p < all; p++) {
    if (solid[p])
      u[p] = p % 2 ? __builtin_nans("") : -1e300;
    if (p % 5 == 0)
      gappy[p] = NAN;
  }
  if (fails)
    solid[2 * n - 2] = 0, u[2 * n - 2] = -1e300;
  clear_errors();

#pragma stencil
  for (int t = 0; t < steps; t++) {
    // A row with conditional stores ends in a vector, although it is updated in place.
    // CHECK-LABEL: stage0(
    // CHECK:       pending{{.*}}[end]
    // CHECK:       STENCILC_STORE8(
    POINTS {
      if (solid[p])
        continue;
      u[p] = 0.25 * (u[p] * u[p] + sqrt(u[p])) + 0.1 * (v[p - 1] * v[p - 1]);
    }
    // Both arms share one division.
    // CHECK-LABEL: stage1(
    // CHECK:       Three vectors share
    // CHECK-NOT:   STENCILC_OR_NAN
    // CHECK:       STENCILC_BLEND(
    // CHECK-NOT:   STENCILC_OR_NAN
    // CHECK-LABEL: stage2_scalar(
    POINTS flux[p] = v[p] > 0 ? v[p] * (v[p] - v[p - 1]) / 0.3 : v[p] * (v[p + 1] - v[p]) / 0.3;
    // CHECK-LABEL: stage2(
    // CHECK-DAG:   STENCILC_FMIN8(
    // CHECK-DAG:   STENCILC_COPYSIGN8(
    // CHECK-DAG:   STENCILC_ROUND(8, floor,
    // CHECK-LABEL: stage3_scalar(
    POINTS limited[p] = fmax(0.5, fmin(gappy[p], gappy[p + 1])) + fmin(fmax(gappy[p - 1], gappy[p - 1 + n]), v[p]) +
                        copysign(v[p], v[p - 1]) + floor(8 * v[p]) + pow(v[p + 1], 2) +
                        fmin(gappy[p], v[p] - v[p + 1]);
    // `float` beside `double`.
    // CHECK-LABEL: stage3(
    // CHECK:       STENCILC_SQRT8(
    POINTS {
      float next = f[p] > 0 ? sqrtf(f[p]) - 0.1 * f[p - 1] : ceilf(f[p]) * f[p + n + 1];
      if (next < g[p] && !solid[p + 1])
        g[p] = fmaxf(next, -2) * 0.9;
    }
    POINTS h[p] = solid[p] ? truncf(f[p]) : solid[p - n - 1] ? rintf(f[p + 1]) : fminf(f[p - 1], nearbyintf(h[p]));
  }
  dump_errors();
  for (int p = 0; p < all; p++)
    u[p] = solid[p] || !isfinite(u[p]) ? 0 : u[p];
  DUMP(u, all); DUMP(flux, all); DUMP(limited, all); DUMP(g, all); DUMP(h, all);
}
