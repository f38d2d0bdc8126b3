// Two coupled nonlinear fields on a torus, wrapped with %, copied back with
// memcpy.
#include "probe.h"
#include <string.h>

static double laplace(const double *f, int i, int j, int h, int w) {
  int up = (i + h - 1) % h, down = (i + 1) % h, left = (j + w - 1) % w,
      right = (j + 1) % w;
  return f[up * w + j] + f[down * w + j] + f[i * w + left] + f[i * w + right] -
         4 * f[i * w + j];
}

int main(int argc, char **argv) {
  int h = ARG(1), w = ARG(2), steps = ARG(3);
  double *u = grid(h * w, 1, 0.5, 1), *v = grid(h * w, 2, 0, 0.3);
  double *u2 = grid(h * w, 3, 0, 1), *v2 = grid(h * w, 4, 0, 1);
  double start = now();
#pragma stencil
  while (steps-- > 0) {
#pragma omp parallel for
    for (int i = 0; i < h; i++)
      for (int j = 0; j < w; j++) {
        int k = i * w + j;
        double reaction = u[k] * v[k] * v[k];
        u2[k] =
            u[k] + 0.2 * laplace(u, i, j, h, w) - reaction + 0.04 * (1 - u[k]);
        v2[k] = v[k] + 0.1 * laplace(v, i, j, h, w) + reaction - 0.1 * v[k];
      }
    memcpy(u, u2, sizeof(double) * h * w);
    memcpy(v, v2, sizeof(double) * h * w);
  }
  ELAPSED(start);
  DUMP_INT(steps);
  DUMP(u, h * w);
  DUMP(v, h * w);
  DUMP(v2, h * w);
}
