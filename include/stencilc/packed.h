/* What the strategy `packed` needs of a region. Each tile runs on a copy of its
 * cells in the thread's own memory, with kernels made for that layout:
 *
 *   - Axis 0 of two or three indexes a table of pointers, so that a ring holds
 *     only the planes near the wavefront.
 *   - Rows are contiguous, whatever the user's arrays are. One column is
 *     aligned in all of them, and arrays with elements of one size have one
 *     pitch.
 *   - A vector's worth of memory may be read beyond both ends of a row.
 *   - A periodic axis is unrolled, so no index wraps.
 *
 * A step that is one plain sweep has interleaved rows instead: see below. */
#ifndef STENCILC_PACKED_H
#define STENCILC_PACKED_H

#include "region.h"

struct stencilc_packed_buffer {
  int is_packed; /* Otherwise the kernels use the program's own array. */
  /* The program may skip some of the elements that the table of accesses lists.
   * They then need not exist. */
  int is_masked;
  /* The same for its stores. Only elements that have changed are unpacked. */
  int is_partly_stored;
  /* Set if it takes turns with the next buffer of its rotation only in the
   * fused step. It has elements of its own only in the domain of `twin_stage`,
   * and the other's elsewhere. */
  int is_twin, twin_stage;
};

struct stencilc_packing {
  /* The stages, their kernels and their hyperplanes. It has the region's
   * parameters and buffers, and no control. */
  struct stencilc_region step;
  const struct stencilc_packed_buffer *buffers;
  /* The step leaves temporaries unwritten. So it must be taken an even number
   * of times, and then be followed by one of the region's own. */
  int is_fused;
  /* 0 unless rows are interleaved. It is then what the ring takes for a point.
   */
  int interleaved_bytes;
  /* For a short step in one dimension, or null. It takes STENCILC_COMPOSED
   * steps at once, and stores only the last. */
  stencilc_kernel *composed;
};

/* It is odd, so the last step stores to the array that the first does. */
#define STENCILC_COMPOSED 3

/* An interleaved row is cut into one part for each lane, and vector k holds the
 * k-th point of every part. A neighbour along the row is then simply the next
 * vector. All parts are equally long and may overlap, so every lane computes a
 * real point. Ghost vectors beyond both ends hold what the parts read there:
 * each other's points, and in the outermost lanes the row's boundary cells.
 *
 * The kernel's last coordinate counts elements from vector 0. The table of
 * arrays has one phase, and a second entry for each buffer: the rows whose
 * boundary cells those that it stores are to have. Its scratch is this: */
struct stencilc_interleaving {
  /* Each part starts this many points after the one before, or one more. */
  long long spacing;
  /* Masks for elements of 4 and of 8 bytes: whether the next part starts that
   * one more later, and whether this one did. */
  int longer4[2][16];
  long long longer8[2][16];
};

/* Sets the ghosts at a distance from both ends of a row of `end` elements. */
#define STENCILC_MEND_GHOSTS(size, vector, bits, longer, row, end, distance,   \
                             low, high)                                        \
  do {                                                                         \
    const struct stencilc_interleaving *const stencilc_parts =                 \
        (const struct stencilc_interleaving *)work->scratch;                   \
    vector *const stencilc_first = (vector *)(row);                            \
    vector *const stencilc_last = (vector *)((row) + (end)) - 1;               \
    const long long stencilc_back = stencilc_parts->spacing - (distance);      \
    const vector stencilc_before = STENCILC_BLEND(                             \
        vector, bits, *(const bits *)stencilc_parts->longer[0],                \
        stencilc_first[stencilc_back + 1], stencilc_first[stencilc_back]);     \
    const vector stencilc_behind = STENCILC_BLEND(                             \
        vector, bits, *(const bits *)stencilc_parts->longer[1],                \
        stencilc_last[-stencilc_back - 1], stencilc_last[-stencilc_back]);     \
    const vector stencilc_low = {low}, stencilc_high = {high};                 \
    stencilc_first[-(distance)] = STENCILC_MERGE(                              \
        size, stencilc_low, stencilc_before, STENCILC_FROM_LOW, 0);            \
    stencilc_last[distance] = STENCILC_MERGE(                                  \
        size, stencilc_behind, stencilc_high, STENCILC_FROM_HIGH, 0);          \
  } while (0)
#define STENCILC_FROM_LOW(by, lane)                                            \
  ((by) + (lane) == 0 ? 0 : lanes + (by) + (lane) - 1)
#define STENCILC_FROM_HIGH(by, lane) ((by) + (lane) + 1)

/* A whole register, which the compiler cannot compute or load again. */
#if defined(__SSE2__) && defined(STENCILC_VECTOR_BYTES) &&                     \
    STENCILC_VECTOR_BYTES <= STENCILC_TARGET_BYTES
#define STENCILC_PIN(value)                                                    \
  __extension__({                                                              \
    __typeof__(+(value)) stencilc_pinned = (value);                            \
    __asm__("" : "+v"(stencilc_pinned));                                       \
    stencilc_pinned;                                                           \
  })
#else
#define STENCILC_PIN(value) (value)
#endif

/* a + b, for elements of `size` bytes that fill a register. With a
 * factor of one, a fused multiply-add gives the same bits and flags. */
#if defined(__FMA__) && defined(STENCILC_VECTOR_BYTES) &&                      \
    STENCILC_VECTOR_BYTES == STENCILC_TARGET_BYTES
#if STENCILC_VECTOR_BYTES == 64
#define STENCILC_FMA4(a, b, c) __builtin_ia32_vfmaddps512_mask(a, b, c, -1, 4)
#define STENCILC_FMA8(a, b, c) __builtin_ia32_vfmaddpd512_mask(a, b, c, -1, 4)
#else
#define STENCILC_FMA4 __builtin_ia32_vfmaddps256
#define STENCILC_FMA8 __builtin_ia32_vfmaddpd256
#endif
#define STENCILC_ADD_BY_FMA(size, a, b, one) STENCILC_FMA##size(a, one, b)
#else
#define STENCILC_ADD_BY_FMA(size, a, b, one) ((a) + (b))
#endif

/* The vector that starts `by` lanes into `low`, where `high` follows `low`, and
 * `loaded` is the same vector from memory. If vectors are as long as a cache
 * line, every such load would cross one. */
#if defined(STENCILC_VECTOR_BYTES) && STENCILC_VECTOR_BYTES == 64
#define STENCILC_NEIGHBOURS(size, low, high, by, loaded)                       \
  STENCILC_JOIN(size, low, high, by)
#else
#define STENCILC_NEIGHBOURS(size, low, high, by, loaded) (loaded)
#endif

#endif
