/* A work array is storage that the runtime provides to a region, for values
 * that no later step needs. Generated code puts each at an address of its own
 * that no object of a program can have. The runtime moves the buffers whose
 * origins are near that address, and keeps the distances between them. */
#ifndef STENCILC_WORK_ARRAY_H
#define STENCILC_WORK_ARRAY_H

#define STENCILC_MAX_WORK_ARRAYS 32000
#define STENCILC_WORK_ARRAY_SPACING (1LL << 40)

/* Work arrays are numbered from 1. */
static inline long long stencilc_work_array_address(int number) {
  return -number * STENCILC_WORK_ARRAY_SPACING;
}

/* The work array that an address is near, or 0. */
static inline int stencilc_work_array_at(long long address) {
  const long long number =
      -(address / (STENCILC_WORK_ARRAY_SPACING / 2) - 1) / 2;
  return number > 0 && number <= STENCILC_MAX_WORK_ARRAYS ? (int)number : 0;
}

#endif
