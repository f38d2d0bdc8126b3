// A loop that could never pass its checks on entry is refused.
// RUN: stencilc %s -o /dev/null 2>&1 | FileCheck %s --implicit-check-not=warning:
#include <stdio.h>
#include <stdlib.h>

void leaves_its_row(int n, int steps, double *u) {
#pragma stencil
  for (int t = 0; t < steps; t++)
    // CHECK: warning: {{.*}} an index of 'u' runs past the end of its row [subscript]
    for (int i = 1; i < n; i++)
      for (int j = 0; j < n; j++)
        u[i * n + j] = u[i * n + j - 1] * u[(i - 1) * n + j];
}

void reads_far_ahead(int n, int steps, double *u) {
#pragma stencil
  for (int t = 0; t < steps; t++)
    // CHECK: warning: {{.*}} elements of 'u' that are no near neighbours of the one that it updates [subscript]
    for (int i = 0; i < n; i++)
      u[i] *= u[i + n / 2];
}

static void check(int i, int size) {
  if (i >= size) {
    fprintf(stderr, "%d is beyond %d\n", i, size);
    exit(1);
  }
}

void fails_its_check(int steps, double *u) {
  int n = 1000, size = 500;
  // CHECK: warning: {{.*}} a check in a sweep fails for the sizes that the source gives [failing-guard]
#pragma stencil
  for (int t = 0; t < steps; t++)
    for (int i = 1; i < n; i++) {
      check(i, size);
      u[i] *= u[i - 1];
    }
}

void passes_its_check(int steps, double *u) {
  int n = 1000, size = 1000;
#pragma stencil
  for (int t = 0; t < steps; t++)
    for (int i = 1; i < n; i++) {
      check(i, size);
      u[i] *= u[i - 1];
    }
}
