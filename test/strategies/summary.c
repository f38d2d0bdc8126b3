// STENCILC_SUMMARY=1 prints a row for each marked loop when the program ends.
// RUN: stencil-cc -O1 -pthread -Wall -Wno-comment -Werror %s %S/Inputs/summed.c -o %t
// RUN: %t costs 2>&1 | not grep stencilc
// RUN: export STENCILC_SUMMARY=1 STENCILC_PROBE=0 OMP_NUM_THREADS=1

// The most costly loop comes first, with its chains and the time between them.
// RUN: %t costs 2>&1 | FileCheck %s --check-prefix=COSTS
// COSTS: the program's own output
// COSTS-NEXT: stencilc: summary of {{[0-9.]+}} s{{$}}
// COSTS-NEXT: stencilc: loop entries strategy seconds share updates/s
// COSTS-NEXT: summed.c:21 1 sweep {{[0-9.]+ +[0-9.]+% [0-9.e+]+ +[0-9]+}}% as written, because that code is in no chain
// COSTS-NEXT: 2 more parts 6 sweep
// COSTS-NEXT: summed.c:8 1000 as written {{[0-9.]+ +[0-9.]+% +[0-9.]+e.[0-9]+}} because there is too little work in an entry to gain, on a grid of 3 x 3 [small]
// COSTS-NOT: stencilc

// RUN: %t guards 2>&1 | FileCheck %s --check-prefix=GUARDS
// GUARDS-DAG: summed.c:8 1 as written {{.*}} because an array that is written overlaps {{.*}} [overlap]
// GUARDS-DAG: summed.c:32 1 as written {{.*}} - because {{.*}}; the guard that failed is {{.*}}shift > 100{{.*}} [assertion]

// Threads that are in a loop together do not count its time twice.
// RUN: %t threads 2>&1 | FileCheck %s --check-prefix=THREADS
// THREADS: summed.c:21 4 sweep {{[0-9.]+ +([0-9]?[0-9]\.[0-9]|100\.0)}}%
// THREADS-NEXT: 2 more parts 24 sweep

// RUN: %t exit 2>&1 | FileCheck %s --check-prefix=EXIT
// RUN: env STENCILC_STRATEGY=original %t exit 2>&1 | grep 'summed.c:8 .* because STENCILC_STRATEGY'
// EXIT: summed.c:8 1 {{sweep|rect|.*diamond|mwd|packed}} {{[0-9.]+ +[0-9.]+% +[0-9.]+e.[0-9]+}}

// A child reports only its own work, and nothing if it has done none.
// RUN: env PMI_RANK=3 %t fork 2>&1 | FileCheck %s --check-prefix=FORK --implicit-check-not=summary
// FORK: summary of {{.*}} on rank 3 in the forked process
// FORK: summed.c:8 2 as written
// FORK: summary of {{.*}} on rank 3{{$}}
// FORK: summed.c:8 5 as written

// RUN: %t idle 2>&1 | grep 'no optimised loop was entered'

// A library reports when it is unloaded.
// RUN: stencil-cc -O1 -shared -fPIC -Wl,-Bsymbolic %S/Inputs/summed.c -o %t.so
// RUN: %t load %t.so 2>&1 | FileCheck %s --check-prefix=LOAD
// LOAD: summary of {{.*}} s since {{.*}}.so was loaded
// LOAD: summed.c:8 1 as written
// LOAD-NEXT: unloaded

// The log's rate counts the steps that ran as written: here, one in fifty.
// RUN: env STENCILC_LOG=1 %t rate 2>&1 | python3 -c 'import sys; \
// RUN:   log = dict(pair.split("=") for pair in sys.stdin.readline().split()[1:]); \
// RUN:   steps = float(log["seconds"]) * float(log["updates-per-second"]) / 400**2; \
// RUN:   assert log["as-written"] == "9" and abs(steps - 450) < 0.5, (steps, log)'
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

extern void (*between)(int);
void whole(int n, int steps, int stride, double *u, double *v);
void divided(int n, int steps, double *u, double *v);
void guarded(int n, int steps, unsigned shift, double *u, double *v);

static double u[402 * 402], v[402 * 402];

static void rest(int step) { usleep(100000); }

static void tiny(int entries) {
  while (entries--)
    whole(5, 2, 5, u, v);
}

static void *slow(void *unused) {
  double *own = calloc(40000, sizeof *own);
  divided(20000, 3, own, own + 20000);
  free(own);
  return 0;
}

int main(int argc, char **argv) {
  between = rest;
  if (!strcmp(argv[1], "costs")) {
    tiny(1000);
    slow(0);
    puts("the program's own output");
  } else if (!strcmp(argv[1], "guards")) {
    whole(100, 20, 100, u, u + 1);
    guarded(300, 20, 101, u, v);
  } else if (!strcmp(argv[1], "threads")) {
    pthread_t threads[4];
    for (int i = 0; i < 4; i++)
      pthread_create(&threads[i], 0, slow, 0);
    for (int i = 0; i < 4; i++)
      pthread_join(threads[i], 0);
  } else if (!strcmp(argv[1], "exit")) {
    whole(40, 9000, 40, u, v);
    return 1;
  } else if (!strcmp(argv[1], "fork")) {
    tiny(5);
    for (int entries = 0; entries <= 2; entries += 2) {
      if (fork() == 0)
        return tiny(entries), 0;
      wait(0);
    }
  } else if (!strcmp(argv[1], "load")) {
    void *library = dlopen(argv[2], RTLD_NOW);
    ((__typeof__(whole) *)dlsym(library, "whole"))(5, 2, 5, u, v);
    dlclose(library);
    fputs("unloaded\n", stderr);
  } else if (!strcmp(argv[1], "rate")) {
    void interrupted(int n, int steps, double *u, double *v);
    interrupted(402, 450, u, v);
  }
}
