// The user's code keeps its line numbers, however the statements that a call
// site wraps are laid out.
// RUN: %same-as-plain --exact --strict %s --expect=optimized
// clang-format off
#include "probe.h"

enum { N = 5000 };

static double sweep(const double *from, double *to) {
  double sum = 0;
  for (int i = 1; i < N - 1; i++) {
    to[i] = (from[i - 1] + from[i + 1]) / 2;
    sum = to[i] > sum ? to[i] : sum;
  }
  return sum;
}

int main(void) {
  double *u = grid(N, 1, 0, 1), *v = grid(N, 2, 0, 1), most = 0;
  int lines = 0;
#pragma stencil
  for (int t = 0; t < 20; t++) {sweep(u, v);sweep(v, u); lines += __LINE__;} DUMP_INT(__LINE__);
#pragma stencil
  for (int t = 0; t < 20; t++) { /* a comment
    of two lines */
    sweep(u, v); /* and
    another */
    sweep(v, u); // one that goes on \
    lines = 0;
    lines += __LINE__;
  } // the end
  DUMP_INT(__LINE__);
#pragma stencil
  for (int t = 0; t < 20; t++) {
    double first = sweep(u, v), second = sweep(v, u);
    most = first + second + __LINE__;
  }
#pragma stencil
  for (int t = 0; t < 20; t++)
    if (t % 2) sweep(v, u); else
#line 500
      sweep(u, v);
  DUMP_INT(__LINE__);
  DUMP_INT(lines);
  DUMP_INT((int)most);
  DUMP(u, N);
}
