// The three-point heat stencil.
double u[2][N];

void advance(void) {
#pragma scop
  for (int t = 0; t < T; t++)
    for (int i = 1; i < N - 1; i++)
      u[(t + 1) % 2][i] =
          0.5 * u[t % 2][i] + 0.25 * (u[t % 2][i - 1] + u[t % 2][i + 1]);
#pragma endscop
}
