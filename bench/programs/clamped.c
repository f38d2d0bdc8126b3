// Edges handled inside the sweep by clamping, a power map, and a sweep in a
// called function.
#include "probe.h"

static void sweep(const double *restrict in, double *restrict out,
                  const double *power, int nz, int ny, int nx) {
#pragma omp parallel for
  for (int z = 0; z < nz; z++)
    for (int y = 0; y < ny; y++)
      for (int x = 0; x < nx; x++) {
        int c = x + nx * (y + ny * z);
        int west = x > 0 ? c - 1 : c, east = x < nx - 1 ? c + 1 : c;
        int south = y == 0 ? c : c - nx, north = y + 1 == ny ? c : c + nx;
        int below = z ? c - nx * ny : c, above = z != nz - 1 ? c + nx * ny : c;
        out[c] = 0.39 * in[c] +
                 0.1 * (in[west] + in[east] + in[south] + in[north]) +
                 0.1 * (in[below] + in[above]) + power[c] + 0.8;
      }
}

int main(int argc, char **argv) {
  int nz = ARG(1), ny = ARG(2), nx = ARG(3), steps = ARG(4),
      count = nz * ny * nx, done = 0;
  double *a = grid(count, 1, 70, 90), *b = grid(count, 2, 0, 1),
         *power = grid(count, 3, 0, 0.1);
  double start = now();
#pragma stencil
  do {
    sweep(a, b, power, nz, ny, nx);
    double *old = a;
    a = b, b = old;
  } while (++done < steps);
  ELAPSED(start);
  DUMP(a, count);
  DUMP(b, count);
}
