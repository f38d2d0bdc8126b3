#include "tank.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static double *new_field(int n) {
  double *field = calloc((size_t)n * n, sizeof *field);
  if (!field) {
    perror("tank");
    exit(1);
  }
  return field;
}

/* The water starts with a swell along the tank and a hump near one corner. */
void tank_fill(struct tank *tank, int n) {
  *tank = (struct tank){
      n, 0.2, new_field(n), new_field(n), new_field(n), new_field(n)};
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      double x = (double)j / n, y = (double)i / n;
      tank->depth[i * n + j] = 1 - 0.8 * exp(-40 * (x - 0.7) * (x - 0.7));
      tank->eta[i * n + j] =
          0.01 * cos(3 * x) + 0.1 * exp(-60 * hypot(x - 0.3, y - 0.3));
    }
}

void tank_report(const struct tank *tank, int step) {
  double crest = 0;
  for (int cell = 0; cell < tank->n * tank->n; cell++)
    if (tank->eta[cell] > crest)
      crest = tank->eta[cell];
  printf("step %4d: the highest crest is %.8f m\n", step, crest);
}

void tank_free(struct tank *tank) {
  free(tank->depth);
  free(tank->eta);
  free(tank->u);
  free(tank->v);
}
