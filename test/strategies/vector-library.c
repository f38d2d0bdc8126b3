// Under `relaxed`, calls go to glibc's vector functions. On arguments of every
// size, each gives nearly the scalar one's value, and the same errno and flags.
// RUN: for flags in -O3 -mno-avx512f -march=x86-64 --cc=clang; do \
// RUN:   %same-as-plain --relaxed --strict --strategy=sweep --threads=1 $flags %s -- 0 -- 1 || exit 1; \
// RUN: done
// RUN: stencilc --relaxed %s -o %t.c -- %probe && grep -v '^ *//' %t.c | FileCheck %s
// RUN: cc -O2 %probe %t.c %runtime -o %t && nm %t | FileCheck %s --check-prefix=LINKED
// RUN: stencilc %s -o - -- %probe | not grep '^ .*STENCILC_CALL'
// RUN: stencilc %s -o - -- %probe -ffast-math | grep -v '^ *//' | FileCheck %s
// LINKED: _ZGV{{[bn]}}N2v_exp
#include "guarded.h"
#include <math.h>

enum { N = 67 };

// CHECK-LABEL: The loop at line
// CHECK:       STENCILC_LIBRARY_HAS(22, 38) &&
// CHECK:       STENCILC_CALL1(8, exp,
// CHECK:       __builtin_exp({{.*}}[lane])
// CHECK:       STENCILC_CALL2(8, pow,
// CHECK:       STENCILC_CALL1(4, tanhf,
#define FUNCTIONS(unary, binary) \
  unary(exp) binary(pow) unary(tanh) unary(log) unary(sin) unary(cos) unary(tan) unary(acos) \
  unary(acosh) unary(asin) unary(asinh) unary(atan) unary(atanh) unary(cbrt) unary(cosh) \
  unary(erf) unary(erfc) unary(exp2) unary(expm1) unary(log10) unary(log1p) unary(log2) \
  unary(sinh) binary(atan2) binary(hypot)
#define NUMBER(name) is_##name,
enum { FUNCTIONS(NUMBER, NUMBER) is_cube, is_masked, Count };

static double x[N], y[N], wide[N];
static float xf[N], yf[N], narrow[N];

static void evaluate(int n, int steps, int which, int is_float) {
#define SWEEP(name, result, value) \
  for (int i = 0; i < (which == is_##name && is_float == (sizeof *result == 4) ? n : 0); i++) \
    result[i] = value;
#define UNARY(name) SWEEP(name, wide, name(x[i])) SWEEP(name, narrow, name##f(xf[i]))
#define BINARY(name) SWEEP(name, wide, name(x[i], y[i])) SWEEP(name, narrow, name##f(xf[i], yf[i]))
#pragma stencil
  for (int t = 0; t < steps; t++) {
    FUNCTIONS(UNARY, BINARY)
    SWEEP(cube, wide, pow(x[i], 3))
    SWEEP(cube, narrow, powf(xf[i], 6))
    SWEEP(masked, wide, i % 3 ? 1 : log(x[i]))
    SWEEP(masked, narrow, i % 3 ? 1 : 0.5 * (1 + 0.1 * expf(xf[i])))
  }
}

// The volatile pointer keeps the compiler from fitting a copy to each call.
static void (*volatile evaluator)(int, int, int, int) = evaluate;

// A logarithm makes the tolerance relative to each value.
static void show(double value, int is_float) {
  const double size = isfinite(value) && value ? log(fabs(value)) : 0;
  printf("%.17g\n", (isnan(value) ? 7 : isinf(value) ? 9 : 0) + (value < 0) + size * (is_float ? 1e-5 : 1));
}

int main(int argc, char **argv) {
  const double sizes[] = {0, 1e-320, 1e-300, 1e-41, 1e-35, 1e-18, 1e-9, 1e-3, 0.49, 0.9999, 1, 1.01, 3, 8.9, 25,
                          85, 120, 690, 990, 1100, 8e3, 4e6, 1e9, 1e18, 1e35, 1e75, 1e150, 1e300, INFINITY, NAN};
  const int count = sizeof sizes / sizeof *sizes;
  for (int which = 0; which < Count; which++)
    for (int is_float = 0; is_float < 2; is_float++)
      for (int k = 0; k < 2 * count; k++) {
        for (int i = 0; i < N; i++) {
          xf[i] = x[i] = (k % 2 ? -1 : 1) * sizes[k / 2] * (1 - (i % 16) * (k % 4 < 2 ? 0.03 : 0));
          yf[i] = y[i] = (k % 3 ? 1 : -1) * sizes[(k * 7 + which) % count] * (1 + 0.001 * i);
          if (which == is_pow && k % 4 == 0)
            yf[i] = y[i] = 1.7 - 0.1 * i;
        }
        clear_errors();
        // The vector functions cannot round upwards.
        fesetround(ARG(1) ? FE_UPWARD : FE_TONEAREST);
        evaluator(N, 2, which, is_float);
        fesetround(FE_TONEAREST);
        dump_errors();
        printf("@ values -\n1\n");
        for (int i = 0; i < N; i += 6)
          show(is_float ? narrow[i] : wide[i], is_float);
      }
}
