/* How a generated file describes a region to the runtime. */
#ifndef STENCILC_REGION_H
#define STENCILC_REGION_H

#include "kernel.h"

#ifdef __cplusplus
extern "C" {
#endif

#define STENCILC_MAX_STAGES 64
#define STENCILC_MAX_REDUCTIONS 16

/* One stage of one step, on part of its domain. */
struct stencilc_work {
  long long step;
  struct stencilc_box box; /* Not empty. One point in a sparse stage. */
  long long item;          /* That point's place in the list. */
  stencilc_value *reduced; /* The running values, for a kernel that folds. */
};

typedef void stencilc_kernel(const struct stencilc_block *,
                             const struct stencilc_work *);

struct stencilc_stage {
  /* The stores alone; null if there are none. */
  stencilc_kernel *compute;
  /* The stores and the reductions, in any order; null if the source's order
   * matters. Where that order decides what a NaN or a zero does, `fold` lets a
   * NaN win, and running the stage again does no harm. A `float` sum runs in
   * `double`. */
  stencilc_kernel *fold;
  /* The same in the source's order; null if `fold` always serves. */
  stencilc_kernel *fold_in_order;
  /* The coordinates of a sparse stage's point; null in a dense stage. */
  void (*locate)(const struct stencilc_block *, long long item, long long *x);
  /* Bit a is set if points that differ along axis a are independent. */
  int parallel_axes;
  /* How the domain's bounds move from step to step. */
  long long lo_per_step[STENCILC_MAX_AXES], hi_per_step[STENCILC_MAX_AXES];
  /* For each point: arithmetic, in additions' worth; elements loaded and
   * stored; bytes of distinct arrays. */
  int operations, accesses, bytes;
  /* The bytes in a lane of its vectors, or 0; the rows that it does at once. */
  int lane_bytes, rows;
};

struct stencilc_buffer {
  int element_size;
  int written; /* It, or a buffer that it trades places with, is stored to. */
  int successor;
  int table_axes;
  long long row_offset;
  /* Whether it has a time index, and that index's least and greatest offset. */
  int by_step;
  long long step_lo, step_hi;
  /* Bit s is set if stage s indexes it by the place in its list. */
  unsigned long long list_stages;
};

enum stencilc_fold { STENCILC_SUM, STENCILC_MAXIMUM, STENCILC_MINIMUM };
enum stencilc_scalar {
  STENCILC_SIGNED,
  STENCILC_UNSIGNED,
  STENCILC_FLOAT,
  STENCILC_DOUBLE
};

struct stencilc_reduction {
  enum stencilc_fold fold;
  enum stencilc_scalar type;
  int order_decides; /* Ties between zeros, and NaNs. */
  /* For a sum whose rounding is checked against the loop's test: the most terms
   * that a point adds, and the reduction that sums their magnitudes. Else 0. */
  int checked_terms, magnitude;
};

/* How the sums that stop the loop get the source's order. */
struct stencilc_retake {
  /* After these stages the loop's test is known, and they may run again, by
   * `fold_in_order`. Both are 0 if no sum is checked. */
  int first_stage, end_stage;
  /* Only the loop as written has that order. It runs each step that is in
   * doubt; and the last before the user's code tests a sum. */
  int doubt_as_written, last_as_written;
};

/* Bytes behind a parameter, which the arrays must leave alone. */
struct stencilc_held {
  const void *address;
  long long bytes;
  int written;
  /* Not 0 if only a statement between the sweeps reads them. The steps may then
   * write to them, if this bit is set in the block's `written_reads`. */
  unsigned long long host_read;
};

struct stencilc_pause {
  int before_stages;
  int line;
};

/* h = per_step * step + sum(per_axis[a] * floor(x[a] / cell[a])) + shift[stage]
 * never falls along a dependence, so a cut at any value of h is legal. A face
 * that does not exist has no shifts. */
struct stencilc_face {
  int per_step;
  int per_axis[STENCILC_MAX_AXES], cell[STENCILC_MAX_AXES];
  const int *shift;
};

struct stencilc_region {
  unsigned long long id; /* The same for as long as the kernels are. */
  const char *file;
  int line;

  int axes, stage_count, buffer_count, period;
  int reduction_count, carried_count, held_count;
  const struct stencilc_stage *stages;
  const struct stencilc_buffer *buffers;
  const struct stencilc_reduction *reductions;
  const struct stencilc_pause *pauses;

  /* Bit s is set if strategy s applies. */
  unsigned strategies;
  enum stencilc_strategy forced; /* Or STENCILC_ORIGINAL. */
  int steady;
  /* Whether the user's loop runs once more for each step that the entry ran. */
  int replays;
  int sets_errno; /* Whether a kernel calls a function that may. */
  long long tile[1 + STENCILC_MAX_AXES]; /* Time, then each axis; 0 if free. */

  /* Faces t + x and t - x for each axis, and t +- x0 +- x1 in cells. */
  struct stencilc_face rising[STENCILC_MAX_AXES], falling[STENCILC_MAX_AXES];
  struct stencilc_face oblique[4];
  /* The farthest that a stage reaches along each axis. */
  int radius[STENCILC_MAX_AXES];
  /* Not 0 on an axis that wraps round: its faces hold on the unrolled ring, if
   * the ring has this many points and every domain lies within it. */
  int least_ring[STENCILC_MAX_AXES];
  int vector_bytes;

  /* The first three use only the block's parameters. */
  long long (*steps)(const struct stencilc_block *); /* Null if unknown. */
  /* The reason of the first guard that fails in a step, or null. */
  const char *(*check)(const struct stencilc_block *, long long step);
  /* Each stage's domain, with a sparse stage's count in hi[0], and the range of
   * each ring. */
  void (*bounds)(const struct stencilc_block *, struct stencilc_box *domains,
                 struct stencilc_box *rings);
  /* Each buffer's array in step 0, and the coordinates that it is touched at,
   * given the hull of each stage's points. */
  void (*layout)(const struct stencilc_block *,
                 const struct stencilc_box *hulls,
                 struct stencilc_array *arrays, struct stencilc_box *reach);
  struct stencilc_held (*held)(const struct stencilc_block *, int number);

  /* The carried scalars at the top of step 0, and of the step after `step`. */
  void (*start)(const struct stencilc_block *, stencilc_value *carried);
  void (*carry)(const struct stencilc_block *, long long step,
                const stencilc_value *reduced, stencilc_value *carried);
  /* The values that a step's reductions start from. */
  void (*reset)(const struct stencilc_block *, long long step,
                stencilc_value *reduced);
  /* The pause that a step has whatever its reductions, or -1. Pauses before the
   * stages come first. Null if there is none. */
  int (*pause)(const struct stencilc_block *, long long step);
  /* Whether the loop pauses after a step with these reductions; or null. */
  int (*stops)(const struct stencilc_block *, long long step,
               const stencilc_value *reduced);
  int stops_line;
  /* Whether the control of a step must wait for the reductions of the one
   * before: it uses them, or reads memory that only a later step would. */
  int control_waits;
  /* If the loop goes on for the reductions over part of the grid, it goes on
   * for those over all of it; this is the one that decides. Otherwise -1. */
  int witness;
  struct stencilc_retake retake;
  void (*exit)(const struct stencilc_block *, long long step,
               const stencilc_value *reduced, stencilc_value *exit_values);

  stencilc_skipper *skip; /* Null if steps cannot be skipped. */
  stencilc_team *team;
  int (*max_threads)(void);
  const struct stencilc_openmp *openmp; /* Or null: see threads.h. */

  const enum stencilc_scalar *element_types; /* For each buffer. */

  /* The simulated cluster that runs the steps, or null: see fpga.h. */
  const struct stencilc_fpga *fpga;

  /* The stages with the source's divisions by invariants, where `stages`
   * multiply by the inverses; null if there are none. */
  const struct stencilc_stage *dividing_stages;

  /* What the MPI library needs to run it, or null: see spread.h. */
  const struct stencilc_spreading *spreading;
};

/* The body of every `stencilc_entry`. */
long long stencilc_advance_v2(const struct stencilc_region *, void *visit,
                              const void *parameters, void *exit_values);

#ifdef __cplusplus
}
#endif

#endif
