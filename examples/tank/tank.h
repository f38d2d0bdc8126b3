/* Waves in a square tank with a shoal: the linear shallow-water equations on a
 * staggered grid, with closed walls. */
#ifndef TANK_H
#define TANK_H

struct tank {
  int n;         /* Cells along each side. */
  double ratio;  /* The time step over the cell's width. */
  double *depth; /* Of the water at rest. */
  double *eta;   /* The height of the surface above rest. */
  double *u, *v; /* The flows through each cell's west and north faces. */
};

/* tank.c */
void tank_fill(struct tank *tank, int n);
void tank_report(const struct tank *tank, int step);
void tank_free(struct tank *tank);

/* update.c */
void update_flows(struct tank *tank);
void update_surface(struct tank *tank);

#endif
