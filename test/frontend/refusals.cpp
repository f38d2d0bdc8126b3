// The refusals that only C++ can cause.
// RUN: stencil-c++ -c %s -o %t.o 2>&1 | FileCheck %s --implicit-check-not=warning:

template <class T> void relax(T *u, int n, int steps) {
  // CHECK: :[[@LINE+3]]:3: warning: stencil left as written: the loop is in a template [template]
  // CHECK-NEXT: :[[@LINE+2]]:3: note: move the loop into a function that is not a template
#pragma stencil
  for (int t = 0; t < steps; t++)
    for (int i = 1; i < n - 1; i++)
      u[i] = u[i - 1] + u[i + 1];
}
template void relax(float *, int, int);
