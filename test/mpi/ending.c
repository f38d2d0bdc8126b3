// The job ends with rank 0's status, however it ends, and prints once.
// RUN: stencil-cc -Xstencilc --mpi -Xstencilc --strict %probe %s -o %t
// RUN: export STENCILC_SPREAD=always
// RUN: status() { %mpirun -n 3 %t "$@" 2>/dev/null; echo "$1 gives $?"; }
// RUN: for how in return exit abort worker child; do status $how; done | FileCheck %s
// CHECK: started
// CHECK-NEXT: at exit 1.5
// CHECK-NEXT: return gives 0
// CHECK-NEXT: started
// CHECK-NEXT: at exit 1.5
// CHECK-NEXT: exit gives 7
// CHECK-NEXT: started
// CHECK-NEXT: abort gives 134
// CHECK-NEXT: started
// CHECK-NEXT: worker gives 137
// CHECK-NEXT: started
// CHECK-NEXT: started
// CHECK-NEXT: at exit 1.5
// CHECK-NEXT: at exit 1.5
// CHECK-NEXT: child gives 0
#include "probe.h"
#include <signal.h>
#include <string.h>
#include <unistd.h>

static void relax(long steps, int leave) {
  int n = 300;
  double *u = grid(n, 1, 1.5, 1.5), *v = grid(n, 1, 1.5, 1.5);
#pragma stencil exact
  for (long t = 0; t < steps; t++) {
    for (int i = 1; i < n - 1; i++)
      v[i] = 0.5 * (u[i - 1] + u[i + 1]);
    double *old = u;
    u = v, v = old;
    if (t == 20 && leave == 1)
      exit(7);
    if (t == 20 && leave == 2)
      abort();
  }
  if (steps == 9)
    printf("at exit %g\n", u[n - 9]);
}

// A region still runs in an exit handler, even while another loop is open.
static void last(void) { relax(9, 0); }

static void die(int number) { raise(SIGKILL); }

// This runs on every rank. Rank 2 dies once it has worked for a while.
static void doom(int argc, char **argv, char **environment) {
  for (; *environment; environment++)
    if (!strcmp(argv[1], "worker") && !strcmp(*environment, "OMPI_COMM_WORLD_RANK=2")) {
      signal(SIGALRM, die);
      alarm(8);
    }
}
__attribute__((used, section(".preinit_array"))) static void (*early)(int, char **, char **) = doom;

__attribute__((constructor)) static void announce(void) {
  puts("started");
  fflush(stdout);
}

int main(int argc, char **argv) {
  atexit(last);
  relax(strcmp(argv[1], "worker") ? 50 : 1L << 50,
        !strcmp(argv[1], "exit") + 2 * !strcmp(argv[1], "abort"));
  char command[4096];
  snprintf(command, sizeof command, "'%s' return", argv[0]);
  return strcmp(argv[1], "child") ? 0 : system(command);
}
