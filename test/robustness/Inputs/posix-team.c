// The little of GCC's OpenMP library that kernels use, on plain threads, since
// ThreadSanitizer cannot see the real one's barriers.
#include <pthread.h>

enum { THREADS = 4 };

struct task {
  void (*work)(void *);
  void *data;
};

static void *start(void *opaque) {
  const struct task *task = opaque;
  task->work(task->data);
  return 0;
}

int omp_get_max_threads(void) { return THREADS; }

void GOMP_parallel(void (*work)(void *), void *data, unsigned count, unsigned flags) {
  struct task task = {work, data};
  pthread_t threads[THREADS];
  for (unsigned k = 0; k < count; k++)
    pthread_create(&threads[k], 0, start, &task);
  for (unsigned k = 0; k < count; k++)
    pthread_join(threads[k], 0);
}
