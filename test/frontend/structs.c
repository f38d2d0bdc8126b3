// Arrays of structs, and a callee that uses the static variables of its file.
// RUN: %same-as-plain --exact --strategy=partial-diamond --expect=tiled %s %S/Inputs/solver.c | FileCheck %s
// CHECK-COUNT-2: steps=25

// Only stencil-cc can add to the other file.
// RUN: stencilc --with=%S/Inputs/solver.c %s -o %t.c -- %probe 2>&1 | FileCheck %s --check-prefix=APART
// APART: warning: stencil left as written: {{.*}} [hidden-variable]
#include "probe.h"

enum { ROWS = 60, COLS = 70 };

typedef struct {
  double height, flow;
} Cell;

void solver_start(int size);
void solver_step(void);
void solver_report(void);

int main(void) {
  Cell *u = (Cell *)grid(2 * ROWS * COLS, 1, 0, 1), *v = (Cell *)grid(2 * ROWS * COLS, 2, 0, 1);
#pragma stencil
  for (int t = 0; t < 25; t++) {
    for (int i = 1; i < ROWS - 1; i++)
      for (int j = 1; j < COLS - 1; j++) {
        int k = i * COLS + j;
        v[k].height = u[k].height - 0.1 * (u[k + 1].flow - u[k - COLS].flow);
        v[k].flow = u[k].flow - 0.1 * (u[k + COLS].height - u[k - 1].height);
      }
    Cell *old = u; u = v; v = old;
  }
  DUMP((double *)u, 2 * ROWS * COLS);
  DUMP((double *)v, 2 * ROWS * COLS);

  solver_start(5000);
#pragma stencil
  for (int t = 0; t < 25; t++)
    solver_step();
  solver_report();
}
