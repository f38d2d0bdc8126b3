/* What the call sites of some loops need besides their entries: see kernel.h.
 * A call site declares these itself, since it can include no header. */
#ifndef STENCILC_CALL_SITE_H
#define STENCILC_CALL_SITE_H

#include "kernel.h"

#ifdef __cplusplus
extern "C" {
#endif

/* A block that stands for one that each step allocates. The loop may trade it
 * for one of the program's, so it comes from the same allocator. */
struct stencilc_spare {
  char *first, *last, *limit; /* As in a `std::vector`. */
  int is_vector;
};

/* Makes the spare hold so many bytes. Returns 0 if it cannot, and under
 * STENCILC_VERIFY. */
int stencilc_reserve(void *spare, unsigned long long bytes, int is_vector);
void stencilc_release(void *spare);
/* Whether a block from `malloc` has at least so many bytes. */
int stencilc_block_holds(void *block, unsigned long long bytes);

/* A loop that is divided into chains calls these when it is entered and left,
 * for STENCILC_SUMMARY. `handle` points to what the first returned. */
void *stencilc_begin_loop(const char *file, int line);
void stencilc_end_loop(void **handle);

/* Each thread of an OpenMP team that shares a loop has a seat: an array of so
 * many `long long`, zero when the loop is entered. Its words 0 to 2 are these.
 */
#define STENCILC_SEAT_WORDS 16
enum stencilc_seat_word {
  STENCILC_SEAT_SKIPS,  /* Steps to run as written before the next meeting. */
  STENCILC_SEAT_LEADS,  /* The call site sets it in the team's first thread. */
  STENCILC_SEAT_JOINED, /* Not 0 once `stencilc_join` has been called. */
};

/* Each thread calls this once, with the seat of one and the same thread as
 * `meeting`. A barrier must follow. */
void stencilc_join(void *seat, void *meeting);
/* All threads call this in place of an entry. If they agree on the entry and
 * its parameters, the leader calls it, the others serve as its threads, and all
 * get the result. Null `parameters` mean what they do to an entry. A barrier
 * must follow. */
long long stencilc_share(void *seat, stencilc_entry *, void *invocation,
                         const void *parameters, int parameter_count,
                         void *exit_values, int exit_value_count);

#ifdef __cplusplus
}
#endif

#endif
