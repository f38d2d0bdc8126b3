/* What a generated program calls. Scalars are printed and arrays are written to
 * a file, so that two builds can be compared afterwards. */
#ifndef HARNESS_H
#define HARNESS_H

#ifdef __cplusplus
extern "C" {
#endif

enum kind { F64, F32, I64, I32, U32, I16, U8 };

/* The initial values of a grid of reals. */
enum data {
  UNIFORM, /* From 0 to 1. */
  SIGNED,  /* From -1 to 1, with some zeros of either sign. */
  SPARSE,  /* Zero, but for one cell in 40. */
  SPOT,    /* Zero, but for a few cells in the middle. */
  SOLID,   /* One, but for a zero in 40. */
  TINY,    /* Of any magnitude from the subnormal to 1. */
  GRADED,  /* From 1e12 down to 1e-12 along the first axis. */
  PLATEAU  /* Near 1e18 at the start of each row, and near 1 elsewhere. */
};

struct program {
  long seed;
  void (*run)(long n0, long n1, long n2, long steps);
};

/* Ends with a null `run`. */
extern const struct program programs[];

/* Random values in [low, high], next to a page that cannot be touched. */
void *array(enum kind kind, long count, double low, double high);
/* The same for the levels of a field, whose cells have neighbours. */
void *grid(enum kind kind, enum data data, long levels, long n0, long n1,
           long n2, long members);
/* Moves the next bytes of the latest array into the program's own storage. */
void relocate(void *to, long bytes);
/* A table of pointers to the rows of `block`. */
void *rows(void *block, long count, long row_bytes, int in_order);
/* An address that cannot be read, as that of freed memory may be. */
void *unmapped(void);

/* A value from `low` to `high` that no compiler can foresee. */
long pick(long low, long high);
/* Has a side effect. */
double opaque(double value);
/* A value to compare cells with. Some runs move it a little, to find out
 * whether rounding could decide the comparison. */
double threshold(double value);
/* The threshold on which this case's time loop stops. */
double stopping_limit(void);

void show_arrays(void);
void show_real(const char *name, double value);
void show_integer(const char *name, long long value);
void show_pointer(const char *name, const void *pointer);
/* Shows the arrays for the last time, before their storage goes. */
void finish(void);

/* These concern invalid operations, divisions by zero and overflows. */
void trap_exceptions(void);
void show_exceptions(void);

/* `quit` ends the case, as `exit` would end a program. */
#ifdef __cplusplus
}

struct Quit {};

[[noreturn]] inline void quit() {
  finish();
  throw Quit();
}

template <void Run(long, long, long, long)>
void until_quit(long n0, long n1, long n2, long steps) try {
  Run(n0, n1, n2, steps);
} catch (Quit) {
}
#else
_Noreturn void quit(void);
#endif

#endif
