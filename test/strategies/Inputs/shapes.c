// Stencils of many shapes, on a grid of any size: shapes SHAPE NZ NY NX STEPS
#include "probe.h"

static long nz, ny, nx, steps;
static double *a, *b, *c;

#define SWAP(T, p, q) do { T *spare = p; p = q; q = spare; } while (0)

static void line(long n, double *u, double *v) {
#pragma stencil
  for (long t = 0; t < steps; t++) {
    for (long i = 3; i < n - 1; i++)
      v[i] = 0.3 * u[i - 3] + 0.4 * u[i] + 0.3 * u[i + 1];
    SWAP(double, u, v);
  }
}

static void box(int m, int n, float *u, float *v) {
#pragma stencil
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < m - 1; i++)
      for (int j = 1; j < n - 1; j++) {
        float sum = 0;
        for (int y = -1; y <= 1; y++)
          for (int x = -1; x <= 1; x++)
            sum += u[(i + y) * n + j + x];
        v[i * n + j] = sum / 9;
      }
    for (int i = 1; i < m - 1; i++)
      for (int j = 1; j < n - 1; j++)
        u[i * n + j] = v[i * n + j];
  }
}

static void cross(int m, int n, double *older, double *old, double *next) {
#pragma stencil
  for (int t = 0; t < steps; t++) {
    for (int i = 2; i < m - 2; i++)
      for (int j = 3; j < n - 3; j++) {
        int p = i * n + j;
        next[p] = old[p] - older[p] + 0.2 * (old[p - 1] + old[p + 1] + old[p - n] + old[p + n]) -
                  0.1 * (old[p - 3] + old[p + 3] + old[p - 2 * n] + old[p + 2 * n]);
      }
    SWAP(double, older, old);
    SWAP(double, old, next);
  }
}

static void star(int l, int m, int n, double (*u)[m][n], double (*v)[m][n], double (*w)[m][n]) {
#pragma stencil
  for (int t = 0; t < steps; t++) {
    for (int i = 2; i < l - 2; i++)
      for (int j = 2; j < m - 2; j++)
        for (int k = 2; k < n - 2; k++)
          v[i][j][k] = u[i][j][k] - v[i][j][k] +
                       0.1 * w[i][j][k] * (u[i - 2][j][k] + u[i + 1][j][k] + u[i][j - 1][k] +
                                           u[i][j + 2][k] + u[i][j][k - 2] + u[i][j][k + 2]);
    double(*spare)[m][n] = u;
    u = v, v = spare;
  }
}

static void fields(int m, int n, double e[m][n], double h[m][n], double g[m][n]) {
#pragma stencil
  for (int t = 0; t < steps; t++) {
    for (int j = 0; j < n; j++)
      e[0][j] = 0.01 * t;
    for (int i = 0; i < m; i++)
      for (int j = 0; j < n - 1; j++)
        h[i][j] -= 0.5 * (e[i][j + 1] - e[i][j]);
    for (int i = 0; i < m - 1; i++)
      for (int j = 0; j < n; j++)
        g[i][j] -= 0.5 * (e[i + 1][j] - e[i][j]);
    for (int i = 1; i < m; i++)
      for (int j = 1; j < n; j++)
        e[i][j] -= 0.5 * (h[i][j] - h[i][j - 1] + g[i][j] - g[i - 1][j]);
  }
}

static void seidel(int m, int n, double u[m][n]) {
#pragma stencil
  for (int t = 0; t < steps; t++)
    for (int i = 1; i < m - 1; i++)
      for (int j = 1; j < n - 1; j++)
        u[i][j] = (u[i - 1][j + 1] + u[i - 1][j - 1] + u[i][j - 1] + u[i][j + 1] + u[i + 1][j]) / 5;
}

static void torus(int m, int n, double *u, double *v) {
#pragma stencil
  for (int t = 0; t < steps; t++) {
    for (int i = 0; i < m; i++)
      for (int j = 0; j < n; j++)
        v[i * n + j] = 0.5 * u[(i + 1) % m * n + j] + 0.3 * u[i * n + (j + n - 1) % n] +
                       0.2 * u[(i + m - 1) % m * n + (j + 1) % n];
    SWAP(double, u, v);
  }
}

static void clamped(int l, int m, int n, double *u, double *v) {
#pragma stencil
  for (int t = 0; t < steps; t++) {
    for (int i = 0; i < l; i++)
      for (int j = 0; j < m; j++)
        for (int k = 0; k < n; k++) {
          int p = (i * m + j) * n + k;
          v[p] = 0.25 * (u[k > 0 ? p - 1 : p] + u[k < n - 1 ? p + 1 : p] +
                         u[j == m - 1 ? p : p + n] + (i > 0 ? u[p - m * n] : 1.0));
        }
    SWAP(double, u, v);
  }
}

static void colours(int m, int n, double u[m][n]) {
#pragma stencil
  for (int t = 0; t < steps; t++)
    for (int colour = 0; colour < 2; colour++)
      for (int i = 1; i < m - 1; i++)
        for (int j = 1; j < n - 1; j++)
          if ((i + j) % 2 == colour)
            u[i][j] = 0.25 * (u[i - 1][j] + u[i + 1][j] + u[i][j - 1] + u[i][j + 1]);
}

int main(int argc, char **argv) {
  nz = ARG(2), ny = ARG(3), nx = ARG(4), steps = ARG(5);
  long count = nz * ny * nx;
  a = grid(count, 1, 0, 1), b = grid(count, 2, 0, 1), c = grid(count, 3, 0, 1);
  float *f = malloc(2 * count * sizeof *f);
  FILL(f, 2 * count, 4, 0, 1);
  switch (ARG(1)) {
  case 0: line(count, a, b); break;
  case 1: box(nz * ny, nx, f, f + count); break;
  case 2: cross(nz * ny, nx, a, b, c); break;
  case 3: star(nz, ny, nx, (void *)a, (void *)b, (void *)c); break;
  case 4: fields(nz * ny, nx, (void *)a, (void *)b, (void *)c); break;
  case 5: seidel(nz * ny, nx, (void *)a); break;
  case 6: torus(nz * ny, nx, a, b); break;
  case 7: clamped(nz, ny, nx, a, b); break;
  default: colours(nz * ny, nx, (void *)a);
  }
  DUMP_INT(probe_hash(a, count * sizeof *a));
  DUMP_INT(probe_hash(b, count * sizeof *b));
  DUMP_INT(probe_hash(c, count * sizeof *c));
  DUMP_INT(probe_hash(f, 2 * count * sizeof *f));
}
