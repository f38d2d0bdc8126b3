// Only unmarked time loops that would be accepted are suggested.
// RUN: stencilc --suggest %s 2>&1 | FileCheck %s --implicit-check-not=suggest.c:
int rand(void);

void run(int n, double u[n][n], double v[n][n], int steps) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      u[i][j] = i + j;
  for (int i = 1; i < n - 1; i++)
    for (int j = 1; j < n - 1; j++)
      v[i][j] = u[i - 1][j] + u[i][j + 1];
  // CHECK: suggest.c:[[@LINE+1]]:3: remark:
  for (int t = 0; t < steps; t++)
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++)
        u[i][j] = 0.5 * (u[i - 1][j] + u[i][j + 1]);
  for (int t = 0; t < steps; t++)
    for (int i = 1; i < n - 1; i++)
      u[0][i] = u[0][i - 1] + rand();
}
