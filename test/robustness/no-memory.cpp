// Whichever allocation fails, and whether later ones do, the result is right.
// RUN: stencil-cc -O1 %probe -c %S/Inputs/heat.c -o %t.o
// RUN: stencil-c++ -O1 %probe %s %t.o -o %t
// RUN: export OMP_NUM_THREADS=2 STENCILC_LOG=1
// RUN: for s in sweep diamond fft chebyshev; do \
// RUN:   env STENCILC_STRATEGY=$s %t > %t.log 2>&1 && grep -q =out-of-memory %t.log && \
// RUN:   tail -n 1 %t.log | grep strategy=$s || exit 1; \
// RUN: done
// RUN: env STENCILC_VERIFY=1 STENCILC_PROGRESS=1 %t 2>&1 | grep -c not-compared=out-of-memory
#include "Inputs/heat.h"
#include "probe.h"
#include <atomic>
#include <cerrno>
#include <initializer_list>
#include <new>
#include <sys/wait.h>
#include <unistd.h>

static std::atomic<long> Count, First = -1, Last = -1;

static void *allocate(std::size_t Bytes, std::size_t Alignment) {
  const long Number = Count++;
  void *Memory = nullptr;
  if ((Number >= First && Number <= Last) || posix_memalign(&Memory, Alignment, Bytes + !Bytes))
    throw std::bad_alloc();
  return Memory;
}
void *operator new(std::size_t Bytes) { return allocate(Bytes, 16); }
void *operator new(std::size_t Bytes, std::align_val_t To) { return allocate(Bytes, std::size_t(To)); }

int main() {
  // Each try is a process's first region, so that the set-up can fail too.
  for (long Failing = 0;; Failing += 1 + Failing / 50)
    for (long Length : {1L << 40, 0L}) {
      if (fork() == 0) {
        Count = 0, First = Failing, Last = Failing + Length;
        check_heat(40, 60, 1);
        _exit(Count <= Failing ? 100 : 0);
      }
      int Status = 0;
      wait(&Status);
      if (Status)
        return !WIFEXITED(Status) || WEXITSTATUS(Status) != 100;
    }
}
