// A signal that the program blocks after a region stays pending.
// RUN: stencil-cc -O2 %s %S/Inputs/spin-up.c -o %t
// RUN: export OMP_NUM_THREADS=2 STENCILC_LOG=1
// RUN: %t 2>&1 | FileCheck %s
// RUN: env OMP_PROC_BIND=true %t 2>&1 | FileCheck %s
// CHECK: threads=2
// CHECK: 340, mask kept, pending
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

double spin_up(void);

int main(void) {
  sigset_t set, after;
  sigemptyset(&set);
  sigaddset(&set, SIGUSR1);
  sigprocmask(SIG_SETMASK, &set, 0);
  const double result = spin_up();
  sigaddset(&set, SIGTERM);
  sigprocmask(SIG_BLOCK, &set, &after);
  kill(getpid(), SIGTERM);
  usleep(100000);
  sigpending(&set);
  printf("%g, mask %s, %s\n", result,
         sigismember(&after, SIGUSR1) && !sigismember(&after, SIGTERM) ? "kept" : "changed",
         sigismember(&set, SIGTERM) ? "pending" : "taken");
}
