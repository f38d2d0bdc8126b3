// The little of GCC's OpenMP library that kernels use, on plain threads, since
// ThreadSanitizer cannot see the real one's barriers.
#include <pthread.h>

enum { THREADS = 4 };

struct task {
  void (*work)(void *);
  void *data;
  int number;
};

static _Thread_local int number;

static void *start(void *opaque) {
  const struct task *task = opaque;
  number = task->number;
  task->work(task->data);
  return 0;
}

int omp_get_max_threads(void) { return THREADS; }
int omp_get_thread_limit(void) { return THREADS; }
int omp_get_thread_num(void) { return number; }
int omp_get_level(void) { return 0; }
int omp_get_active_level(void) { return 0; }
int omp_get_max_active_levels(void) { return 1; }
int omp_get_proc_bind(void) { return 0; }
int omp_pause_resource_all(int kind) { return 0; }

void GOMP_parallel(void (*work)(void *), void *data, unsigned count, unsigned flags) {
  struct task tasks[THREADS];
  pthread_t threads[THREADS];
  for (int k = 1; k < THREADS; k++) {
    tasks[k] = (struct task){work, data, k};
    pthread_create(&threads[k], 0, start, &tasks[k]);
  }
  work(data);
  for (int k = 1; k < THREADS; k++)
    pthread_join(threads[k], 0);
}
