// The names that every case may use.
#pragma once

extern int n, steps;
extern double *u, *v, *w, total;
extern double (*a)[100], (*b)[100], (*c)[100];

#define POINTS for (int i = 1; i < n - 1; i++)
#define ROWS for (int j = 1; j < n - 1; j++)
#define COLUMNS for (int i = 1; i < 99; i++)
// It is not linear, which spares the search for a way to skip steps.
#define UPDATE (u[i - 1] * u[i + 1])
#define SWEEP POINTS v[i] = UPDATE

static inline void swap(void) {
  double *old = u;
  u = v, v = old;
}

static inline void swap_planes(void) {
  double(*old)[100] = a;
  a = b, b = old;
}
