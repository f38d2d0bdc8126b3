// Behind pointers, the elements of a small grid of constant size are followed
// as scalars. A nest over all of them must not take minutes to unroll.
// RUN: ulimit -t 20 && stencilc --report=json %s | FileCheck %s
// CHECK: "status": "optimized"
int (*u)[24][25], (*v)[24][25], mask[25];
void run(int steps, int margin) {
#pragma stencil
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < 24; i++)
      for (int j = 1; j < 24; j++)
        for (int k = 1; k < 25; k++)
          if (i > margin && mask[k])
            v[i][j][k] = u[i - 1][j][k] > 0 ? u[i][j - 1][k - 1] : u[i][j][k];
          else
            v[i][j][k] = u[j][i][k];
    int(*old)[24][25] = u;
    u = v;
    v = old;
  }
}
