// A trap comes on the program's thread, in the step that causes it, and after
// the output of the steps before.
// RUN: stencil-cc -O2 %s -o %t -lm
// RUN: export OMP_NUM_THREADS=3
// RUN: %run-optimized %t 5 | FileCheck %s --check-prefix=CLEAN
// RUN: %t 100 | FileCheck %s
// CLEAN: step 4
// CLEAN-NEXT: traps kept
// CHECK: step 8
// CHECK-NEXT: overflow in step 9 on the main thread

// With no handler it ends the program.
// RUN: not --crash %t 100 unhandled
#define _GNU_SOURCE
#include <fenv.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { N = 600 };
static double a[N][N], b[N][N];
int step;

static void report(int number, siginfo_t *about, void *context) {
  printf("%s in step %d on %s thread\n", about->si_code == FPE_FLTOVF ? "overflow" : "trap", step,
         gettid() == getpid() ? "the main" : "another");
  exit(0);
}

int main(int argc, char **argv) {
  double(*u)[N] = a, (*v)[N] = b;
  const int steps = atoi(argv[1]), traps = FE_OVERFLOW | FE_INVALID | FE_DIVBYZERO;
  a[550][300] = 2; // Squared ten times, it is 2^1024.
  if (argc < 3)
    sigaction(SIGFPE, &(struct sigaction){.sa_sigaction = report, .sa_flags = SA_SIGINFO}, 0);
  feenableexcept(traps);
#pragma stencil
  for (step = 0; step < steps; step++) {
    for (int i = 1; i < N - 1; i++)
      for (int j = 1; j < N - 1; j++)
        v[i][j] = u[i][j] * u[i][j] + 1e-9 * (u[i - 1][j] + u[i + 1][j]);
    double(*old)[N] = u;
    u = v, v = old;
    printf("step %d\n", step);
  }
  if (fegetexcept() == traps)
    puts("traps kept");
}
