#ifndef LOOPS_H
#define LOOPS_H

enum { LOOP_COUNT = 9 };

// Flat arrays, and for a loop that asks for them, tables of rows that are
// allocated one by one.
struct grids {
  double *u, *v, *across, *down;
  void *u_rows, *v_rows;
};

struct loop {
  const char *name;
  int axes;
  void (*run)(int side, int steps, const struct grids *);
  int has_tables;
  int entries_in_step; // Of the chains between a step's barriers.
};

extern const struct loop plain_loops[LOOP_COUNT], our_loops[LOOP_COUNT];

// Stands for a halo exchange: it does nothing, but no compiler can tell.
extern void (*volatile exchange)(void *);

#endif
