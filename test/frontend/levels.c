// However the indices of time levels are kept, the levels are seen to rotate.
// RUN: %same-as-plain --exact --strategy=partial-diamond --tile=4,16 %s -- 7 --expect=tiled -- 12 --expect=tiled
#include "probe.h"

enum { N = 200 };
static double u[3][N];

#define SWEEP(to, from, before)                                                \
  for (int i = 1; i < N - 1; i++)                                              \
  u[to][i] = 0.4 * (u[from][i - 1] + u[from][i + 1]) + 0.2 * u[before][i]

static void two_toggles(int steps) {
  int from = 1, to = 0;
#pragma stencil
  for (int t = 0; t < steps; t++) {
    SWEEP(to, from, from);
    from = !from;
    to = 1 - to;
  }
  DUMP_INT(from);
}

static void one_follows_another(int steps) {
  int from = 0, to = 1;
#pragma stencil
  for (int t = 0; t < steps; t++) {
    SWEEP(to, from, from);
    from = to;
    to = 1 - from;
  }
  DUMP_INT(to);
}

static void three_counters(int steps) {
  int before = 0, from = 1, to = 2;
#pragma stencil
  for (int t = 0; t < steps; t++) {
    SWEEP(to, from, before);
    before = (before + 1) % 3;
    from = (from + 1) % 3;
    to = (to + 1) % 3;
  }
  DUMP_INT(before);
}

static void complement(int steps) {
#pragma stencil
  for (int t = 0; t < steps; t++) {
    SWEEP(~t & 1, t & 1, t & 1);
  }
}

int main(int argc, char **argv) {
  for (int level = 0; level < 3; level++)
    FILL(u[level], N, level, 0, 1);
  two_toggles(ARG(1));
  one_follows_another(ARG(1));
  three_counters(ARG(1));
  complement(ARG(1));
  for (int level = 0; level < 3; level++)
    DUMP(u[level], N);
}
