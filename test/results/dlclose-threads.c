// A library's threads end when it is closed, whichever thread ran its region.
// RUN: stencil-cc -O2 -fPIC -shared %S/Inputs/spin-up.c -o %t.so
// RUN: cc %s -o %t
// RUN: export OMP_NUM_THREADS=2 OMP_WAIT_POLICY=active STENCILC_LOG=1
// RUN: %t %t.so 2>&1 | FileCheck %s
// CHECK-COUNT-4: threads=2
// CHECK-COUNT-2: 340 340 unloaded, threads left: 1
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

static double (*spin_up)(void);

static void *run(void *result) {
  *(double *)result = spin_up();
  return 0;
}

static int count_threads(void) {
  struct stat tasks;
  stat("/proc/self/task", &tasks);
  return tasks.st_nlink - 2;
}

int main(int argc, char **argv) {
  for (int round = 0; round < 2; round++) {
    void *library = dlopen(argv[1], RTLD_NOW);
    spin_up = (double (*)(void))dlsym(library, "spin_up");
    double first, second;
    run(&first);
    pthread_t other;
    pthread_create(&other, 0, run, &second);
    pthread_join(other, 0);
    dlclose(library);
    // An ended thread stays in the list for a moment.
    for (int tries = 0; tries < 500 && count_threads() > 1; tries++)
      usleep(10000);
    printf("%g %g %s, threads left: %d\n", first, second,
           dlopen(argv[1], RTLD_NOW | RTLD_NOLOAD) ? "loaded" : "unloaded", count_threads());
  }
}
