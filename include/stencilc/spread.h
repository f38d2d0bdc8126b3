/* What a generated file tells the MPI library about a region, beyond region.h.
 * Only files that are compiled with --mpi, or that exchange halos, include it.
 */
#ifndef STENCILC_SPREAD_H
#define STENCILC_SPREAD_H

#include "region.h"

#ifdef __cplusplus
extern "C" {
#endif

#define STENCILC_MAX_EXCHANGES 32

enum stencilc_index_form {
  STENCILC_PLAIN,   /* x + offset */
  STENCILC_CLAMPED, /* The same, moved to the nearest of [lo, hi). */
  STENCILC_WRAPPED, /* The same, plus or minus hi - lo, into [lo, hi). */
  STENCILC_FIXED    /* lo */
};

/* Where the point x touches a buffer, along one axis. */
struct stencilc_index {
  long long form, offset, lo, hi;
};

struct stencilc_access {
  int stage, buffer;
  int stores;
  int happens; /* 0 if a test that never changes rules it out. */
  long long step_offset;
  struct stencilc_index at[STENCILC_MAX_AXES];
};

enum stencilc_indexing {
  STENCILC_BY_POINT,
  STENCILC_BY_VALUE, /* A table of bytes, no longer than its reach. */
  STENCILC_BY_VALUE_UNBOUNDED
};

/* When the user's code may touch an array between two calls of the entry. */
enum stencilc_looks {
  STENCILC_LOOKS_NEVER,
  STENCILC_LOOKS_AT_PAUSES,
  STENCILC_LOOKS_ALWAYS
};

/* The arguments of a call of stencilc_slab_exchange; the field is null in a
 * step that does not make it. */
struct stencilc_exchange {
  void *slab, *field;
  long long row_bytes;
};

struct stencilc_spreading {
  /* One of the two functions below. */
  void *(*open)(const struct stencilc_region *);
  int parameter_count, access_count, exchange_count;
  enum stencilc_looks looks;
  const int *indexing; /* For each buffer. */
  /* For each stage, the axis that the source's outermost loop ascends, or -1.
   */
  const int *leading_axis;
  void (*accesses)(const struct stencilc_block *, struct stencilc_access *);

  /* For each exchange, the number of stages that come before it. */
  const int *exchange_places;
  void (*exchanges)(const struct stencilc_block *, long long step,
                    struct stencilc_exchange *);
  /* The slab of all the exchanges, from the parameters alone; or null. */
  void *(*slab)(const struct stencilc_block *);
};

/* Each returns a `stencilc::runtime::Ranks`: for a region that rank 0 spreads,
 * and for one that every rank runs on its own slab. */
void *stencilc_open_spread(const struct stencilc_region *);
void *stencilc_open_slabs(const struct stencilc_region *);

/* Lets the other ranks find a region by its id. Call it from a constructor of
 * this priority; they start serving in one of the next. */
#define STENCILC_REGISTER_PRIORITY 101
void stencilc_register(const struct stencilc_region *);

#ifdef __cplusplus
}
#endif

#endif
