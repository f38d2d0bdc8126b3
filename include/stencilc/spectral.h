/* Fast-forwards a linear stencil: computes its state many steps later without
 * the steps between. See docs/c-interface.md.
 *
 * This header follows the user's text in a generated file, so it includes no
 * system header and every file-scope name has a prefix. A structure that starts
 * with `size` only ever grows at its end: set `size` to its sizeof, and leave
 * the rest zero unless you need it. */
#ifndef STENCILC_SPECTRAL_H
#define STENCILC_SPECTRAL_H

#include "kernel.h"

#ifdef __cplusplus
extern "C" {
#endif

/* After any status but STENCILC_OK the arrays are unchanged. */
enum stencilc_status {
  STENCILC_OK,
  STENCILC_INVALID,       /* The arguments break a rule of this header. */
  STENCILC_NO_METHOD,     /* No method suits this stencil and boundary. */
  STENCILC_STEPPING_WINS, /* Computing the steps is predicted to be cheaper. */
  STENCILC_UNSTABLE,      /* The step makes some mode grow. */
  STENCILC_NOT_FINITE,    /* A weight or a cell is NaN or infinite. */
  STENCILC_INACCURATE,    /* The error bound cannot be assured. */
  STENCILC_NO_LIMIT,      /* The steps do not tend to a steady state. */
  STENCILC_OUT_OF_MEMORY,
  STENCILC_TOO_CLOSE /* Rounding decides which step is the last. */
};

/* One word for a status, as the log prints it. */
const char *stencilc_status_name(enum stencilc_status);

/* The boundary condition at one end of an axis of n points. Each says what a
 * read finds at distance d = 1, 2, ... before the first point u[0], and
 * likewise after the last. Only a Dirichlet boundary needs cells in memory. */
enum stencilc_wall {
  STENCILC_WALL_FIXED,   /* Dirichlet: the cell u[-d], which no step writes. */
  STENCILC_WALL_COPY,    /* Neumann, no flux half a cell out: u[d - 1]. */
  STENCILC_WALL_MIRROR,  /* Neumann, no flux at the first point: u[d]. */
  STENCILC_WALL_PERIODIC /* u[n - d]. Both ends of the axis must say so. */
};

/* One term of the stencil, weight * u[x + offset]. It reads the current time
 * level (age 0) or the one before it (age 1, with a zero offset). */
struct stencilc_tap {
  int offset[STENCILC_MAX_AXES];
  int age;
  long double weight;
};

/* An array whose element x lies at base + sum(x[a] * stride[a]) bytes. */
struct stencilc_field {
  void *base;
  long long stride[STENCILC_MAX_AXES];
  int element_size; /* sizeof(double) or sizeof(float). */
  /* As for `double **`: after each of this many first axes the address is
   * replaced by the pointer there, and `row_offset` is added to the last. */
  int table_axes;
  long long row_offset;
};

/* The step new[x] = sum of the taps + source, for every x in `interior`.
 * Callbacks get the state's `context`. They must be pure, since they are called
 * in any order and from several threads; no answer is kept between calls. */
struct stencilc_problem {
  unsigned long long size;
  int axes;
  struct stencilc_box interior;
  enum stencilc_wall walls[STENCILC_MAX_AXES][2]; /* The low end first. */
  int tap_count;
  const struct stencilc_tap *taps;
  long double source;
  /* If set, its value at each point is added to `source`. */
  double (*source_at)(void *context, const long long *point);
  /* If set, it stores every tap's weight at a point, in place of `weight`. */
  void (*weights_at)(void *context, const long long *point,
                     long double *weights);
  /* For time-dependent Dirichlet values. If set, it stores those that `step`
   * reads into `cells`, an array of doubles that reaches as far beyond the
   * interior as the largest offset. It must store the same cells in every step;
   * the other Dirichlet cells take their values from the state. */
  void (*drive)(void *context, long long step,
                const struct stencilc_field *cells);
  /* STENCILC_FFT or STENCILC_CHEBYSHEV to allow only that. */
  enum stencilc_strategy method;
  int threads;
  stencilc_team *team; /* Null for the calling thread alone. */
};

/* The arrays at the top of some step. Only interiors are ever written. */
struct stencilc_state {
  unsigned long long size;
  struct stencilc_field current;
  struct stencilc_field previous; /* Needed if a tap has age 1. */
  /* The number of that step, for `drive` and `walls`. */
  long long step;
  /* Step t reads its Dirichlet values from walls[t % wall_count], as when a
   * loop swaps arrays whose boundary cells differ. The count is at most 4; with
   * 0, they are read from `current`. */
  int wall_count;
  const struct stencilc_field *walls;
  void *context;
  /* If positive, the cost of computing one step, which a method must beat. */
  double step_seconds;
};

/* A plan serves any number of states, but one thread at a time. */
struct stencilc_plan;

/* Copies the problem. Stores a null plan unless it returns STENCILC_OK. */
enum stencilc_status stencilc_plan_create(const struct stencilc_problem *,
                                          struct stencilc_plan **plan);

/* Replaces the state by the one `steps` steps later, to within 1e-11 (double)
 * or 1e-5 (float) of its largest value. It does not change `step`. */
enum stencilc_status stencilc_plan_advance(struct stencilc_plan *,
                                           const struct stencilc_state *,
                                           long long steps);

/* Replaces the state by its limit as the number of steps, a multiple of
 * `wall_count`, tends to infinity. */
enum stencilc_status stencilc_plan_steady(struct stencilc_plan *,
                                          const struct stencilc_state *);

/* Stores how many of the next `most` steps change some cell by more than
 * `limit`. The largest change never grows, so they are the first ones. The
 * state is only read. */
enum stencilc_status stencilc_plan_count(struct stencilc_plan *,
                                         const struct stencilc_state *,
                                         double limit, long long most,
                                         long long *steps);

/* STENCILC_FFT or STENCILC_CHEBYSHEV: what gave the last accepted result. */
enum stencilc_strategy stencilc_plan_method(const struct stencilc_plan *);

/* Accepts null. */
void stencilc_plan_destroy(struct stencilc_plan *);

/* The rest of this header is for generated code only. */

/* How a region's loop maps to a problem. Steps here are the region's, each of
 * which is `sweeps` of the problem's. */
struct stencilc_loop {
  unsigned long long size;
  const struct stencilc_problem *problem;
  /* The arrays at the top of every step that is a multiple of `period`, from
   * step `warm_up` on, which is also such a multiple. */
  const struct stencilc_state *state;
  int sweeps, period, warm_up;
  /* How many steps must be computed after the state is replaced, so that all
   * other storage holds what the loop would have left. */
  int cool_down;
  /* The description holds if every axis has at least this many points. */
  long long least_extent;
  /* Whether the loop stores ghost cells at a Neumann or periodic end. */
  int ghosts[STENCILC_MAX_AXES][2];
  /* Whether every tap is read at every point, even if its weight is 0. */
  int reads_all;
  /* If the loop has a convergence test: the number of its reductions, and the
   * index of the one that holds the largest change. */
  int reduction_count, change;
  /* Whether the error need only be small relative to the largest value. */
  int relaxed;
  /* Whether host code may end the loop depending on the grid's values. */
  int host_may_stop;
  /* The most steps that remain in the loop, requested or not; 0 if unknown. */
  long long steps_left;
  /* A bound on the partial results of a point's update, as a multiple of the
   * largest cell. Null if the loop just sums the taps. */
  double (*gain_at)(void *context, const long long *point);
};

/* Passes the loop to `stencilc_skip_loop`, unless it has no linear form with
 * the block's parameters. Its own arithmetic neither traps nor leaves flags. */
struct stencilc_attempt;
typedef void stencilc_describer(const struct stencilc_block *,
                                struct stencilc_attempt *);
void stencilc_skip_loop(struct stencilc_attempt *,
                        const struct stencilc_loop *);

/* Answers a request to fast-forward, as a `stencilc_fast_forwarder` must. It
 * keeps the plan, and the outcome of earlier requests, in the request's cache.
 */
long long stencilc_skip_steps(struct stencilc_fast_forward_request *,
                              stencilc_describer *);

#ifdef __cplusplus
}
#endif

#endif
