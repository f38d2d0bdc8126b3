// STENCILC_VERIFY=1 sees what the largest difference of the arrays hides, and
// the program prints the same with it as without.
// DEFINE: %{link} = cc -O1 %t.c %t.kernels.c %runtime -lm -o %t

// RUN: stencilc --strategy=sweep %s -o %t.c --kernels=%t.kernels.c && %{link}
// RUN: %t > %t.usual && env STENCILC_VERIFY=1 %t 2> %t.log | cmp - %t.usual
// RUN: FileCheck %s --check-prefix=SOUND < %t.log
// SOUND: largest-difference=0 relative=0 worst-cell=0 {{.*}} worst-scalar-name=total verdict=close

// A fault is planted in a reduction alone.
// RUN: sed -i 's/\b75\b/77/' %t.kernels.c && %{link}
// RUN: %t > %t.usual && env STENCILC_VERIFY=1 %t 2> %t.log | cmp - %t.usual
// RUN: FileCheck %s --check-prefix=SCALAR < %t.log
// SCALAR: largest-difference=0 {{.*}} worst-scalar=0.0267 worst-scalar-name=count verdict=different

// A fault is planted that only the smallest cells show.
// RUN: stencilc --strategy=sweep %s -o %t.c --kernels=%t.kernels.c
// RUN: sed -i 's/\b1e-30/3e-30/' %t.kernels.c && %{link}
// RUN: env STENCILC_VERIFY=1 %t 2>&1 | FileCheck %s --check-prefix=TAIL
// TAIL: relative={{[0-9.]+e-[23][0-9]}} worst-cell=2 {{.*}} verdict=different
#include <stdio.h>

enum { N = 200 };
static float u[N], v[N];

int main(void) {
  float total = 0;
  long count = 0;
  for (int i = 0; i < 50; i++)
    u[i] = 1.0f / (i + 3);
#pragma stencil
  for (int t = 0; t < 10; t++) {
    total = 0, count = 0;
    for (int i = 1; i < N - 1; i++) {
      v[i] = 0.5f * (u[i - 1] + u[i + 1]) + 1e-30f;
      total += v[i];
      count += v[i] > 0.01f ? 75 : 0;
    }
    for (int i = 1; i < N - 1; i++)
      u[i] = v[i];
  }
  printf("%a %ld\n", total, count);
}
