// What looks like a history or a wavelet, and cannot be replayed or read ahead.
//
// RUN: %same-as-plain --strategy=diamond --tile=8 --expect=any %s -- 50 30 | FileCheck %s
#define _DEFAULT_SOURCE
#include "probe.h"
#include <unistd.h>

static int n, steps;
static double *u, *v, weight;

static double sweep(void) {
  double sum = 0;
  for (int i = 1; i < n - 1; i++)
    for (int j = 1; j < n - 1; j++) {
      int c = i * n + j;
      v[c] = weight * (u[c - 1] + u[c + 1] + u[c - n] + u[c + n]) + 0.1 * u[c] * u[c];
      sum += v[c];
    }
  double *old = u;
  u = v, v = old;
  return sum / (4 * n * n);
}

static void keep(double *history, int stride) {
#pragma stencil
  for (int t = 0; t < steps; t++)
    history[t * stride] = sweep();
  DUMP(u, n * n);
}

static void drive(FILE *in, FILE *out) {
  double kick = 0.5;
#pragma stencil
  for (int t = 0; t < steps; t++) {
    sweep();
    fwrite(&u[n + 1], sizeof *u, 1, out);
    fflush(out);
    size_t got = fread(&kick, sizeof kick, 1, in);
    u[3 * n + 3] += kick * got;
  }
  DUMP(u, n * n);
  DUMP_INT(feof(in));
}

static FILE *filled(FILE *file, int count) {
  fwrite(grid(count, 5, 0, 0.1), sizeof(double), count, file);
  fflush(file);
  return file;
}

int main(int argc, char **argv) {
  n = ARG(1), steps = ARG(2), weight = 0.2;
  u = grid(n * n, 1, 0, 1), v = grid(n * n, 1, 0, 1);

  // The history lies in a grid, or is a weight of the sweep.
  // CHECK: strategy=original {{.*}}reason=overlap
  keep(u + 5 * n, 1);
  // CHECK: strategy=original {{.*}}reason=overlap
  keep(&weight, 0);
  weight = 0.2;

  // The file ends early.
  // CHECK: strategy=diamond {{.*}}as-written=10 {{.*}}reason=input
  FILE *in = filled(tmpfile(), steps - 10), *out = tmpfile();
  rewind(in);
  drive(in, out);

  // A byte has been pushed back.
  // CHECK: strategy=diamond {{.*}}as-written=1 {{.*}}reason=input
  in = filled(tmpfile(), steps);
  rewind(in);
  ungetc(fgetc(in) ^ 0xFF, in);
  drive(in, out);

  // The loop overwrites what it is going to read.
  // CHECK: strategy=original {{.*}}reason=input
  char name[] = "/tmp/stencilc-XXXXXX";
  FILE *shared = filled(fdopen(mkstemp(name), "w"), steps);
  in = fopen(name, "r");
  unlink(name);
  rewind(shared);
  setvbuf(in, 0, _IONBF, 0);
  drive(in, shared);

  // CHECK: strategy=original {{.*}}reason=input
  int ends[2];
  if (pipe(ends) == 0) {
    filled(fdopen(ends[1], "w"), steps);
    drive(fdopen(ends[0], "r"), out);
  }
}
