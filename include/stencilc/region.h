/* How a generated file describes a region to the runtime. Zero is the default
 * of every field, so a descriptor need only name the fields that it uses. */
#ifndef STENCILC_REGION_H
#define STENCILC_REGION_H

#include "kernel.h"

#ifdef __cplusplus
extern "C" {
#endif

#define STENCILC_MAX_REDUCTIONS 64
#define STENCILC_MAX_FUSED 24 /* The stages of one variant. */

/* A set of axes is the bitwise or of these: axis a is bit a. */
enum stencilc_axis {
  STENCILC_AXIS_0 = 1,
  STENCILC_AXIS_1 = 2,
  STENCILC_AXIS_2 = 4
};

/* The kind of an array element or of a reduction. */
enum stencilc_type {
  STENCILC_DOUBLE,
  STENCILC_FLOAT,
  STENCILC_SIGNED,
  STENCILC_UNSIGNED
};

/* The sum of a constant and, unless `value` is 0, the run-time value of that
 * number: see `stencilc_accesses`. */
struct stencilc_bound {
  long long constant;
  int value;
};

/* Stages and their kernels ------------------------------------------------ */

/* One loop nest of the time step. */
struct stencilc_stage {
  /* The axes along which the stage's points are independent. */
  unsigned parallel_axes;
  /* In a stage with reductions, the axis that the source's outermost loop
   * ascends. The set is empty if that loop descends or follows a list. */
  unsigned outermost_axis;
  /* How the domain's bounds move from step to step. */
  long long lo_per_step[STENCILC_MAX_AXES], hi_per_step[STENCILC_MAX_AXES];
  /* Gives the coordinates of a sparse stage's point; null in a dense stage. */
  void (*locate)(const struct stencilc_block *, long long item, long long *x);
  /* If its domain is empty, the other stages run without it. */
  int optional;
  /* Some point of its box may leave out a store, to an element that then need
   * not exist. */
  int masked;
  /* Unless it is forced, a point's stores depend only on the elements that it
   * loads, and not on the step. The forced points have the coordinates
   * `forced_at` along `forced_axes`, and any along the other axes. */
  int forced;
  unsigned forced_axes;
  struct stencilc_bound forced_at[STENCILC_MAX_AXES];
};

/* What one call of a kernel computes. */
struct stencilc_work {
  long long step;
  struct stencilc_box box; /* Not empty. One point in a sparse stage. */
  long long item;          /* That point's place in the list. */
  stencilc_value *reduced; /* The running values of the reductions. */
  /* The calling thread's own memory: at least the variant's `scratch_bytes`,
   * aligned to 64. Its contents do not survive from call to call. */
  void *scratch;
};

typedef void stencilc_kernel(const struct stencilc_block *,
                             const struct stencilc_work *);

/* What a kernel does about its stages' reductions, besides their stores. */
enum stencilc_reduction_order {
  /* It leaves them out, for steps whose reductions nothing reads. */
  STENCILC_NO_REDUCTIONS,
  /* It updates them in any order, and accumulates a `float` sum in `double`.
   * Where the source's order decides what a NaN or a zero does, it lets a NaN
   * win, and running the stage again in the source's order does no harm. */
  STENCILC_ANY_ORDER,
  STENCILC_SOURCE_ORDER
};

/* The arrays that a kernel can work on. The program's own suit both. */
enum stencilc_layout {
  /* Only arrays with the source's strides, some of which are compiled in. */
  STENCILC_SOURCE_STRIDES,
  /* Any whose rows are contiguous, provided that buffers with equal strides in
   * the source have equal strides. */
  STENCILC_ANY_STRIDES
};

/* What a kernel costs for each point, for the predictor. */
struct stencilc_cost {
  int operations; /* Arithmetic, in units of one addition. */
  int accesses;   /* Elements loaded and stored. */
  int bytes;      /* The element sizes of the distinct arrays, summed. */
  int lane_bytes; /* The size of a lane of its vectors; 0 if it is scalar. */
  int rows;       /* The rows that it computes together. */
};

/* A stage of a fused loop. At the point x the loop computes the stage's point
 * x - lag. No dependence within a step goes to a lesser x along any axis. */
struct stencilc_fused_stage {
  /* Otherwise it is an edge or a list, and only lies between those that are. */
  int is_in_loop;
  long long lag[STENCILC_MAX_AXES];
};

/* One way to compute some stages. For each stage and each treatment of the
 * reductions, the runtime takes the first variant that it supports. */
struct stencilc_variant {
  stencilc_kernel *kernel;
  int first_stage, stage_count;
  /* One for each, if there are several. The box's rows must then be whole
   * vectors. */
  const struct stencilc_fused_stage *fused;
  enum stencilc_reduction_order reductions;
  /* It divides by invariants as the source does, and is an alternative to a
   * variant that multiplies by their inverses. */
  int keeps_divisions;
  enum stencilc_layout layout;
  struct stencilc_cost cost;
  long long scratch_bytes;
  /* Its order is any, where the stage needs the source's. It is only for tiles
   * that go back to a checkpoint if the order proves to matter. */
  int is_tentative;
  /* Or null. It stores the same, but also computes lanes beyond both ends of
   * each row. So it loads up to two vectors further, and may raise more flags.
   * It loads nothing that it stores, so `kernel` can run the box again. */
  stencilc_kernel *overrunning;
};

/* Buffers and their accesses ---------------------------------------------- */

enum stencilc_indexing {
  STENCILC_BY_POINT,          /* By the accesses of the access table. */
  STENCILC_BY_VALUE,          /* It is a lookup table of `table_bytes` bytes. */
  STENCILC_BY_VALUE_UNBOUNDED /* The same, but it may be longer than that. */
};

/* An array, in the role that it has at the top of a step. */
struct stencilc_buffer {
  enum stencilc_type type;
  int element_size; /* 1 in a lookup table, which is indexed by bytes. */
  unsigned axes;    /* Those that it has a stride for. */
  int written;      /* It, or a buffer that it is swapped with, is stored to. */
  /* In the next step, buffer b has the storage that buffer b + rotation has in
   * this one. */
  int rotation;
  /* The first `table_axes` axes index tables of pointers, as in `double **`. */
  int table_axes;
  /* Whether it has a time index, and that index's least and greatest offset. */
  int by_step;
  int step_table; /* The time index is that of a table of pointers. */
  long long step_lo, step_hi;
  /* Bit n is set if the n-th sparse stage indexes it by the place in its list.
   */
  unsigned long long list_stages;
  enum stencilc_indexing indexing;
  struct stencilc_bound table_bytes;
};

/* How an index treats y = x + offset where that lies outside [lo, hi). */
enum stencilc_boundary {
  STENCILC_PLAIN,     /* y itself; there are no bounds. */
  STENCILC_CLAMPED,   /* lo - 1 becomes lo, and hi becomes hi - 1. */
  STENCILC_PERIODIC,  /* lo - 1 becomes hi - 1, and hi becomes lo. */
  STENCILC_MIRRORED,  /* lo - 1 becomes lo + 1, and hi becomes hi - 2. */
  STENCILC_SYMMETRIC, /* lo - 1 becomes lo, and lo - 2 becomes lo + 1. */
  STENCILC_FIXED      /* lo, wherever y lies. */
};

/* The element that the point x accesses, along one axis. */
struct stencilc_index {
  enum stencilc_boundary rule;
  long long offset;
  struct stencilc_bound lo, hi;
};

enum stencilc_access_kind { STENCILC_LOAD, STENCILC_STORE };

struct stencilc_access {
  int stage, buffer;
  enum stencilc_access_kind kind;
  /* Unless this is 0, the access has no effect if the run-time value of this
   * number is 0. It is set only in a region that may run on several ranks. */
  int condition;
  long long step_offset;
  struct stencilc_index at[STENCILC_MAX_AXES];
  /* In a region that may speculate: every point of the stage's box stores. */
  int covers_domain;
  /* Set if its buffer has tables of rows, and the source makes it at every
   * point of the stage's domain. Those entries of the tables then exist. */
  int unconditional;
};

/* Every load and store of the stages. */
struct stencilc_accesses {
  int count;
  const struct stencilc_access *table;
  /* The bounds and conditions that are only known at run time are numbered from
   * 1. `evaluate` puts value n in values[n - 1].i, and is null without any. */
  int value_count;
  void (*evaluate)(const struct stencilc_block *, stencilc_value *values);
};

/* Reductions -------------------------------------------------------------- */

enum stencilc_operator { STENCILC_SUM, STENCILC_MAXIMUM, STENCILC_MINIMUM };

struct stencilc_reduction {
  enum stencilc_operator operation;
  enum stencilc_type type;
  /* The source's order decides ties between zeros, and what a NaN does. */
  int order_decides;
  /* For a sum whose rounding error is checked against the convergence test: the
   * most terms that a point adds, and the reduction that sums their magnitudes.
   */
  int checked_terms, magnitude;
  int bytes; /* The size of its type. */
};

/* What happens when a sum is too close to its limit to trust any order. */
struct stencilc_recheck {
  /* After these stages the convergence test is known, and they may run again in
   * the source's order. The range is empty if no sum is checked. */
  int first_stage, end_stage;
  /* Set if no kernel has the source's order. The loop as written must then run
   * each step whose sum is too close to its limit (the first flag), and the
   * last step before host code tests a sum (the second). */
  int doubt_as_written, last_as_written;
};

/* A test of the reductions after which control may return to the user's loop.
 */
struct stencilc_convergence {
  /* Whether it does after a step with these reductions; null without a test. */
  int (*stops)(const struct stencilc_block *, long long step,
               const stencilc_value *reduced);
  int line;
  /* Set if a loop that goes on for the reductions over part of the grid also
   * goes on for those over all of it. That one reduction decides. */
  int has_lookahead, lookahead_reduction;
  struct stencilc_recheck recheck;
  /* Steps after the last may run, if the arrays are restored afterwards. */
  int may_speculate;
};

/* Guards and control ------------------------------------------------------ */

/* A scalar whose address is taken. No array may overlap it. */
struct stencilc_scalar {
  const void *address;
  long long bytes;
  int written;
  /* Not 0 if only host code between the sweeps reads it. The steps may then
   * write to it, and the runtime sets this bit in the block's `written_reads`.
   */
  unsigned long long host_read;
};

struct stencilc_guards {
  /* The reason of the first guard that fails in a step, or null. It uses only
   * the block's parameters, and is null if there are no guards. */
  const char *(*check)(const struct stencilc_block *, long long step);
  int scalar_count;
  struct stencilc_scalar (*scalar)(const struct stencilc_block *, int number);
};

/* A host synchronisation point: a statement for which control must return to
 * the user's loop. */
struct stencilc_sync_point {
  int before_stages; /* The stages of its step then run as written. */
  int line;
};

/* What a step's reductions are needed for, as a set of bits. */
enum stencilc_demand {
  STENCILC_KEPT = 1,     /* A carried scalar or host code reads them. */
  STENCILC_TESTED = 2,   /* The convergence test reads them. */
  STENCILC_MAY_STOP = 4, /* That test could hold. */
  STENCILC_IN_ORDER = 8  /* A sum must be taken in the source's order. */
};

/* The time loop's scalar code. A function with nothing to do is null. */
struct stencilc_control {
  /* The steps that remain, from the block's parameters alone; null if unknown.
   */
  long long (*steps)(const struct stencilc_block *);
  /* The carried scalars at the top of step 0, and of the step after `step`.
   * Those that depend on reductions keep their values in `carry`, which runs
   * ahead of the stages, and are then set by `settle`. */
  int carried_count;
  void (*start)(const struct stencilc_block *, stencilc_value *carried);
  void (*carry)(const struct stencilc_block *, long long step,
                const stencilc_value *reduced, stencilc_value *carried);
  void (*settle)(const struct stencilc_block *, long long step,
                 const stencilc_value *reduced, stencilc_value *carried);
  /* Only STENCILC_IN_ORDER may depend on the scalars that `settle` sets. */
  unsigned (*demand)(const struct stencilc_block *, long long step);
  /* The values that a step's reductions start from. */
  void (*reset)(const struct stencilc_block *, long long step,
                stencilc_value *reduced);
  /* The first synchronisation point that a step reaches whatever its
   * reductions, or -1. Those before the stages come first in the table. */
  const struct stencilc_sync_point *sync_points;
  int (*sync_point)(const struct stencilc_block *, long long step);
  /* The call site's exit values, if `step` is the last one that ran. */
  void (*exit_values)(const struct stencilc_block *, long long step,
                      const stencilc_value *reduced, stencilc_value *values);
  /* The control of a step must wait for the reductions of the one before: it
   * uses them, or reads memory that only a later step would. */
  int waits_for_reductions;
  /* The user's loop runs each step that the entry ran once more, without its
   * sweeps. */
  int host_reexecutes;
};

/* Memory that host code reads or writes in the steps that it re-executes. */
struct stencilc_host_range {
  int written;
  /* How many such ranges a step has, and the address and the size of each. */
  void (*items)(const struct stencilc_block *, long long step,
                stencilc_value *count);
  void (*place)(const struct stencilc_block *, long long step, long long item,
                stencilc_value *address_and_bytes);
};

/* A number that host code reads from a FILE, and that a carried scalar holds
 * from the top of its step. With 0 `bytes`, a FILE that host code writes to. */
struct stencilc_input {
  const char *format; /* For `fscanf`; null for the number's own bytes. */
  enum stencilc_type type;
  int bytes, carried;
};

/* What host code needs from each step: see `stencilc_replay`. */
struct stencilc_host_effects {
  int replays; /* Without it, all that follows is zero. */
  int exit_count;
  int range_count;
  const struct stencilc_host_range *ranges;
  const int *places; /* Of the stages, for `stencilc_reveal`. */
  int input_count;
  const struct stencilc_input *inputs;
  /* The FILE of each input in a step, or null if the step does not use it. */
  void (*streams)(const struct stencilc_block *, long long step,
                  stencilc_value *files);
};

/* Strategies -------------------------------------------------------------- */

/* The function
 *   h = per_step * t + sum(per_axis[a] * floor(x[a] / divisor[a])) + shifts[s]
 * of the point x of stage s in step t. It does not decrease along any
 * dependence, so tiles may be cut at any value of h. */
struct stencilc_hyperplane {
  int per_step;
  int per_axis[STENCILC_MAX_AXES];
  int divisor[STENCILC_MAX_AXES]; /* 0 stands for 1. */
  const int *shifts;              /* Null if they are all 0. */
};

/* Each tiling looks up the hyperplanes that it needs, by their normals. */
struct stencilc_tiling {
  int hyperplane_count;
  const struct stencilc_hyperplane *hyperplanes;
  /* Not 0 on a periodic axis. The hyperplanes hold on the unrolled axis, if its
   * period is at least this long and every domain lies within one period. */
  int least_period[STENCILC_MAX_AXES];
  /* The loop's control rules out tiles in time, whatever the hyperplanes. */
  int excluded;
  /* Whether `rect` may instead find its tiles at run time, from the table of
   * accesses. No domain then moves. */
  int chains;
};

struct stencilc_fast_forward {
  stencilc_fast_forwarder *skip; /* Null if steps cannot be skipped. */
  int by_fft, by_chebyshev;
};

/* What the user's options and pragma clauses ask for. */
struct stencilc_request {
  const char *strategy; /* Its name; null if the predictor chooses. */
  long long tile[1 + STENCILC_MAX_AXES]; /* Time, then each axis; 0 if free. */
  int steady;
};

struct stencilc_threads {
  stencilc_team *team;
  int (*max_threads)(void);
  const struct stencilc_openmp *openmp; /* Or null: see threads.h. */
};

/* Computes steps first to end - 1 without their reductions. The three tables
 * are the block's. They are passed again to tell that no store changes them. */
typedef void stencilc_time_loop(const struct stencilc_block *,
                                const stencilc_value *parameters,
                                const struct stencilc_array *arrays,
                                const struct stencilc_box *domains,
                                long long first, long long end);

struct stencilc_small_grids {
  /* Scalar code for domains that are not empty and do not move; or null. */
  stencilc_time_loop *time_loop;
  /* The parameters that the domains and the number of steps depend on. */
  int size_count;
  const int *size_parameters;
  int has_sizes_in_memory; /* They depend on more than those. */
};

/* The region -------------------------------------------------------------- */

struct stencilc_region {
  unsigned long long id; /* The same for as long as the kernels are. */
  const char *file;
  int line;
  int axes;

  int stage_count;
  const struct stencilc_stage *stages;
  /* Each stage's domain, with a sparse stage's count in hi[0], and one period
   * of each periodic axis. It uses only the block's parameters. */
  void (*bounds)(const struct stencilc_block *, struct stencilc_box *domains,
                 struct stencilc_box *periods);

  int variant_count;
  const struct stencilc_variant *variants;
  int vector_bytes;
  int sets_errno; /* Whether a kernel calls a function that may. */

  int buffer_count;
  const struct stencilc_buffer *buffers;
  int period; /* The steps after which every buffer has its own storage back. */
  /* Sets the origin and the strides of each buffer in step 0. They start as 0.
   */
  void (*layout)(const struct stencilc_block *, struct stencilc_array *arrays);
  struct stencilc_accesses accesses;

  int reduction_count;
  const struct stencilc_reduction *reductions;

  struct stencilc_guards guards;
  struct stencilc_control control;
  struct stencilc_convergence convergence;
  struct stencilc_host_effects host;
  struct stencilc_small_grids small_grids;
  struct stencilc_tiling tiling;
  struct stencilc_fast_forward fast_forward;
  struct stencilc_request request;
  struct stencilc_threads threads;
  const struct stencilc_packing *packing; /* Or null: see packed.h. */
  const struct stencilc_mpi *mpi;         /* Or null: see distributed.h. */
  const struct stencilc_fpga *fpga;       /* Or null: see fpga.h. */
};

/* Makes the runtime's object that runs a region's steps somewhere other than on
 * this process's cores. A program links only those that its descriptors name.
 */
typedef struct stencilc_executor *
stencilc_executor_factory(const struct stencilc_region *);

/* The body of every `stencilc_entry`. */
long long stencilc_advance_v3(const struct stencilc_region *, void *invocation,
                              const void *parameters, void *exit_values);

#ifdef __cplusplus
}
#endif

#endif
