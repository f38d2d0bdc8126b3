#ifndef LOOPS_H
#define LOOPS_H

enum { LOOP_COUNT = 4 };

struct loop {
  const char *name;
  int axes;
  void (*run)(int side, int steps, double *u, double *v);
};

extern const struct loop plain_loops[LOOP_COUNT], our_loops[LOOP_COUNT];

#endif
