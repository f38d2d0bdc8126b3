#define N 30000
double g = 0.9;
void step(double *u, double *v) {
  for (int i = 1; i < N - 1; i++) v[i] = g * (1 - u[i - 1] * u[i + 1]);
}
