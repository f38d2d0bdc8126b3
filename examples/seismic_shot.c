// A shot near the surface sends a wave through two layers and a salt dome. The
// speed varies from point to point, and the source changes with time.
#include "example.h"

int main(int argc, char **argv) {
  int n = argument(argc, argv, 2, 2000), steps = argument(argc, argv, 3, 2400);
  float(*p)[n] = zeros(n, sizeof *p), (*q)[n] = zeros(n, sizeof *q);
  float(*speed2)[n] = zeros(n, sizeof *speed2);
  for (int z = 0; z < n; z++)
    for (int x = 0; x < n; x++) {
      int in_dome = hypot(x - 0.68 * n, z - 0.5 * n) < 0.12 * n;
      speed2[z][x] = in_dome ? 0.35f : z > 0.4 * n - 0.1 * x ? 0.2f : 0.1f;
      // A faint swell keeps the wave's front clear of slow subnormal numbers.
      p[z][x] = q[z][x] = 1e-6f * sinf(0.05f * x + 1) * sinf(0.05f * z + 1);
    }
  float *wavelet = zeros(steps, sizeof *wavelet);
  for (int t = 0; t < steps && t < 400; t++) {
    float phase = (t - 200) / 45.0f;
    wavelet[t] = (1 - 2 * phase * phase) * expf(-phase * phase);
  }

  double start = seconds();
#pragma stencil
  for (int t = 0; t < steps; t++) {
    for (int z = 1; z < n - 1; z++)
      for (int x = 1; x < n - 1; x++)
        q[z][x] = 2 * p[z][x] - q[z][x] +
                  speed2[z][x] * (p[z - 1][x] + p[z + 1][x] + p[z][x - 1] +
                                  p[z][x + 1] - 4 * p[z][x]);
    q[n / 8][n / 2] += wavelet[t];
    float(*old)[n] = p;
    p = q;
    q = old;
  }
  save(argv[1], p, sizeof **p, n, n, seconds() - start);
}
