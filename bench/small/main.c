// Times regions from 16 points and one step upwards against the plain loop, and
// lists those that take more than 5% and a microsecond longer.
#include "loops.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { MOST_POINTS = 1 << 18 };

static double now(void) {
  struct timespec at;
  clock_gettime(CLOCK_MONOTONIC, &at);
  return at.tv_sec + 1e-9 * at.tv_nsec;
}

// The two builds take turns, and each keeps its best time after its first
// entry.
static void time_both(int loop, int side, int steps, double *u, double *v,
                      double best[2]) {
  const struct loop *both[2] = {&plain_loops[loop], &our_loops[loop]};
  best[0] = best[1] = INFINITY;
  const double first = now();
  for (int turn = 0; turn < 12 || now() - first < 0.01; turn++) {
    const double start = now();
    both[turn % 2]->run(side, steps, u, v);
    if (turn >= 2)
      best[turn % 2] = fmin(best[turn % 2], now() - start);
  }
}

int main(void) {
  double *u = malloc(sizeof(double[2 * MOST_POINTS]));
  double *v = malloc(sizeof(double[2 * MOST_POINTS]));
  int cases = 0, over = 0;
  for (int loop = 0; loop < LOOP_COUNT; loop++)
    for (double points = 16; points <= MOST_POINTS; points *= 2)
      for (int steps = 1; steps * points <= 3e7 && steps < 1e5; steps *= 4) {
        const int side = ceil(pow(points, 1.0 / plain_loops[loop].axes) - 1e-9);
        for (int k = 0; k < 2 * MOST_POINTS; k++)
          u[k] = v[k] = 1 + k % 7 * 0.01;
        double best[2];
        time_both(loop, side, steps, u, v, best);
        cases++;
        if (best[1] > 1.05 * best[0] + 1e-6) {
          over++;
          printf(
              "%s, side %d, %d steps: plain %.2f us, stencilc %.2f us, %.2fx\n",
              plain_loops[loop].name, side, steps, 1e6 * best[0], 1e6 * best[1],
              best[1] / best[0]);
        }
      }
  printf("%d of %d cases are within 5%% and a microsecond of the plain loop\n",
         cases - over, cases);
  free(u);
  free(v);
}
