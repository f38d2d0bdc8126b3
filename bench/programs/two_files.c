// The sweep and the swap are functions in another file; a snapshot is taken
// before the swap.
#include "parts/field.h"
#include "probe.h"

// One row, so that the time is the stencil's and not the output's.
static void snapshot(const Field *f, int step) {
  DUMP_INT(step);
  DUMP(f->cells + f->rows / 2 * (f->cols + 2), f->cols + 2);
}

int main(int argc, char **argv) {
  int rows = ARG(1), cols = ARG(2), steps = ARG(3), every = ARG(4),
      count = (rows + 2) * (cols + 2);
  Field current = {rows, cols, 0.1, grid(count, 1, 0, 1)};
  Field previous = {rows, cols, 0.1, grid(count, 1, 0, 1)};
  double start = now();
#pragma stencil
  for (int step = 1; step <= steps; step++) {
    advance(&current, &previous, 0.002);
    if (step % every == 0)
      snapshot(&current, step);
    exchange(&current, &previous);
  }
  ELAPSED(start);
  snapshot(&previous, steps);
}
