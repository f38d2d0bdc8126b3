// Tables of indices, second names for sizes and second names for arrays are
// guessed from the code before the loop. Input can make each guess wrong.
// RUN: %same-as-plain --exact --strategy=partial-diamond --expect=tiled %s -- 50 70 0 0 -- 31 23 0 0 \
// RUN:   -- 50 70 1 9 --expect=any -- 50 70 2 1 --expect=any -- 50 70 3 0 --expect=any | FileCheck %s
// CHECK-NOT: strategy=original
// CHECK: run 50 70 1 9
// CHECK: reason=index-table
// CHECK: run 50 70 2 1
// CHECK: reason=unequal-sizes
// CHECK: run 50 70 3 0
// CHECK-NOT: strategy=original
#include "probe.h"
#include <string.h>

int rows, cols, pitch, below;
int cx[3] = {0, 1, -1}, cy[3] = {1, 0, -1};
int *up, *down;
short *left;
double *u, *v, *same;

static void fill(int *table, int shift) {
  for (int i = 0; i < rows; i++)
    table[i] = (i + shift + rows) % rows;
}

static void through_tables(void) {
#pragma stencil
  for (int t = 0; t < 10; t++) {
    for (int i = 0; i < rows; i++)
      for (int j = 0; j < cols; j++)
        v[i * pitch + j] = 0.3 * (u[up[i] * pitch + j] + u[down[i] * pitch + j] + u[i * pitch + left[j]]);
    double *old = u;
    u = v, v = old;
  }
}

static void by_directions(void) {
#pragma stencil
  for (int t = 0; t < 10; t++) {
    for (int i = 1; i < rows - 1; i++)
      for (int j = 1; j < cols - 1; j++) {
        double sum = u[i * pitch + j - below];
        for (int k = 0; k < 3; k++)
          sum += u[(i + cy[k]) * pitch + j + cx[k]];
        v[i * pitch + j] = 0.25 * sum * sum;
      }
    double *old = u;
    u = v, v = old;
  }
}

static void under_two_names(void) {
#pragma stencil
  for (int t = 0; t < 10; t++) {
    for (int i = 1; i < rows; i++)
      for (int j = 0; j < cols; j++)
        v[i * pitch + j] = u[i * pitch + j] * u[(i - 1) * pitch + j];
    for (int i = 1; i < rows; i++)
      for (int j = 0; j < cols; j++)
        same[i * pitch + j] = 0.5 + 0.25 * v[i * pitch + j];
  }
}

int main(int argc, char **argv) {
  rows = ARG(1), cols = ARG(2);
  pitch = cols + 2;
  below = pitch;
  int cells = rows * pitch, spoils = ARG(3), value = ARG(4);
  u = grid(cells, 1, 0, 0.2), v = grid(cells, 2, 0, 0.2);
  up = malloc(rows * sizeof *up), down = malloc(rows * sizeof *down), left = malloc(cols * sizeof *left);
  fill(up, -1), fill(down, 1);
  for (int j = 0; j < cols; j++)
    left[j] = j > 0 ? j - 1 : 0;
  same = u;
  // The trial run does not follow a copy of bytes.
  double *other = grid(cells, 3, 0, 1);
  memcpy(&down[7], &value, spoils == 1 ? sizeof value : 0);
  memcpy(&below, &value, spoils == 2 ? sizeof value : 0);
  memcpy(&same, &other, spoils == 3 ? sizeof other : 0);
  under_two_names();
  through_tables();
  by_directions();
  DUMP(u, cells);
  DUMP(v, cells);
  DUMP(other, cells);
}
