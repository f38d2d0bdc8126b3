// A fourth-order wave.
double u[2][N][N];

void advance(void) {
#pragma scop
  for (int t = 0; t < T; t++)
    for (int i = 2; i < N - 2; i++)
      for (int j = 2; j < N - 2; j++)
        u[(t + 1) % 2][i][j] =
            1.25 * u[t % 2][i][j] - u[(t + 1) % 2][i][j] +
            0.2 * (u[t % 2][i - 1][j] + u[t % 2][i + 1][j] +
                   u[t % 2][i][j - 1] + u[t % 2][i][j + 1]) -
            0.0125 * (u[t % 2][i - 2][j] + u[t % 2][i + 2][j] +
                      u[t % 2][i][j - 2] + u[t % 2][i][j + 2]);
#pragma endscop
}
