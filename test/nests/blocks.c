// Loops that are blocked by hand become one loop for each axis.
// RUN: stencilc --explain-all %s -- %probe 2>&1 | FileCheck %s --implicit-check-not=warning
// RUN: %same-as-plain --exact --strategy=partial-diamond %s \
// RUN:   -- 67 8 5 --expect=tiled -- 66 16 3 --expect=tiled -- 41 64 2 -- 3 1 2
#include "probe.h"

#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define STAR(c) v[c] = 0.2 * (u[c] + u[(c) - 1] + u[(c) + 1] + u[(c) - n] + u[(c) + n]) - 0.1 * u[c] * u[c]
#define SWAP() { double *old = u; u = v, v = old; }
#define KERNEL(name) static void name(int n, int size, int steps, double *u, double *v)

// CHECK: :[[@LINE+4]]:{{.*}} 2-D stencil
KERNEL(short_last_block) {
  int count = (n - 2 + size - 1) / size, rest = (n - 2) % size;
#pragma stencil
  for (int t = 0; t < steps; t++) {
    for (int a = 0; a < count; a++)
      for (int b = 0; b < count; b++) {
        int high = a == count - 1 && rest ? rest : size;
        int wide = b < count - 1 || rest == 0 ? size : rest;
        for (int y = 0; y < high; y++)
          for (int x = 0; x < wide; x++)
            STAR((1 + a * size + y) * n + 1 + b * size + x);
      }
    SWAP();
  }
}

// CHECK: :[[@LINE+4]]:{{.*}} 2-D stencil
KERNEL(numbered_tiles) {
  int across = (n + size - 1) / size;
#pragma stencil
  for (int t = 0; t < steps; t++) {
    for (int tile = 0; tile < across * across; tile++) {
      int top = tile / across * size, left = tile % across * size;
      for (int i = MAX(top, 1); i < MIN(top + size, n - 1); i++)
        for (int j = MAX(left, 1); j < MIN(left + size, n - 1); j++)
          STAR(i * n + j);
    }
    SWAP();
  }
}

// CHECK: :[[@LINE+3]]:{{.*}} 2-D stencil
KERNEL(tested_in_the_body) {
#pragma stencil
  for (int t = 0; t < steps; t++) {
    for (int a = 0; a < (n + 15) / 16; a++)
      for (int b = 0; b < (n + 15) / 16; b++)
        for (int y = 0; y < 16; y++)
          for (int x = 0; x < 16; x++) {
            int i = 16 * a + y, j = 16 * b + x;
            if (i < 1 || j < 1 || i >= n - 1 || j >= n - 1)
              continue;
            STAR(i * n + j);
          }
    SWAP();
  }
}

// CHECK: :[[@LINE+3]]:{{.*}} 2-D stencil
KERNEL(even_shares) {
#pragma stencil
  for (int t = 0; t < steps; t++) {
    for (int p = 0; p < size; p++)
      for (int i = 1 + p * (n - 2) / size; i < 1 + (p + 1) * (n - 2) / size; i++)
        for (int j = 1; j < n - 1; j++)
          STAR(i * n + j);
    SWAP();
  }
}

// CHECK: :[[@LINE+3]]:{{.*}} 2-D stencil
KERNEL(two_levels) {
#pragma stencil
  for (int t = 0; t < steps; t++) {
    for (size_t big = 1; big < n - 1; big += 24)
      for (size_t small = big; small < MIN(big + 24, n - 1); small += 5)
        for (int left = 1; left < n - 1; left += size)
          for (size_t i = small; i < MIN(small + 5, MIN(big + 24, n - 1)); i++)
            for (int x = 0; x < size && left + x < n - 1; x++)
              STAR(i * n + left + x);
    SWAP();
  }
}

int main(int argc, char **argv) {
  void (*all[])(int, int, int, double *, double *) = {
      short_last_block, numbered_tiles, tested_in_the_body, even_shares, two_levels};
  int n = ARG(1);
  for (size_t k = 0; k < sizeof all / sizeof *all; k++) {
    double *u = grid(n * n, 1, 0, 1), *v = grid(n * n, 2, 0, 1);
    all[k](n, ARG(2), ARG(3), u, v);
    DUMP(u, n * n);
    DUMP(v, n * n);
  }
}
