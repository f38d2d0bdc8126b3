// What the serial heat program and the one with slabs share: the block's first
// temperatures, and a checksum that does not depend on who holds which plane.
#ifndef HEAT_H
#define HEAT_H

#include "../example.h"

#include <stdint.h>
#include <string.h>

static inline void read_sizes(int argc, char **argv, int *planes, int *n,
                              int *steps) {
  *planes = argc > 1 ? atoi(argv[1]) : 256;
  *n = argc > 2 ? atoi(argv[2]) : 256;
  *steps = argc > 3 ? atoi(argv[3]) : 100;
  if (argc > 4 || *planes < 1 || *n < 3 || *steps < 0) {
    fprintf(stderr, "usage: %s [PLANES [SIZE [STEPS]]]\n", argv[0]);
    exit(2);
  }
}

// Planes count from 1. Plane 0 is a hot wall.
static inline void fill_plane(double *cells, int n, long long plane) {
  for (int j = 0; j < n; j++)
    for (int k = 0; k < n; k++)
      cells[(size_t)j * n + k] =
          plane == 0 ? 100 : 20 + (plane * 7 + j * 3 + k * 5) % 11;
}

static inline uint64_t check_plane(const double *cells, int n,
                                   long long plane) {
  uint64_t hash = plane, bits;
  for (size_t k = 0; k < (size_t)n * n; k++) {
    memcpy(&bits, &cells[k], sizeof bits);
    hash = (hash ^ bits ^ hash >> 32) * 1099511628211u;
  }
  return hash;
}

#endif
