// A region that is large enough for several threads. It returns 340.
double spin_up(void) {
  enum { N = 600 };
  static double a[N][N], b[N][N];
  double(*u)[N] = a, (*v)[N] = b;
  for (int i = 0; i < N; i++)
    for (int j = 0; j < N; j++)
      a[i][j] = b[i][j] = i;
#pragma stencil no-fast-forward
  for (int t = 0; t < 40; t++) {
    for (int i = 1; i < N - 1; i++)
      for (int j = 1; j < N - 1; j++)
        v[i][j] = 0.25 * (u[i - 1][j] + u[i + 1][j] + u[i][j - 1] + u[i][j + 1]) + 1;
    double(*old)[N] = u;
    u = v, v = old;
  }
  return u[300][300];
}
