// A program that starts MPI itself must run `main` on every rank. The linker's
// --wrap leads its calls here, so this file is linked into just those programs.
#include <mpi.h>

// NOLINTBEGIN(readability-identifier-naming,bugprone-reserved-identifier)
extern "C" {

extern const bool stencilc_program_uses_mpi = true;

int __real_MPI_Init(int *, char ***);
int __real_MPI_Init_thread(int *, char ***, int, int *);

int __wrap_MPI_Init(int *Count, char ***Arguments) {
  return __real_MPI_Init(Count, Arguments);
}

int __wrap_MPI_Init_thread(int *Count, char ***Arguments, int Required,
                           int *Provided) {
  return __real_MPI_Init_thread(Count, Arguments, Required, Provided);
}
}
// NOLINTEND(readability-identifier-naming,bugprone-reserved-identifier)
