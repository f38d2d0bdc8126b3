// Tiles run ahead of a convergence test, however it is spelled, and the loop
// still stops on its own step with its own arrays.
//
// RUN: %same-as-plain --strategy=partial-diamond --tile=8 --threads=1,3 --expect=tiled %s -- 70 300 0.021 | FileCheck %s
// CHECK-COUNT-20: strategy=partial-diamond
#include "probe.h"
#include <math.h>
#include <stdbool.h>

static int n, most;
static double *u, *v;

static void start(void) {
  free(u), free(v);
  u = grid(n * n, 1, 0, 1), v = grid(n * n, 1, 0, 1);
}

static void finish(int step, double value) {
  DUMP(u, n * n);
  DUMP(v, n * n);
  DUMP_INT(step);
  DUMP_REAL(value);
}

#define SWEEP(then)                                                            \
  for (int i = 1; i < n - 1; i++)                                              \
    for (int j = 1; j < n - 1; j++) {                                          \
      int c = i * n + j;                                                       \
      double d = 0.1 * (u[c - 1] + u[c + 1] + u[c - n] + u[c + n] - 4 * u[c]) - \
                 1e-3 * u[c] * u[c];                                           \
      v[c] = u[c] + d;                                                         \
      then;                                                                    \
    }                                                                          \
  double *old = u;                                                             \
  u = v, v = old

static double step(void) {
  double sum = 0;
  SWEEP(sum += d * d);
  return sqrt(sum);
}

static void in_head(double limit) {
  double norm = 1e9;
  int t = 0;
#pragma stencil
  while (norm > limit && t < most)
    norm = step(), t++;
  finish(t, norm);
}

static void at_top(double limit) {
  double norm = 1e9;
  int t;
#pragma stencil
  for (t = 0; t < most; t++) {
    if (norm < limit)
      break;
    norm = step();
  }
  finish(t, norm);
}

static void by_flag(double limit) {
  bool done = false;
  int t = 0;
#pragma stencil
  do {
    if (step() < limit)
      done = true;
  } while (!done && ++t < most);
  finish(t, done);
}

static void relative(double limit) {
  double first = 0, norm = 0;
  int t;
#pragma stencil
  for (t = 0; t < most; t++) {
    norm = step();
    if (t == 0)
      first = norm;
    if (norm / first < limit)
      break;
  }
  finish(t, first);
}

static int now_and_then(double limit) {
#pragma stencil
  for (int t = 0; t < most; t++) {
    double norm = step();
    if (t % 5 == 4 && norm < limit)
      return t;
  }
  return -1;
}

static void own_sweep_now_and_then(double limit) {
  int t;
#pragma stencil
  for (t = 0; t < most; t++) {
    step();
    if (t % 3 == 0) {
      double sum = 0;
      for (int i = 1; i < n - 1; i++)
        for (int j = 1; j < n - 1; j++)
          sum += fabs(u[i * n + j] - v[i * n + j]);
      if (sum < 60 * limit)
        break;
    }
  }
  finish(t, 0);
}

static int step_with_flags(double limit, int *large) {
  int ok = 1;
  SWEEP(ok = ok && fabs(d) < limit; *large |= d > 1);
  return ok;
}

static void all_small(double limit) {
  int t = 0, ok;
#pragma stencil
  do {
    int large = 0;
    ok = step_with_flags(limit / 20, &large);
    if (large)
      break;
  } while (++t < most && !ok);
  finish(t, ok);
}

static double step_with_norms(double *size, double *peak) {
  double change = 0;
  SWEEP(change += d * d; *size += u[c] * u[c]; *peak = *peak > d ? *peak : d);
  return change;
}

static void two_norms(double limit) {
  int t;
  double change = 0;
#pragma stencil
  for (t = 0; t < most; t++) {
    double size = 0, peak = 0;
    change = step_with_norms(&size, &peak);
    if (sqrt(change / size) < limit / 30 && peak < limit)
      break;
  }
  finish(t, change);
}

static void in_place(double limit) {
  double sum;
  int t = 0;
#pragma stencil
  do {
    sum = 0;
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++)
        v[i * n + j] = 0.25 * (u[i * n + j - 1] + u[i * n + j + 1] +
                               u[(i - 1) * n + j] + u[(i + 1) * n + j]);
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++) {
        double d = 0.5 * (v[i * n + j] - u[i * n + j]);
        u[i * n + j] += d;
        sum += d * d;
      }
  } while (++t < most && sqrt(sum) > limit);
  finish(t, sum);
}

static void running_total(double limit) {
  double total = 0;
  int t;
#pragma stencil
  for (t = 0; t < most / 4; t++) {
    SWEEP(total += limit * d * d);
  }
  finish(t, total);
}

int main(int argc, char **argv) {
  n = ARG(1), most = ARG(2);
  double limit = REAL_ARG(3) * 3;
  start(), in_head(limit);
  start(), at_top(limit);
  start(), by_flag(limit);
  start(), relative(limit / 7);
  start(), finish(now_and_then(limit), 0);
  start(), own_sweep_now_and_then(limit);
  start(), all_small(limit);
  start(), two_norms(limit);
  start(), in_place(limit);
  start(), running_total(limit);
}
