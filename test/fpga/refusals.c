// RUN: not stencilc --emit=verilog %s -o %t.sv 2>&1 | FileCheck %s --implicit-check-not=error:
// RUN: not test -e %t.sv -o -e %t.dot
//
// With --fpga-sim a refusal is a warning, and needs no Verilator.
// RUN: stencil-cc -Xstencilc --fpga-sim -c %s -o %t.o 2>&1 | grep -c 'warning: .*\[fpga-' | grep -x 15
// RUN: not stencil-cc -Xstencilc --fpga-sim -Xstencilc --strict -c %s -o %t.o
#include <math.h>

#define STEPS _Pragma("stencil") for (int t = 0; t < T; t++)
#define POINTS for (int i = 1; i < n - 1; i++)

double loops(int T, int n, double *u, double *v, double *w, int *k, double (*c)[n]) {
  double sum = 0;
  // CHECK: :[[@LINE+1]]:{{.*}} error: {{.*}} the call to 'exp' [fpga-pattern]
  STEPS POINTS v[i] = exp(u[i - 1]) + v[i];
  // CHECK: :[[@LINE+1]]:{{.*}} error: {{.*}} 'u[x0-1]' is updated in place
  STEPS POINTS u[i] = u[i - 1] + u[i + 1];
  // CHECK: :[[@LINE+1]]:{{.*}} error: {{.*}} 'u[x0+1]' is updated in place
  STEPS for (int i = n - 2; i > 0; i--) u[i] += u[i + 1];
  // CHECK: :[[@LINE+1]]:{{.*}} error: {{.*}} 'k' holds integers
  STEPS POINTS u[i] += k[i];
  // CHECK: :[[@LINE+1]]:{{.*}} error: {{.*}} the counter along axis 0
  STEPS POINTS u[i] += i;
  // CHECK: :[[@LINE+1]]:{{.*}} error: {{.*}} the weight '{{.*}}' changes from step to step
  STEPS POINTS u[i] += t;
  // CHECK: :[[@LINE+1]]:{{.*}} error: {{.*}} has a wrapped, periodic subscript
  STEPS for (int i = 0; i < n; i++) v[i] += u[(i + 1) % n];
  // CHECK: :[[@LINE+1]]:{{.*}} error: {{.*}} a stride or a red-black colour
  STEPS for (int i = 1; i < n; i += 2) v[i] += u[i];
  // CHECK: :[[@LINE+1]]:{{.*}} error: {{.*}} bounds change from step to step
  STEPS for (int i = 0; i < n - t; i++) u[i] += u[i + 1];
  // CHECK: :[[@LINE+1]]:{{.*}} error: {{.*}} 'c' is indexed by time
  STEPS POINTS c[t + 1][i] = c[t][i - 1];
  // CHECK: :[[@LINE+1]]:{{.*}} error: {{.*}} the reduction 'sum'
  STEPS { sum = 0; POINTS sum += v[i] += u[i]; }
  // CHECK: :[[@LINE+1]]:{{.*}} error: {{.*}} the store to 'v[x0]' is under a condition
  STEPS POINTS if (u[i] > 0) v[i] = u[i];
  // CHECK: :[[@LINE+1]]:{{.*}} error: {{.*}} 'w[x0]' is evaluated only under a condition
  STEPS POINTS v[i] += u[i] > 0 ? w[i] : 1;
  // CHECK: :[[@LINE+1]]:{{.*}} error: {{.*}} stores at two offsets
  STEPS POINTS v[i] += u[i], w[i + 1] += u[i];
  // CHECK: :[[@LINE+1]]:{{.*}} error: {{.*}} needs 16 memory channels, and device 'fpga0' has 15 [fpga-resource]
  STEPS POINTS v[i] = u[i] + c[0][i] + c[1][i] + c[2][i] + c[3][i] + c[4][i] + c[5][i] + c[6][i] + c[7][i] + c[8][i] + c[9][i];
  return sum;
}
