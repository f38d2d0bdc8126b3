/* Halo exchange for MPI programs whose ranks each hold a slab of the grid: some
 * consecutive rows along its first axis, in the order of the ranks. A row is a
 * point in one dimension, and a plane in three.
 *
 * These are ordinary functions. In a loop under `#pragma stencil`, stencilc
 * replaces the exchange of every step by one for each row of diamonds.
 *
 * All are collective over the communicator. A wrong argument prints a message
 * and aborts the job. */
#ifndef STENCILC_MPI_H
#define STENCILC_MPI_H

#include <mpi.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct stencilc_slab stencilc_slab;

/* Divides `total` rows among the ranks by their speeds. Returns how many the
 * caller gets, and sets `first` to the number of rows that the ranks before it
 * get. Any other division will do too. */
long long stencilc_slab_divide(MPI_Comm ranks, long long total, int halo,
                               long long *first);

/* The caller holds `rows` rows, which may be 0, with `halo` more on each side.
 * If `periodic` is not 0, the first rank's slab follows the last one's.
 * Otherwise those two ranks' outer halos hold boundary values, and are left
 * alone. */
stencilc_slab *stencilc_slab_create(MPI_Comm ranks, long long rows, int halo,
                                    int periodic);

/* Fills the halos of a field from the ranks that hold those rows. `field` is
 * the start of halo + rows + halo consecutive rows of `row_bytes` bytes. */
void stencilc_slab_exchange(stencilc_slab *slab, void *field, size_t row_bytes);

/* A null pointer is ignored. */
void stencilc_slab_destroy(stencilc_slab *slab);

#ifdef __cplusplus
}
#endif

#endif
