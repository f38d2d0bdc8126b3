// Arrays of structs, components, three levels, flat loops and swapped rows.
// RUN: %same-as-plain --exact --expect=optimized %s -- 90 103 9
#include "probe.h"

typedef struct { double h, q; } Cell;
static const int dx[5] = {0, 1, -1, 0, 0}, dy[5] = {0, 0, 0, 1, -1};

int main(int argc, char **argv) {
  int m = ARG(1), n = ARG(2), steps = ARG(3), size = m * n;
  double *a = grid(5 * size, 1, 0, 1), *b = grid(5 * size, 2, 0, 1);
  Cell *from = (Cell *)a, *to = (Cell *)b;
#pragma stencil
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < m - 1; i++)
      for (int j = 1; j < n - 1; j++) {
        Cell c = from[i * n + j];
        c.h += 0.1 * (from[i * n + j + 1].q - from[(i - 1) * n + j].q);
        to[i * n + j] = c;
      }
    Cell *old = from;
    from = to, to = old;
  }
  DUMP(a, 5 * size);
#pragma stencil
  for (int t = 0; t < steps; t++) {
    for (int i = 0; i < m; i++)
      for (int j = 0; j < n; j++)
        for (int q = 0; q < 5; q++) {
          int y = i - dy[q], x = j - dx[q];
          if (y < 0) y += m;
          if (y >= m) y -= m;
          b[q * size + i * n + j] = 0.9 * a[q * size + y * n + (x + n) % n];
        }
    double *old = a;
    a = b, b = old;
  }
  DUMP(a, 5 * size);
  double(*u)[m][n] = (void *)a;
#pragma stencil
  for (int t = 1; t <= steps; t++)
    for (int i = 1; i < m - 1; i++)
      for (int j = 1; j < n - 1; j++)
        u[(t + 1) % 3][i][j] = u[t % 3][i - 1][j] + u[t % 3][i][j + 1] - u[(t - 1) % 3][i][j];
  DUMP(a, 5 * size);
#pragma stencil
  for (int t = 0; t < steps; t++) {
    for (int k = 0; k < size; k++) {
      int i = k / n, j = k % n;
      if (i == 0 || i == m - 1 || j == 0 || j == n - 1)
        b[k] = a[k];
      else
        b[k] = 0.25 * (a[k - 1] + a[k + 1] + a[k - n] + a[k + n]);
    }
    double *old = a;
    a = b, b = old;
  }
  DUMP(a, 5 * size);
  double **p = malloc(m * sizeof *p), **r = malloc(m * sizeof *r);
  for (int i = 0; i < m; i++)
    p[i] = a + i * n, r[i] = b + i * n;
#pragma stencil
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < m - 1; i++)
      for (int j = 1; j < n - 1; j++)
        r[i][j] = 0.25 * (p[i - 1][j] + p[i + 1][j] + p[i][j - 1] + p[i][j + 1]);
    for (int j = 0; j < n; j++)
      r[0][j] = r[1][j], r[m - 1][j] = r[m - 2][j];
    r[0][0] = 0.5 * (r[0][1] + r[1][0]);
    double **old = p;
    p = r, r = old;
  }
  DUMP(a, 5 * size);
  DUMP(b, 5 * size);
}
