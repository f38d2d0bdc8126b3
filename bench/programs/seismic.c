// A wave with a source that depends on time and receivers read on every step;
// unsigned indices.
#include "probe.h"
#include <math.h>

int main(int argc, char **argv) {
  size_t nz = ARG(1), nx = ARG(2), steps = ARG(3), receivers = 12, where[12];
  float *p = malloc(nz * nx * 4), *q = malloc(nz * nx * 4),
        *v = malloc(nz * nx * 4);
  float *traces = calloc(steps * receivers, 4);
  // Background noise keeps the wave front clear of slow subnormal numbers.
  FILL(p, nz * nx, 2, -1e-3, 1e-3);
  FILL(q, nz * nx, 2, -1e-3, 1e-3);
  FILL(v, nz * nx, 1, 0.1, 0.2);
  for (size_t r = 0; r < receivers; r++)
    where[r] = (nz / 2 - 9 + r % 3) * nx + nx / 2 + 3 * r - 15;
  double start = now();
#pragma stencil
  for (size_t t = 0; t < steps; t++) {
    for (size_t r = 0; r < receivers; r++)
      traces[t * receivers + r] = p[where[r]];
#pragma omp parallel for
    for (size_t z = 1; z < nz - 1; z++)
#pragma omp simd
      for (size_t x = 1; x < nx - 1; x++) {
        const float *c = p + z * nx + x;
        q[z * nx + x] =
            2 * *c - q[z * nx + x] +
            v[z * nx + x] * (c[1] + c[-1] + *(c + nx) + *(c - nx) - 4 * *c);
      }
    q[nz / 2 * nx + nx / 2] += expf(-0.02f * (t - 20.0f) * (t - 20.0f));
    float *old = p;
    p = q, q = old;
  }
  ELAPSED(start);
  DUMP(p, nz * nx);
  DUMP(traces, steps * receivers);
}
