// Kernels that follow the user's text compile with both C++ compilers.
// RUN: stencilc --strict --exact %s -o %t.cpp
// RUN: for compiler in g++ clang++; do \
// RUN:   $compiler -Wall -Wextra -Wno-comment -Werror -fsyntax-only -I%root/include %t.cpp || exit 1; \
// RUN: done
// So do the macros for narrow cells, masks and calls, on every kind of target.
// RUN: for test in narrow-cells masked-updates vector-library; do \
// RUN:   stencilc --relaxed %S/$test.c -o %t.c --kernels=%t.kernels.cpp -- %probe && \
// RUN:   for build in {g++,clang++}' '-march={x86-64,haswell,skylake-avx512}; do \
// RUN:     $build -Wall -Wextra -Werror -fsyntax-only -I%root/include %t.kernels.cpp || exit 1; \
// RUN:   done || exit 1; \
// RUN: done
#include <signal.h>
#include <sys/stat.h>

// A narrow value that is the same in all lanes, and comes from an `int`.
void narrow(int steps, int n, int *a, int *b, const bool *z, const short *h, short k, int p) {
#pragma stencil
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < n - 1; i++) {
      bool w = z[i];
      short s = h[i];
      if (a[i + 1])
        w = p > 0, s = p ? k : 7;
      b[i] = w + s;
    }
    for (int i = 1; i < n - 1; i++)
      a[i] = b[i];
  }
}

struct Weights {
  double value, mtime;
};

// `si_value` and `st_mtime` are macros of the headers above, and the kernels
// have variables of their own called `block`, `lanes`, `first` and `t0`.
void names(int steps, int n, double *block, double *lanes, Weights si, Weights st, double first,
           double t0) {
#pragma stencil
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < n - 1; i++)
      lanes[i] = si.value * block[i - 1] + st.mtime * block[i + 1] + first * block[i] + t0;
    for (int i = 1; i < n - 1; i++)
      block[i] = lanes[i];
  }
}

#define ONCE x = a[i + 1] * x;
#define SEVEN(X) X X X X X X X

// Clang allows brackets to nest only 256 deep.
void products(int steps, int n, double *a, double *b) {
#pragma stencil
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < n - 1; i++) {
      double x = a[i];
      SEVEN(SEVEN(SEVEN(ONCE)))
      b[i] = x;
    }
    for (int i = 1; i < n - 1; i++)
      a[i] = b[i];
  }
}
