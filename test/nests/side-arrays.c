// Arrays with fewer axes than the grid, which loops of their own update, lie
// along the axis on which the grid's edges use them.
// RUN: %same-as-plain --exact --strategy=partial-diamond --expect=tiled %s -- 61 47 9 -- 30 90 14
#include "probe.h"

static int m, n, steps;
static double *e, *h;

static void fields(void) {
  for (int i = 0; i < m - 1; i++)
    for (int j = 0; j < n - 1; j++)
      h[i * n + j] += 0.3 * (e[(i + 1) * n + j] - e[i * n + j + 1]);
  for (int i = 1; i < m - 1; i++)
    for (int j = 1; j < n - 1; j++)
      e[i * n + j] += 0.3 * (h[i * n + j] - h[(i - 1) * n + j]) * h[i * n + j - 1];
}

// A plane wave from a grid of one dimension enters through the sides of a box.
static void incident(int first, int last, double *e1, double *h1) {
#pragma stencil
  for (int t = 0; t < steps; t++) {
    for (int j = first; j <= last; j++)
      h[(first - 1) * n + j] -= 0.1 * e1[first];
    for (int i = first; i <= last; i++)
      h[i * n + first - 1] += 0.1 * e1[i];
    for (int k = 0; k < m - 1; k++)
      h1[k] += 0.3 * (e1[k + 1] - e1[k]);
    for (int k = 1; k < m - 1; k++)
      e1[k] += 0.3 * (h1[k] - h1[k - 1]);
    e1[0] = 0.01 * t;
    fields();
  }
}

// An absorbing edge keeps two earlier steps of two layers.
static void absorbing(double *old) {
#pragma stencil
  for (int t = 0; t < steps; t++) {
    fields();
    for (int i = 0; i < m; i++) {
      e[i * n] = 0.2 * (e[i * n + 1] + old[4 * i + 2] - old[4 * i + 3]) + 0.1 * old[4 * i + 1] * old[4 * i];
      for (int j = 0; j < 2; j++) {
        old[4 * i + 2 + j] = old[4 * i + j];
        old[4 * i + j] = e[i * n + j];
      }
    }
  }
}

int main(int argc, char **argv) {
  m = ARG(1), n = ARG(2), steps = ARG(3);
  e = grid(m * n, 1, 0, 0.2), h = grid(m * n, 2, 0, 0.2);
  double *e1 = grid(m, 3, 0, 1), *h1 = grid(m, 4, 0, 1), *old = grid(4 * m, 5, 0, 1);
  incident(5, ARG(1) / 2, e1, h1);
  absorbing(old);
  DUMP(e, m * n);
  DUMP(h, m * n);
  DUMP(e1, m);
  DUMP(h1, m);
  DUMP(old, 4 * m);
}
