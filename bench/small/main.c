// Times regions from 16 points and one step upwards against the plain loop, and
// lists those that take longer by more than 5%, and a microsecond for each
// entry. A program's first entry, which is timed in a process of its own, may
// take a millisecond more.
//
//   small [PATTERN]               only the cases whose names match; SHOW_ALL=1
//                                 in the environment lists those that hold too
//   small BUILD LOOP SIDE STEPS   prints the seconds of one first run
#include "loops.h"

#include <math.h>
#include <regex.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { MOST_POINTS = 1 << 18, PLAIN = 0, OURS = 1 };

#ifdef _OPENMP
static const char *const flavour = "openmp";
#else
static const char *const flavour = "serial";
#endif

struct test_case {
  int loop, side, steps;
  int is_first; // Whether it times the program's first entry.
};

static void do_nothing(void *grid) { (void)grid; }
void (*volatile exchange)(void *) = do_nothing;

static double now(void) {
  struct timespec at;
  clock_gettime(CLOCK_MONOTONIC, &at);
  return at.tv_sec + 1e-9 * at.tv_nsec;
}

static double *new_array(int count) {
  double *array = malloc(count * sizeof *array);
  for (int k = 0; k < count; k++)
    array[k] = 1 + k % 7 * 0.01;
  return array;
}

static void *new_table(int axes, int side) {
  if (axes == 1)
    return new_array(side);
  void **table = malloc(side * sizeof *table);
  for (int k = 0; k < side; k++)
    table[k] = new_table(axes - 1, side);
  return table;
}

static void free_table(void *table, int axes, int side) {
  for (int k = 0; table && axes > 1 && k < side; k++)
    free_table(((void **)table)[k], axes - 1, side);
  free(table);
}

static struct grids new_grids(struct test_case c) {
  const struct loop *loop = &plain_loops[c.loop];
  if (loop->has_tables)
    return (struct grids){.u_rows = new_table(loop->axes, c.side),
                          .v_rows = new_table(loop->axes, c.side)};
  const int count = 2 * MOST_POINTS;
  return (struct grids){new_array(count), new_array(count), new_array(count),
                        new_array(count)};
}

static void free_grids(struct test_case c, struct grids g) {
  free(g.u), free(g.v), free(g.across), free(g.down);
  free_table(g.u_rows, plain_loops[c.loop].axes, c.side);
  free_table(g.v_rows, plain_loops[c.loop].axes, c.side);
}

static double time_run(int build, struct test_case c, const struct grids *g) {
  const struct loop *loop = build == OURS ? our_loops : plain_loops;
  const double start = now();
  loop[c.loop].run(c.side, c.steps, g);
  return now() - start;
}

static int holds(struct test_case c, const double best[2]) {
  const int entries = 1 + plain_loops[c.loop].entries_in_step * c.steps;
  return best[OURS] <= 1.05 * best[PLAIN] + 1e-6 * entries + 1e-3 * c.is_first;
}

// The two builds take turns, and each keeps its best time. The first round is
// left out, since the runtime tries the loop as written in it. A case that
// does not hold gets more rounds, in case the machine was busy.
static void time_later_entries(struct test_case c, double best[2]) {
  const struct grids g = new_grids(c);
  for (int round = 0; round < 2 || (round < 8 && !holds(c, best)); round++) {
    const double first = now();
    for (int turn = 0; turn < 10 || now() - first < 0.005; turn++) {
      const double seconds = time_run(turn % 2, c, &g);
      if (round > 0)
        best[turn % 2] = fmin(best[turn % 2], seconds);
    }
  }
  free_grids(c, g);
}

static void time_first_entry(const char *self, struct test_case c,
                             double best[2]) {
  for (int turn = 0; turn < 4 || (turn < 16 && !holds(c, best)); turn++) {
    char command[1024];
    snprintf(command, sizeof command, "'%s' %d %d %d %d", self, turn % 2,
             c.loop, c.side, c.steps);
    FILE *child = popen(command, "r");
    double seconds = 0;
    if (!child || fscanf(child, "%lf", &seconds) != 1 || pclose(child) != 0)
      exit(2);
    best[turn % 2] = fmin(best[turn % 2], seconds);
  }
}

static int cases, over;

static void try_case(const char *self, const regex_t *wanted,
                     struct test_case c) {
  char name[128];
  snprintf(name, sizeof name, "%s %s, side %d, %d steps%s", flavour,
           plain_loops[c.loop].name, c.side, c.steps,
           c.is_first ? ", first entry" : "");
  if (regexec(wanted, name, 0, NULL, 0) != 0)
    return;
  double best[2] = {INFINITY, INFINITY};
  if (c.is_first)
    time_first_entry(self, c, best);
  else
    time_later_entries(c, best);
  cases++;
  over += !holds(c, best);
  if (!holds(c, best) || getenv("SHOW_ALL"))
    printf("%s: plain %.2f us, stencilc %.2f us, %.2fx\n", name,
           1e6 * best[PLAIN], 1e6 * best[OURS], best[OURS] / best[PLAIN]);
}

int main(int argc, char **argv) {
  if (argc == 5) {
    const struct test_case c = {atoi(argv[2]), atoi(argv[3]), atoi(argv[4]), 1};
    const struct grids g = new_grids(c);
    printf("%.9f\n", time_run(atoi(argv[1]), c, &g));
    return 0;
  }
  regex_t wanted;
  if (regcomp(&wanted, argc > 1 ? argv[1] : "", REG_EXTENDED) != 0) {
    fprintf(stderr, "%s is not a regular expression\n", argv[1]);
    return 2;
  }
  setvbuf(stdout, NULL, _IOLBF, 0);
  for (int loop = 0; loop < LOOP_COUNT; loop++)
    for (int bits = 4; 1 << bits <= MOST_POINTS; bits++)
      for (int fours = 0, steps = 1; ldexp(steps, bits) <= 3e7 && steps < 1e5;
           fours++, steps *= 4) {
        const int side = ceil(exp2(1.0 * bits / plain_loops[loop].axes) - 1e-9);
        try_case(argv[0], &wanted, (struct test_case){loop, side, steps, 0});
        if (bits % 4 == 2 && fours % 2 == 1)
          try_case(argv[0], &wanted, (struct test_case){loop, side, steps, 1});
      }
  printf("%d of %d %s cases hold\n", cases - over, cases, flavour);
  regfree(&wanted);
  return over > 0;
}
