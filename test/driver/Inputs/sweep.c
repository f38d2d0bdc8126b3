void sweep(int n, const double *u, double *v) {
  for (int i = 1; i < n - 1; i++)
    v[i] = 0.25 * (u[i - 1] + u[i + 1]) + 0.5 * u[i];
}
