// Whatever the data, each cell is within 1e-7 of the largest that its update
// reads, and zeros stay zeros. Data that fills the grid is fast-forwarded.
// RUN: stencil-cc -O3 -march=native %probe %s -o %t -lm
// RUN: env STENCILC_LOG=1 OMP_NUM_THREADS=1 %t 2>&1 | FileCheck %s
#include "probe.h"
#include <math.h>
#include <string.h>

enum { N = 161, STEPS = 8001 };
static double a[N][N], b[N][N], k[N][N], want[N][N], spare[N][N];

#define INTERIOR                                                               \
  for (int i = 1; i < N - 1; i++)                                              \
    for (int j = 1; j < N - 1; j++)
#define UNIFORM                                                                \
  (1 - 4 * r) * u[i][j] +                                                      \
      r * (u[i - 1][j] + u[i + 1][j] + u[i][j - 1] + u[i][j + 1])
#define FLUX(p, q) (k[i][j] + k[p][q]) * (u[p][q] - u[i][j])
#define VARYING                                                                \
  u[i][j] + r * (FLUX(i - 1, j) + FLUX(i + 1, j) + FLUX(i, j - 1) + FLUX(i, j + 1))

static void plain(double (*u)[N], double (*v)[N], double r, int varies) {
  for (int t = 0; t < STEPS; t++) {
    INTERIOR v[i][j] = varies ? VARYING : UNIFORM;
    double(*old)[N] = u;
    u = v, v = old;
  }
}

static void uniform(double (*u)[N], double (*v)[N], double r) {
#pragma stencil
  for (int t = 0; t < STEPS; t++) {
    INTERIOR v[i][j] = UNIFORM;
    double(*old)[N] = u;
    u = v, v = old;
  }
}

static void varying(double (*u)[N], double (*v)[N], double r) {
#pragma stencil
  for (int t = 0; t < STEPS; t++) {
    INTERIOR v[i][j] = VARYING;
    double(*old)[N] = u;
    u = v, v = old;
  }
}

// STEPS is odd, so `b` and `want` hold the results, and `spare` the step before.
static void compare(const char *name, double r, int varies) {
  memcpy(b, a, sizeof a), memcpy(want, a, sizeof a), memcpy(spare, a, sizeof a);
  plain(spare, want, r, varies);
  varies ? varying(a, b, r) : uniform(a, b, r);
  int wrong = 0;
  INTERIOR {
    double read = fmax(fmax(fabs(spare[i - 1][j]), fabs(spare[i + 1][j])),
                       fmax(fabs(spare[i][j - 1]), fabs(spare[i][j + 1])));
    read = fmax(read, fabs(spare[i][j]));
    wrong += fabs(b[i][j] - want[i][j]) > 1e-7 * read ||
             (want[i][j] == 0 && b[i][j] != 0);
  }
  fprintf(stderr, "%s: %d wrong\n", name, wrong);
}

#define CASE(name, r, varies, value)                                           \
  for (int i = 0; i < N; i++)                                                  \
    for (int j = 0; j < N; j++)                                                \
      a[i][j] = value;                                                         \
  compare(name, r, varies)
#define EDGE (i == 0 || j == 0 || i == N - 1 || j == N - 1)

int main(void) {
  FILL(&k[0][0], N * N, 1, 0.1, 0.5);

  // CHECK: strategy=fft
  // CHECK-NEXT: zero boundary: 0 wrong
  CASE("zero boundary", 0.2, 0, EDGE ? 0 : noise(i * N + j, 1));
  // CHECK-NEXT: not-skipped=needs-relaxed
  // CHECK-NEXT: tails: 0 wrong
  CASE("tails", 0.01, 0, i == 30 && j == 40);
  // CHECK-NEXT: strategy=fft
  // CHECK-NEXT: a point that has spread: 0 wrong
  CASE("a point that has spread", 0.2, 0, i == 70 && j == 80);
  // CHECK-NEXT: not-skipped=needs-relaxed
  // CHECK-NEXT: every other cell: 0 wrong
  CASE("every other cell", 0.25, 0, i == 70 && j == 80);
  // CHECK-NEXT: strategy=fft
  // CHECK-NEXT: both signs: 0 wrong
  CASE("both signs", 0.2, 0, noise(i * N + j, 2) - 0.5);
  // CHECK-NEXT: not-skipped=needs-relaxed
  // CHECK-NEXT: a line of zeros: 0 wrong
  CASE("a line of zeros", 0.2, 0, (i - N / 2) * noise(j, 3));
  // CHECK-NEXT: not-skipped=needs-relaxed
  // CHECK-NEXT: a slope of powers: 0 wrong
  CASE("a slope of powers", 0.005, 0, exp(-0.3 * j));
  // CHECK-NEXT: strategy=chebyshev
  // CHECK-NEXT: mixed material: 0 wrong
  CASE("mixed material", 0.2, 1, 1 + noise(i * N + j, 4));

  // Two rows that do not conduct keep the halves apart.
  for (int j = 0; j < N; j++)
    k[N / 2][j] = k[N / 2 + 1][j] = 0;
  // CHECK-NEXT: not-skipped=needs-relaxed
  // CHECK-NEXT: behind a barrier: 0 wrong
  CASE("behind a barrier", 0.2, 1, i <= N / 2 ? 1e15 : 1 + noise(i * N + j, 5));
}
