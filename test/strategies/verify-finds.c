// STENCILC_VERIFY=1 measures a fault that is planted in a kernel: over ten
// steps, each cell gains 77 a step where the source adds 75.
// RUN: stencilc %s -o %t.c --kernels=%t.kernels.c
// RUN: sed -i 's/\b75\b/77/' %t.kernels.c
// RUN: cc %t.c %t.kernels.c $(PKG_CONFIG_PATH=%build/lib/pkgconfig pkg-config --cflags --libs stencilc) -o %t
// RUN: env STENCILC_VERIFY=1 %t 2>&1 | FileCheck %s
// CHECK: compared-steps=10 largest-difference=20 relative=0.0267 worst-cell=0.0267
// CHECK-SAME: verdict=different
// CHECK: cell 770
#include <stdio.h>
#include <stdlib.h>

int main(void) {
  short **u = malloc(80 * sizeof *u);
  for (int i = 0; i < 80; i++)
    u[i] = calloc(90, sizeof **u);
#pragma stencil
  for (int t = 0; t < 10; t++)
    for (int i = 1; i < 79; i++)
      for (int j = 1; j < 89; j++)
        u[i][j] += 75;
  printf("cell %d\n", u[78][88]);
}
