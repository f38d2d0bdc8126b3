/* The runtime's threads. It links no OpenMP library, so generated code hands it
 * the functions of the one that the program uses. */
#ifndef STENCILC_THREADS_H
#define STENCILC_THREADS_H

#ifdef __cplusplus
extern "C" {
#endif

struct stencilc_openmp {
  /* Calls work(context, thread) in an `omp parallel` of the default size. */
  void (*parallel)(void (*work)(void *, int), void *context);
  int (*team_size)(void); /* That size. */
  /* OpenMP's functions of these names. */
  int (*get_level)(void);
  int (*get_proc_bind)(void);
  int (*pause_resource_all)(int kind);
};

/* The size of the user's team while it lends its threads to the caller, or 0.
 */
int stencilc_lent_threads(void);

/* The body of a `stencilc_team`. */
void stencilc_run_on_threads(const struct stencilc_openmp *, int threads,
                             void (*work)(void *), void *context);

#ifdef __cplusplus
}
#endif

#endif
