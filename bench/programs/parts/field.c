#include "field.h"

static inline double at(const Field *f, int i, int j) {
  return f->cells[i * (f->cols + 2) + j];
}

void advance(Field *to, const Field *from, double dt) {
  double h2 = from->spacing * from->spacing;
#pragma omp parallel for
  for (int i = 1; i <= to->rows; i++)
#pragma omp simd
    for (int j = 1; j <= to->cols; j++)
      to->cells[i * (to->cols + 2) + j] =
          at(from, i, j) +
          dt *
              (at(from, i - 1, j) + at(from, i + 1, j) + at(from, i, j - 1) +
               at(from, i, j + 1) - 4 * at(from, i, j)) /
              h2;
}

void exchange(Field *a, Field *b) {
  double *cells = a->cells;
  a->cells = b->cells;
  b->cells = cells;
}
