/* What a generated program calls. Its plain build records every value that it
 * shows, and its transformed build compares with that record. */
#ifndef HARNESS_H
#define HARNESS_H

enum kind { F64, F32, I64, I32, U32, I16, U8 };

struct program {
  long seed;
  double tolerance; /* 0 asks for the same bits. */
  void (*run)(long n0, long n1, long n2, long steps);
  long cases[3][4]; /* Those with n0 = 0 are left out. */
};

/* Ends with a null `run`. */
extern const struct program programs[];

/* Random values in [low, high], next to a page that cannot be touched. */
void *array(enum kind kind, long count, double low, double high);
/* Fills an array of the program's own, which must outlive the case. */
void *adopt(void *cells, enum kind kind, long count, double low, double high);
/* A table of pointers to the rows of `block`, in order or not. */
void *rows(void *block, long count, long row_bytes);

/* A value from `low` to `high` that no compiler can foresee. */
long pick(long low, long high);
/* Has a side effect. */
double opaque(double value);

void show_arrays(void);
void show_real(const char *name, double value);
void show_integer(const char *name, long long value);
void show_pointer(const char *name, const void *pointer);
/* Shows the arrays and ends the case, as `exit` would end a program. */
_Noreturn void quit(void);

#endif
