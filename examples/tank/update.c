#include "tank.h"

#define GRAVITY 9.81

/* A slope of the surface drives the water downhill. */
void update_flows(struct tank *tank) {
  int n = tank->n;
  const double *eta = tank->eta;
  for (int i = 1; i < n - 1; i++)
    for (int j = 1; j < n - 1; j++) {
      int here = i * n + j;
      double pull = GRAVITY * tank->ratio * tank->depth[here];
      tank->u[here] -= pull * (eta[here] - eta[here - 1]);
      tank->v[here] -= pull * (eta[here] - eta[here - n]);
    }
}

/* The surface rises where more water arrives than leaves. */
void update_surface(struct tank *tank) {
  int n = tank->n;
  const double *u = tank->u, *v = tank->v;
  for (int i = 0; i < n - 1; i++)
    for (int j = 0; j < n - 1; j++) {
      int here = i * n + j;
      tank->eta[here] -=
          tank->ratio * (u[here + 1] - u[here] + v[here + n] - v[here]);
    }
}
