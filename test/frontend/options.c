// Many options, each of which switches sweeps on. One region serves every
// setting, and the arrays of an option that is off are null.
// RUN: stencilc --dump-ir-after=model %s -o /dev/null -- %probe 2>&1 | FileCheck --check-prefix=MODEL %s
// MODEL: stage {{.*}} if {{.*}}l->width > 0
// The others are the chains that run if an option is on that is not modelled.
// MODEL-NOT: region line {{.*}} steps {{[^1]}}
// RUN: %same-as-plain --exact --strategy=partial-diamond --threads=1,3 --expect=tiled %s \
// RUN:   -- 90 0 0 -- 90 63 6 -- 90 63 0 -- 90 21 4 -- 90 42 -3 -- 90 3 45
// The code of these two options is not modelled, so they are assumed to be off.
// RUN: %same-as-plain --exact --expect=any %s -- 90 65 6 -- 20 129 6
#include "probe.h"

struct layer {
  int width, period;
  double *low, *high, *damping;
};

struct options {
  int absorbs, free_surface, heats, upwind, averages, source, transposes, traces;
};

static void absorb(const struct layer *l, int n, double *v) {
  for (int i = 0; i < l->width; i++)
    for (int j = 0; j < n; j++) {
      l->low[i * n + j] = 0.5 * l->low[i * n + j] + l->damping[i] * v[i * n + j];
      v[i * n + j] -= 0.1 * l->low[i * n + j];
    }
  for (int i = 0; i < n; i++)
    for (int j = 0; j < l->width; j++) {
      double *memory = &l->high[i * l->width + j];
      *memory = 0.5 * *memory + l->damping[j] * v[i * n + j];
      v[i * n + j] -= 0.1 * *memory;
    }
}

int main(int argc, char **argv) {
  int n = ARG(1), bits = ARG(2), width = ARG(3);
  struct options o = {bits & 1, bits & 2, bits & 4, bits & 8, bits & 16, bits & 32, bits & 64, bits & 128};
  double *u = grid(n * n, 1, 0, 1), *v = grid(n * n, 2, 0, 1);
  double *heat = o.heats ? grid(n * n, 3, 0, 1) : NULL, *mean = o.averages ? grid(n * n, 4, 0, 1) : NULL;
  double *turned = o.transposes ? grid(n * n, 5, 0, 1) : NULL, *wavelet = o.source ? grid(20, 6, 0, 1) : NULL;
  double centre = 0;
  struct layer *l = o.absorbs ? calloc(1, sizeof *l) : NULL;
  if (l)
    l->width = width;
  if (l && width > 0)
    l->low = grid(n * width, 7, 0, 1), l->high = grid(n * width, 8, 0, 1), l->damping = grid(width, 9, 0, 1);
#pragma stencil
  for (int t = 0; t < 20; t++) {
    if (o.upwind)
      for (int i = 1; i < n - 1; i++)
        for (int j = 1; j < n - 1; j++)
          v[i * n + j] = 0.5 * u[i * n + j] + 0.25 * (u[i * n + j - 1] + u[(i - 1) * n + j]);
    else
      for (int i = 1; i < n - 1; i++)
        for (int j = 1; j < n - 1; j++) {
          v[i * n + j] = 0.5 * u[i * n + j] + 0.25 * (u[i * n + j + 1] + u[(i + 1) * n + j]);
          if (o.traces)
            printf("= point %d\n", i * n + j);
        }
    if (o.absorbs)
      absorb(l, n, v);
    if (o.free_surface)
      for (int j = 0; j < n; j++)
        v[j] = -v[n + j];
    if (o.source)
      v[n / 2 * n + n / 2] += wavelet[t];
    if (heat)
      for (int i = 1; i < n - 1; i++)
        for (int j = 1; j < n - 1; j++)
          v[i * n + j] += 0.01 * heat[i * n + j];
    centre = 0;
    if (o.averages) {
      for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++)
          mean[i * n + j] = 0.9 * mean[i * n + j] + 0.1 * v[i * n + j];
      centre = mean[3 * n + 3];
    }
    if (o.transposes)
      for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++)
          turned[i * n + j] = v[j * n + i];
    double *old = u;
    u = v, v = old;
  }
  DUMP(u, n * n);
  DUMP(v, n * n);
  DUMP_REAL(centre);
  if (mean)
    DUMP(mean, n * n);
  if (turned)
    DUMP(turned, n * n);
  if (l && l->low) {
    DUMP(l->low, n * width);
    DUMP(l->high, n * width);
  }
}
