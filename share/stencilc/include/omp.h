/* What stencilc's parser reads for <omp.h>: the header of the user's compiler,
   without the one attribute of GCC's that Clang rejects. No program is compiled
   with this file. */
#define __malloc__(...) __malloc__
#include __stencilc_omp_h
#undef __malloc__
