// What the examples share: a clock, arguments, and saving a result.
#ifndef EXAMPLE_H
#define EXAMPLE_H

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static inline double seconds(void) {
  struct timespec now;
  timespec_get(&now, TIME_UTC);
  return now.tv_sec + 1e-9 * now.tv_nsec;
}

// Every example is run as `program RESULT [SIZE [STEPS]]`.
static inline int argument(int argc, char **argv, int index, int otherwise) {
  int value = index < argc ? atoi(argv[index]) : otherwise;
  if (argc < 2 || value < 16) {
    fprintf(stderr, "usage: %s RESULT [SIZE [STEPS]], both at least 16\n",
            argv[0]);
    exit(2);
  }
  return value;
}

static inline void *zeros(size_t count, size_t size) {
  void *memory = calloc(count, size);
  if (!memory) {
    perror("calloc");
    exit(1);
  }
  return memory;
}

// Writes a line with the shape and the loop's time, then the raw values.
static inline void save(const char *path, const void *values, size_t size,
                        int rows, int columns, double elapsed) {
  size_t count = (size_t)rows * columns;
  FILE *file = fopen(path, "wb");
  if (!file ||
      fprintf(file, "%d %d %zu %f\n", rows, columns, size, elapsed) < 0 ||
      fwrite(values, size, count, file) != count || fclose(file)) {
    perror(path);
    exit(1);
  }
}

#endif
