// The seven-point heat stencil.
double u[2][N][N][N];

void advance(void) {
#pragma scop
  for (int t = 0; t < T; t++)
    for (int i = 1; i < N - 1; i++)
      for (int j = 1; j < N - 1; j++)
        for (int k = 1; k < N - 1; k++)
          u[(t + 1) % 2][i][j][k] =
              0.25 * u[t % 2][i][j][k] +
              0.125 * (u[t % 2][i - 1][j][k] + u[t % 2][i + 1][j][k] +
                       u[t % 2][i][j - 1][k] + u[t % 2][i][j + 1][k] +
                       u[t % 2][i][j][k - 1] + u[t % 2][i][j][k + 1]);
#pragma endscop
}
