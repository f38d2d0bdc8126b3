// A child that loads a library lacks the threads that OpenMP started before the fork.
// RUN: stencil-cc -O1 -shared -fPIC -Wl,-Bsymbolic %probe %S/Inputs/heat.c -o %t.so
// RUN: cc -fopenmp %s -o %t
// RUN: env STENCILC_LOG=1 STENCILC_STRATEGY=diamond OMP_NUM_THREADS=2 %t %t.so 2>&1 | grep ' threads=1 '
#include <dlfcn.h>
#include <sys/wait.h>
#include <unistd.h>

int main(int argc, char **argv) {
  int threads = 0, status = 1;
#pragma omp parallel reduction(+ : threads)
  threads++;
  if (threads > 0 && fork() == 0) {
    alarm(30);
    void (*check_heat)(int, int, int) = dlsym(dlopen(argv[1], RTLD_NOW), "check_heat");
    check_heat(240, 41, 7);
    return 0;
  }
  return wait(&status) < 0 || status;
}
