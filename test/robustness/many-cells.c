// More than 2^31 cells, along one axis and across two. Each step adds a cell's
// successor to it, so single ones spread into rows of Pascal's triangle.
// RUN: stencil-cc -O2 -march=native %s -o %t
// RUN: env OMP_NUM_THREADS=2 %run-optimized %t | FileCheck %s
// CHECK-COUNT-3: line 0 1 2 1 0
// CHECK-COUNT-3: plane 0 1 2 1 0
#include <stdio.h>
#include <sys/mman.h>

enum { SIDE = 46400 };
static const long cells = (long)SIDE * SIDE;

static void plant(unsigned char *u, const long *places) {
  for (int k = 0; k < 3; k++)
    u[places[k]] = 1;
}

static void show(const char *name, unsigned char *u, const long *places, long stride) {
  for (int k = 0; k < 3; k++) {
    printf("%s", name);
    for (long at = places[k] - 3 * stride; at <= places[k] + stride; at += stride) {
      printf(" %d", u[at]);
      u[at] = 0;
    }
    printf("\n");
  }
}

int main(void) {
  unsigned char *u = mmap(0, cells, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  madvise(u, cells, MADV_HUGEPAGE);
  const long places[] = {5 * SIDE, (1L << 31) + 1, cells - SIDE - 2};

  plant(u, places);
#pragma stencil strategy(rect)
  for (int t = 0; t < 2; t++)
    for (long i = 0; i < cells - 1; i++)
      u[i] += u[i + 1];
  show("line", u, places, 1);

  plant(u, places);
  unsigned char(*rows)[SIDE] = (void *)u;
#pragma stencil
  for (int t = 0; t < 2; t++)
    for (int i = 0; i < SIDE - 1; i++)
      for (int j = 0; j < SIDE; j++)
        rows[i][j] += rows[i + 1][j];
  show("plane", u, places, SIDE);
}
