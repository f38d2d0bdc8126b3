/* The interface between generated kernels and the runtime. It follows the
 * user's text in a generated file, so it includes no system header and every
 * file-scope name has a prefix. */
#ifndef STENCILC_KERNEL_H
#define STENCILC_KERNEL_H

#ifdef __cplusplus
extern "C" {
#endif

/* There is one version at a time. generated.h rejects a file that was made for
 * another, and the name of `stencilc_advance_v3` rejects an object. */
#define STENCILC_KERNEL_VERSION 3
#define STENCILC_MAX_AXES 3

/* The runtime was compiled with the platform's own layout of types. */
struct stencilc_padded {
  char first;
  long long second;
};
enum stencilc_enumerated { STENCILC_ENUMERATED };
typedef char stencilc_cannot_be_compiled_with_packed_structs
    [sizeof(struct stencilc_padded) == 16 ? 1 : -1];
typedef char stencilc_cannot_be_compiled_with_short_enums
    [sizeof(enum stencilc_enumerated) == sizeof(int) ? 1 : -1];

/* The methods that skip steps, for spectral.h. Other strategies go by name. */
enum stencilc_strategy {
  STENCILC_ORIGINAL = 0, /* No method, or any. */
  STENCILC_FFT = 7,
  STENCILC_CHEBYSHEV = 8
};

/* A scalar: any integer converted to `i`, a float or a double in `f`, a pointer
 * in `p`. A call site declares a union of its own with these members. */
typedef union __attribute__((__may_alias__)) stencilc_value {
  long long i;
  double f;
  void *p;
} stencilc_value;

/* An entry in a table of rows, whatever it points to. */
typedef char *__attribute__((__may_alias__)) stencilc_row;

/* What a call site calls at the top of a step. It returns the number of steps
 * whose stages it ran; after 0 nothing has changed, and the step must run as
 * written.
 *
 * `invocation` is an array of STENCILC_INVOCATION_WORDS `long long`, zero when
 * the loop is entered and passed to `stencilc_leave` when it is left. While its
 * first word is not zero, the call site takes one from it at the top of each
 * step, and calls the entry only if none is left. `parameters` and
 * `exit_values` are arrays of values. Null `parameters` say that none of the
 * loop's regions suits the program's run-time choices.
 *
 * Under STENCILC_VERIFY it may return -k: the step must run as written, it is
 * the last of k that are being repeated, and the exit values are those of the
 * same k steps when optimised. */
typedef long long stencilc_entry(void *invocation, const void *parameters,
                                 void *exit_values);
#define STENCILC_INVOCATION_WORDS 4
void stencilc_leave(void *invocation);
/* In that last step the call site passes each scalar that it has an exit value
 * for, and then says when the step's last sweep is over. */
void stencilc_compare_integer(void *invocation, const char *name,
                              long long as_written, long long optimized);
void stencilc_compare_float(void *invocation, const char *name,
                            float as_written, float optimized);
void stencilc_compare_double(void *invocation, const char *name,
                             double as_written, double optimized);
void stencilc_swept(void *invocation);
/* After an entry has run k steps, the arrays are ahead of the user's scalars.
 * The call site calls this once they agree again, after the last sweep of step
 * k - 1. Pending signals are handled then, and `errno`, floating-point flags
 * and traps take effect.
 * If a branch takes it past that call, the next call of the entry or of
 * `stencilc_leave` stands for it. */
void stencilc_resume(void *invocation);
/* A loop that re-executes the entry's steps calls this before it reads
 * the parameters. No handler can then change them until `stencilc_resume`. */
void stencilc_hold(void *invocation);

/* For kernels: takes and clears the `errno` that a point has set. The numbers
 * give the point's place in the order of the source's loops. */
void stencilc_note_errno(long long outer, long long middle, long long inner);

/* For guards: whether output to this `std::ostream` of libstdc++ can neither
 * throw nor run the user's code. */
int stencilc_stream_is_plain(const void *stream);
/* Whether this `FILE` goes to a descriptor, and not to the user's memory or
 * code. */
int stencilc_file_is_plain(const void *file);

/* Whether a table of `count` integers exists and holds `first`, `first + rise`
 * and so on. `size` is that of an entry, negated if it is signed. */
int stencilc_table_counts(const void *table, long long size, long long count,
                          long long first, long long rise);

/* The points with lo[a] <= x[a] < hi[a] on each of the region's axes. */
struct stencilc_box {
  long long lo[STENCILC_MAX_AXES], hi[STENCILC_MAX_AXES];
};

/* Where a buffer's elements lie. `origin` is the address of element (0, 0, 0),
 * which need not exist. Strides are in bytes, and 0 where absent. */
struct stencilc_array {
  char *origin;
  long long stride[STENCILC_MAX_AXES], step_stride, item_stride;
  long long row_offset; /* From the pointer in the last table to element 0. */
};

/* Everything that a kernel reads, apart from the arrays' contents. */
struct stencilc_block {
  const stencilc_value *parameters;
  /* Buffer b in step t is arrays[t % period * buffer_count + b]. */
  const struct stencilc_array *arrays;
  /* Each stage's domain in step 0. */
  const struct stencilc_box *domains;
  /* Scalar c at the top of step t is carried[t * carried_count + c]. */
  const stencilc_value *carried;
  /* The reads of host code that see what the steps write. Each is then a
   * synchronisation point: see `stencilc_scalar`. */
  unsigned long long written_reads;
};

/* Calls work(context) on a team of at most `threads` threads, the caller among
 * them, and waits. The team may be smaller, down to the caller alone. */
typedef void stencilc_team(int threads, void (*work)(void *), void *context);

/* A request to fast-forward, from the runtime to a `stencilc_fast_forwarder`.
 */
struct stencilc_fast_forward_request {
  const struct stencilc_block *block;
  /* Steps 0 to steps - 1 may be skipped. Only a convergence test can end
   * them early, and then `stops` is set. At least one more step follows. */
  long long steps;
  int steady;                    /* Stand for infinitely many steps. */
  enum stencilc_strategy forced; /* Use it at any cost; or STENCILC_ORIGINAL. */
  double step_seconds;           /* The predicted cost of computing one step. */
  int threads;
  stencilc_team *team;
  /* Computes steps first to first + count - 1 on `block`, which may name other
   * arrays of the same shape. If `reduced` is not null, it gets the last step's
   * reductions. */
  void (*compute)(const struct stencilc_fast_forward_request *,
                  const struct stencilc_block *, long long first,
                  long long count, stencilc_value *reduced);
  /* Whether a step with these reductions meets the convergence test. */
  int (*stops)(const struct stencilc_block *, long long step,
               const stencilc_value *reduced);
  /* The callee may set these. They are kept until the region is left. */
  void *cache;
  void (*release)(void *cache);
  /* The callee's answer for the log: what it used, or one word for why not. */
  const char *reason;
  enum stencilc_strategy used;
  /* Set by the callee if the last step that it had computed, with `reduced`,
   * stops the loop. That step is then the last of those that it returns. */
  int stopped;
};

/* Returns k, from 0 to `steps`, with every array as k steps leave it, where no
 * step before the last meets the convergence test. The runtime computes more,
 * and may then make a request for the rest. */
typedef long long
stencilc_fast_forwarder(struct stencilc_fast_forward_request *);

#ifdef __cplusplus
}
#endif

#endif
