/* usage: PROGRAM SEED RECORD ROUNDING NUDGE CASE...
 *
 * Runs one generated program, and writes its arrays to the file RECORD.
 * ROUNDING is nearest, up or down, and NUDGE is added to every threshold.
 * A CASE is NUMBER,N0,N1,N2,STEPS,LIMIT. */
#define _GNU_SOURCE
#include "harness.h"

#include <errno.h>
#include <fenv.h>
#include <math.h>
#include <setjmp.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>

#ifdef SANITIZE
#include <sanitizer/asan_interface.h>
#else
#define ASAN_POISON_MEMORY_REGION(start, bytes)
#define ASAN_UNPOISON_MEMORY_REGION(start, bytes)
#endif

enum { MOST_ARRAYS = 128, MOST_PIECES = 1 << 16, GAP_BYTES = 1 << 16 };
enum { CPU_SECONDS = 20 };
enum { EXCEPTIONS = FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW };

static const int bytes_of[] = {8, 4, 8, 4, 4, 2, 1};

/* Precedes an array's cells in the record. Only a grid has extents. */
struct header {
  int64_t case_number, snapshot, kind, count, extents[3], members;
};

static struct array {
  struct header header;
  int is_table;
  char *cells;
  long relocated_bytes;
  int first_piece, end_piece;
} arrays[MOST_ARRAYS];
static int array_count;

/* Where the cells are now: each array has one piece, or one for each row. */
static struct piece {
  char *start;
  long bytes;
} pieces[MOST_PIECES];
static int piece_count;

static uint64_t state;
static FILE *record;
static long case_number, snapshot;
static double nudge, limit;
static jmp_buf end_of_case;

static uint64_t random_bits(void) {
  state = state * 6364136223846793005ULL + 1442695040888963407ULL;
  return state >> 11;
}

static double uniform(void) { return (double)random_bits() * 0x1p-53; }

long pick(long low, long high) {
  return low + (long)((unsigned __int128)random_bits() * (high - low + 1) >> 53);
}

double opaque(double value) { return value * uniform(); }

double threshold(double value) { return value + nudge; }

double stopping_limit(void) { return threshold(limit); }

static char *reserve(long bytes) {
  char *start = mmap(NULL, bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (start == MAP_FAILED)
    abort();
  return start;
}

void *unmapped(void) { return reserve(GAP_BYTES); }

static void add_piece(struct array *owner, char *start, long bytes) {
  if (piece_count == MOST_PIECES)
    abort();
  pieces[piece_count++] = (struct piece){start, bytes};
  owner->end_piece = piece_count;
}

static struct array *allocate(enum kind kind, long count) {
  const long bytes = count * bytes_of[kind];
  const long room = (bytes / GAP_BYTES + 1) * GAP_BYTES;
  char *slot = reserve(room + 2 * GAP_BYTES) + GAP_BYTES;
  if (array_count == MOST_ARRAYS || mprotect(slot, room, PROT_READ | PROT_WRITE))
    abort();
  char *cells = pick(0, 3) ? slot + room - bytes : slot;
  ASAN_POISON_MEMORY_REGION(slot, room);
  ASAN_UNPOISON_MEMORY_REGION(cells, bytes);
  struct array *made = &arrays[array_count++];
  *made = (struct array){.header = {.kind = kind, .count = count},
                         .cells = cells,
                         .first_piece = piece_count};
  add_piece(made, cells, bytes);
  return made;
}

static void store(void *cells, enum kind kind, long place, double value) {
#define STORE(type) ((type *)cells)[place] = (type)value
  switch (kind) {
  case F64: STORE(double); break;
  case F32: STORE(float); break;
  case I64: STORE(long long); break;
  case I32: STORE(int); break;
  case U32: STORE(unsigned); break;
  case I16: STORE(short); break;
  case U8: STORE(unsigned char); break;
  }
}

void *array(enum kind kind, long count, double low, double high) {
  fenv_t environment;
  feholdexcept(&environment);
  fesetround(FE_TONEAREST);
  void *cells = allocate(kind, count)->cells;
  for (long k = 0; k < count; k++)
    store(cells, kind, k, low + (high - low + (kind > F32)) * uniform());
  fesetenv(&environment);
  return cells;
}

/* Turns a value from 0 to 1 into that of the cell at `place` in its level. */
static double shaped(double value, enum kind kind, enum data data, long place,
                     long n0, long n1, long n2) {
  const long i = place / (n1 * n2), j = place / n2 % n1, k = place % n2;
  switch (data) {
  case UNIFORM:
    return value;
  case SIGNED:
    return (2 * value - 1) * (pick(0, 9) != 0);
  case SPARSE:
    return pick(0, 39) ? 0 : value;
  case SPOT:
    return labs(i - n0 / 2) + labs(j - n1 / 2) + labs(k - n2 / 2) > 2 ? 0 : value;
  case SOLID:
    return pick(0, 39) != 0;
  case TINY:
    return value * exp2(-pick(0, kind == F32 ? 140 : 1060));
  case GRADED:
    return (1 + value) * pow(10, 12 - 24.0 * i / n0);
  case PLATEAU:
    return (1 + value) * ((n2 > 1 ? k : n1 > 1 ? j : i) < 4 ? 1e18 : 1);
  }
  abort();
}

void *grid(enum kind kind, enum data data, long levels, long n0, long n1,
           long n2, long members) {
  fenv_t environment;
  feholdexcept(&environment);
  fesetround(FE_TONEAREST);
  struct array *made = allocate(kind, levels * n0 * n1 * n2 * members);
  made->header = (struct header){0, 0, kind, made->header.count, {n0, n1, n2}, members};
  for (long k = 0; k < made->header.count; k++) {
    const long place = k / members % (n0 * n1 * n2);
    store(made->cells, kind, k, shaped(uniform(), kind, data, place, n0, n1, n2));
  }
  fesetenv(&environment);
  return made->cells;
}

void relocate(void *to, long bytes) {
  struct array *latest = &arrays[array_count - 1];
  if (latest->relocated_bytes == 0)
    piece_count = latest->first_piece;
  memcpy(to, latest->cells + latest->relocated_bytes, bytes);
  latest->relocated_bytes += bytes;
  add_piece(latest, to, bytes);
}

void *rows(void *block, long count, long row_bytes, int in_order) {
  struct array *made = allocate(I64, count);
  made->is_table = 1;
  char **table = (char **)made->cells;
  const long turn = in_order || pick(0, 1) ? 0 : pick(0, count - 1);
  for (long k = 0; k < count; k++)
    table[k] = (char *)block + (k + turn) % count * row_bytes;
  return table;
}

void show_arrays(void) {
  const int saved = errno;
  puts("arrays");
  for (struct array *each = arrays; each < arrays + array_count; each++) {
    if (each->is_table)
      continue;
    each->header.case_number = case_number;
    each->header.snapshot = snapshot;
    fwrite(&each->header, sizeof each->header, 1, record);
    for (int k = each->first_piece; k < each->end_piece; k++)
      fwrite(pieces[k].start, 1, pieces[k].bytes, record);
  }
  snapshot++;
  errno = saved;
}

void show_real(const char *name, double value) { printf("%s=%a\n", name, value); }

void show_integer(const char *name, long long value) { printf("%s %lld\n", name, value); }

void show_pointer(const char *name, const void *pointer) {
  for (int k = 0; k < piece_count; k++) {
    const uintptr_t offset = (uintptr_t)pointer - (uintptr_t)pieces[k].start;
    if (offset < (uintptr_t)pieces[k].bytes) {
      printf("%s is at byte %ld of piece %d\n", name, (long)offset, k);
      return;
    }
  }
  printf("%s is in no array\n", name);
}

void finish(void) {
  show_arrays();
  array_count = 0;
}

void trap_exceptions(void) { feenableexcept(EXCEPTIONS); }

void show_exceptions(void) {
  printf("exceptions: invalid %d, division by zero %d, overflow %d\n",
         !!fetestexcept(FE_INVALID), !!fetestexcept(FE_DIVBYZERO),
         !!fetestexcept(FE_OVERFLOW));
}

void quit(void) { longjmp(end_of_case, 1); }

static void run_case(const struct program *program, const char *text, int rounding) {
  long n0, n1, n2, steps;
  if (sscanf(text, "%ld,%ld,%ld,%ld,%ld,%lf", &case_number, &n0, &n1, &n2, &steps,
             &limit) != 6)
    exit(2);
  printf("case %ld\n", case_number);
  fprintf(stderr, "case %ld\n", case_number);
  state = (uint64_t)(program->seed * 8 + case_number) * 0x9E3779B97F4A7C15ULL;
  array_count = piece_count = snapshot = 0;
  fesetround(rounding);
  if (!setjmp(end_of_case))
    program->run(n0, n1, n2, steps);
  fesetenv(FE_DFL_ENV);
  finish();
  show_integer("calls of opaque", pick(0, 1 << 30));
}

int main(int argc, char **argv) {
  setrlimit(RLIMIT_CPU, &(struct rlimit){CPU_SECONDS, CPU_SECONDS});
  setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
  if (argc < 5)
    return 2;
  const struct program *program = programs;
  while (program->run && program->seed != atol(argv[1]))
    program++;
  record = fopen(argv[2], "wb");
  if (!program->run || !record)
    return 2;
  const int rounding = strcmp(argv[3], "up") == 0     ? FE_UPWARD
                       : strcmp(argv[3], "down") == 0 ? FE_DOWNWARD
                                                      : FE_TONEAREST;
  nudge = atof(argv[4]);
  for (int word = 5; word < argc; word++)
    run_case(program, argv[word], rounding);
  return fclose(record) != 0;
}
