// Loops over a small grid of constant size are short enough to unroll, one by
// one. A refusal must not take minutes of unrolling them all.
// RUN: ulimit -t 20 && stencilc --report=json %s | FileCheck %s
// CHECK: "id": "subscript"
double u[2][15][14][25], least;
void run(int steps, int margin) {
#pragma stencil
  for (int t = 0; t < steps; t++)
    for (int i = 0; i < 14; i++)
      for (int j = 0; j < 14; j++)
        for (int k = 0; k < 25; k++)
          if (i > margin && j > 0 && k > 0) {
            u[(t + 1) % 2][i][j][k] = u[t % 2][i - 1][j][k] + u[t % 2][i][j - 1][k - 1];
            if (u[t % 2][i][j][k] < least)
              least = u[t % 2][i][j][k];
          } else {
            u[(t + 1) % 2][i][j][k] = u[t % 2][j][i][k];
          }
}
