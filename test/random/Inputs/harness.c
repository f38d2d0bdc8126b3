/* usage: PROGRAM record|compare FOLDER SEED...
 * Each generated program has its record in FOLDER. */
#include "harness.h"

#include <math.h>
#include <setjmp.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#ifdef SANITIZE
#include <sanitizer/asan_interface.h>
#else
#define ASAN_POISON_MEMORY_REGION(start, bytes)
#define ASAN_UNPOISON_MEMORY_REGION(start, bytes)
#endif

enum { SLOTS = 128, SLOT_BYTES = 4 << 20, GAP_BYTES = 1 << 16, CPU_SECONDS = 20 };

static const int bytes_of[] = {8, 4, 8, 4, 4, 2, 1};

static struct {
  char *cells;
  enum kind kind;
  long count;
  int is_table;
} arrays[SLOTS];
static int array_count;

static uint64_t state;
static FILE *record;
static int recording;
static double tolerance;
static jmp_buf end_of_case;

static double uniform(void) {
  state = state * 6364136223846793005ULL + 1442695040888963407ULL;
  return (double)(state >> 11) / 9007199254740992.0;
}

long pick(long low, long high) {
  return low + (long)(uniform() * (double)(high - low + 1));
}

double opaque(double value) { return value * uniform(); }

static void *allocate(long bytes) {
  static char *slots[SLOTS];
  static struct { char *start; long bytes; } last[SLOTS];
  char **slot = &slots[array_count];
  if (array_count == SLOTS || bytes > SLOT_BYTES)
    abort();
  if (!*slot) {
    *slot = (char *)mmap(NULL, SLOT_BYTES + 2 * GAP_BYTES, PROT_NONE,
                         MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) + GAP_BYTES;
    mprotect(*slot, SLOT_BYTES, PROT_READ | PROT_WRITE);
    ASAN_POISON_MEMORY_REGION(*slot, SLOT_BYTES);
  }
  ASAN_POISON_MEMORY_REGION(last[array_count].start, last[array_count].bytes);
  char *start = pick(0, 3) ? *slot + SLOT_BYTES - bytes : *slot;
  ASAN_UNPOISON_MEMORY_REGION(start, bytes);
  last[array_count].start = start;
  last[array_count].bytes = bytes;
  return start;
}

static void enter(void *cells, enum kind kind, long count, int is_table) {
  arrays[array_count].cells = cells;
  arrays[array_count].kind = kind;
  arrays[array_count].count = count;
  arrays[array_count++].is_table = is_table;
}

#define FOR_KIND(kind, action)                                                 \
  switch (kind) {                                                              \
  case F64: action(double); break;                                             \
  case F32: action(float); break;                                              \
  case I64: action(long long); break;                                          \
  case I32: action(int); break;                                                \
  case U32: action(unsigned); break;                                           \
  case I16: action(short); break;                                              \
  case U8: action(unsigned char); break;                                       \
  }

void *adopt(void *cells, enum kind kind, long count, double low, double high) {
  const double width = high - low + (kind > F32);
#define FILL(type)                                                             \
  for (long k = 0; k < count; k++)                                             \
  ((type *)cells)[k] = (type)(low + width * uniform())
  FOR_KIND(kind, FILL)
  enter(cells, kind, count, 0);
  return cells;
}

void *array(enum kind kind, long count, double low, double high) {
  return adopt(allocate(count * bytes_of[kind]), kind, count, low, high);
}

void *rows(void *block, long count, long row_bytes) {
  char **table = allocate(count * (long)sizeof *table);
  const long turn = pick(0, 1) ? 0 : pick(0, count - 1);
  for (long k = 0; k < count; k++)
    table[k] = (char *)block + (k + turn) % count * row_bytes;
  enter(table, I64, count, 1);
  return table;
}

static double value_at(const void *cells, enum kind kind, long place) {
#define READ(type) return (double)((const type *)cells)[place]
  FOR_KIND(kind, READ)
  abort();
}

/* An error is measured against the largest value, or `least_scale`. */
static void show(const char *name, const void *cells, enum kind kind,
                 long count, double least_scale) {
  static _Alignas(8) char wanted[SLOT_BYTES];
  const size_t size = bytes_of[kind];
  if (recording) {
    fwrite(cells, size, count, record);
    return;
  }
  if (fread(wanted, size, count, record) != (size_t)count) {
    fprintf(stderr, "differs: %s is not in the record\n", name);
    exit(1);
  }
  if (memcmp(wanted, cells, size * count) == 0)
    return;
  double scale = least_scale;
  for (long k = 0; k < count; k++)
    if (isfinite(value_at(wanted, kind, k)))
      scale = fmax(scale, fabs(value_at(wanted, kind, k)));
  for (long k = 0; k < count; k++) {
    const double plain = value_at(wanted, kind, k);
    const double ours = value_at(cells, kind, k);
    if (memcmp(wanted + k * size, (const char *)cells + k * size, size) == 0 ||
        (isnan(plain) && isnan(ours)) ||
        (kind <= F32 && fabs(plain - ours) < tolerance * scale))
      continue;
    fprintf(stderr, "differs: %s[%ld] is %.17g, not %.17g\n", name, k, ours, plain);
    exit(1);
  }
}

void show_arrays(void) {
  for (int number = 0; number < array_count; number++) {
    char name[32];
    snprintf(name, sizeof name, "array%d", number);
    if (!arrays[number].is_table)
      show(name, arrays[number].cells, arrays[number].kind, arrays[number].count, 0);
  }
}

void show_real(const char *name, double value) { show(name, &value, F64, 1, 1); }

void show_integer(const char *name, long long value) { show(name, &value, I64, 1, 0); }

void show_pointer(const char *name, const void *pointer) {
  for (int number = 0; number < array_count; number++) {
    const uintptr_t offset = (uintptr_t)pointer - (uintptr_t)arrays[number].cells;
    if (offset < (uintptr_t)arrays[number].count * bytes_of[arrays[number].kind]) {
      show_integer(name, (long long)number * SLOT_BYTES + (long long)offset);
      return;
    }
  }
  show_integer(name, -1);
}

void quit(void) { longjmp(end_of_case, 1); }

static void run_case(const struct program *program, int number) {
  const long *sizes = program->cases[number];
  fprintf(stderr, "case: %ld %d\n", program->seed, number);
  state = (uint64_t)(program->seed * 3 + number) * 0x9E3779B97F4A7C15ULL;
  array_count = 0;
  if (!setjmp(end_of_case))
    program->run(sizes[0], sizes[1], sizes[2], sizes[3]);
  show_arrays();
  show_integer("calls of opaque", pick(0, 1 << 30));
}

int main(int argc, char **argv) {
  setrlimit(RLIMIT_CPU, &(struct rlimit){CPU_SECONDS, CPU_SECONDS});
  recording = strcmp(argv[1], "record") == 0;
  if (chdir(argv[2]) != 0)
    return 2;
  for (int word = 3; word < argc; word++) {
    const struct program *program = programs;
    while (program->run && program->seed != atol(argv[word]))
      program++;
    record = fopen(argv[word], recording ? "wb" : "rb");
    if (!program->run || !record)
      return 2;
    printf("program %ld\n", program->seed);
    tolerance = program->tolerance;
    for (int number = 0; number < 3; number++)
      if (program->cases[number][0])
        run_case(program, number);
    fclose(record);
    fflush(stdout);
  }
}
