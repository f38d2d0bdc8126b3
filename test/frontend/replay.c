// Statements that use a value from every step do not end a time tile: the
// user's loop goes through the steps again, with the values that the tiles kept.
//
// RUN: %same-as-plain --strategy=partial-diamond --tile=8 --threads=1,3 --expect=tiled %s -- 60 45 | FileCheck %s --implicit-check-not=as-written
// RUN: env STENCILC_VERIFY=1 %same-as-plain --strategy=rect --threads=2 %s -- 40 19 | not grep verdict=different
// CHECK-COUNT-14: strategy=partial-diamond {{.*}} steps={{[1-9][0-9]}}
#include "probe.h"
#include <math.h>

static int n, steps;
static double *u, *v;

static double sweep(void) {
  double sum = 0;
  for (int i = 1; i < n - 1; i++)
    for (int j = 1; j < n - 1; j++) {
      int c = i * n + j;
      v[c] = 0.2 * (u[c - 1] + u[c + 1] + u[c - n] + u[c + n]) + 0.1 * u[c] * u[c];
      sum += fabs(v[c] - u[c]);
    }
  double *old = u;
  u = v, v = old;
  return sum;
}

static void show_file(FILE *file) {
  rewind(file);
  puts("@ file -");
  for (double value; fread(&value, sizeof value, 1, file) == 1;)
    printf("%.17g\n", value);
}

static void printed_residual(void) {
  puts("@ residuals -");
#pragma stencil
  for (int t = 0; t < steps; t++) {
    double sum = sweep();
    printf("%.17g\n", sum);
    if (sum < 0.5)
      break;
  }
}

static void histories(int every) {
  struct { double time, sum; } *log = calloc(steps, sizeof *log);
  double *thinned = grid(steps, 2, 0, 1), *probe = grid(steps, 3, 0, 1);
#pragma stencil
  for (int t = 0; t < steps; t++) {
    double sum = log[t].sum = sweep();
    log[t].time = 0.5 * t;
    probe[t] = u[3 * n + 4];
    if (t % every == 0)
      thinned[t / every] = sum + t;
  }
  double *all = (double *)log;
  DUMP(all, 2 * steps);
  DUMP(thinned, steps);
  DUMP(probe, steps);
}

static void stop_on_history(void) {
  double *sums = grid(steps, 2, 0, 1), *probe = grid(steps, 3, 0, 1);
#pragma stencil
  for (int t = 0; t < steps; t++) {
    probe[t] = u[5 * n + 7];
    sums[t] = sweep();
    if (sums[t] < 0.5)
      break;
  }
  DUMP(sums, steps);
  DUMP(probe, steps);
}

static void show_cell(const double *field, int at) { printf("%.17g\n", field[at]); }

static void probes_between_sweeps(void) {
  puts("@ probes -");
#pragma stencil
  for (int t = 0; t < steps; t++) {
    show_cell(u, 9 * n + 9);
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++)
        v[i * n + j] += 0.3 * (u[i * n + j + 1] - u[(i - 1) * n + j]);
    printf("%.17g\n%.17g\n", u[9 * n + 9], v[n + 1 + t]);
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++)
        u[i * n + j] += 0.3 * (v[(i + 1) * n + j] - v[i * n + j - 1]);
    show_cell(u, 9 * n + 9);
  }
}

static void receivers(int count) {
  int *at = malloc(count * sizeof *at);
  FILL(at, count, 4, 0, n * n);
  FILE *traces = tmpfile();
  puts("@ receivers -");
#pragma stencil
  for (int t = 0; t < steps; t++) {
    sweep();
    for (int r = 0; r < count; r++)
      printf("%.17g\n", u[at[r]]);
    fwrite(&u[7 * n], sizeof *u, n, traces);
  }
  show_file(traces);
}

static void report(int t) {
  double peak = 0;
  for (int i = 1; i < n - 1; i++)
    for (int j = 1; j < n - 1; j++)
      peak = fmax(peak, u[i * n + j]);
  fprintf(stdout, "%d\n%.17g\n", t, peak);
  fflush(stdout);
}

static void printed_by_sweeping_callee(void) {
  puts("@ peaks -");
#pragma stencil
  for (int t = 0; t < steps; t++) {
    sweep();
    report(t);
  }
}

static void wavelet_from_files(void) {
  FILE *text = tmpfile(), *binary = tmpfile();
  for (int t = 0; t < steps + 2; t++) {
    float sample = sin(t);
    fprintf(text, "%d, %.9f\n", t - 3, cos(t));
    fwrite(&sample, sizeof sample, 1, binary);
  }
  rewind(text), rewind(binary);
#pragma stencil
  for (int t = 0; t < steps; t++) {
    double weight;
    float sample;
    int number;
    if (fscanf(text, "%d, %lf", &number, &weight) != 2 ||
        fread(&sample, sizeof sample, 1, binary) != 1)
      break;
    sweep();
    u[4 * n + 4] += 0.01 * number * weight + 0.1 * sample;
  }
  DUMP_INT(ftell(text));
  DUMP_INT(ftell(binary));
}

#define RUN(call)                                                              \
  u = grid(n * n, 1, 0, 1), v = grid(n * n, 1, 0, 1), call;                    \
  DUMP(u, n * n);                                                              \
  DUMP(v, n * n)

int main(int argc, char **argv) {
  n = ARG(1), steps = ARG(2);
  RUN(printed_residual());
  RUN(histories(3));
  RUN(stop_on_history());
  RUN(probes_between_sweeps());
  RUN(receivers(23));
  RUN(printed_by_sweeping_callee());
  RUN(wavelet_from_files());
}
