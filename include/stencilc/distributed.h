/* What a generated file tells the MPI library about a region, beyond region.h.
 * Only files that are compiled with --mpi, or that exchange halos, include it.
 */
#ifndef STENCILC_DISTRIBUTED_H
#define STENCILC_DISTRIBUTED_H

#include "region.h"

#ifdef __cplusplus
extern "C" {
#endif

#define STENCILC_MAX_EXCHANGES 32

/* When host code may access the arrays between two calls of the entry. */
enum stencilc_host_access {
  STENCILC_HOST_NEVER,
  STENCILC_HOST_AT_SYNC_POINTS,
  STENCILC_HOST_ALWAYS
};

/* The arguments of a call of stencilc_slab_exchange; the field is null in a
 * step that does not make the call. */
struct stencilc_exchange {
  void *slab, *field;
  long long row_bytes;
};

/* Tiling hyperplanes for the operations of a step: its stages and its
 * exchanges, in the order in which they run. Each has one shift for each
 * operation. */
struct stencilc_exchange_tiling {
  /* Bit s is set if the hyperplanes assume that stage s is a boundary update
   * which accesses no row that an exchange sends or receives. */
  unsigned long long boundary_stages;
  int hyperplane_count;
  const struct stencilc_hyperplane *hyperplanes;
};

struct stencilc_mpi {
  stencilc_executor_factory *open; /* One of the two below. */
  int parameter_count;
  enum stencilc_host_access host_access;

  /* The halo exchanges of a step, in a program that uses MPI itself. */
  int exchange_count;
  /* For each exchange, the number of stages that come before it. */
  const int *exchange_places;
  void (*exchanges)(const struct stencilc_block *, long long step,
                    struct stencilc_exchange *);
  /* The slab of all the exchanges, from the parameters alone; or null. */
  void *(*slab)(const struct stencilc_block *);

  /* The hyperplanes assume that the field of exchange e overlaps buffer b only
   * if exchange_buffers[e * buffer_count + b] is set. */
  const unsigned char *exchange_buffers;
  /* They also assume that stage s has no effect, if bit s is set. */
  unsigned long long idle_stages;
  /* Each tiling assumes less than the one before it, and may be steeper. */
  int tiling_count;
  const struct stencilc_exchange_tiling *tilings;
};

/* For a region that rank 0 decomposes over all the ranks, and for one that
 * every rank runs on its own slab. */
stencilc_executor_factory stencilc_open_decomposed, stencilc_open_slabs;

/* Lets the other ranks find a region by its id. Call it from a constructor of
 * this priority: a constructor of the next priority keeps those ranks waiting
 * for rank 0's commands, so they run no later one. */
#define STENCILC_REGISTER_PRIORITY 101
void stencilc_register(const struct stencilc_region *);

#ifdef __cplusplus
}
#endif

#endif
