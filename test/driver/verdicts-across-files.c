// A loop's verdict counts the functions that it calls, and not those of other loops.
// RUN: stencil-cc -c -DSWEEPS %s -o %t.sweeps.o && stencil-cc -c %s -o %t.o
// RUN: stencil-cc %t.o %t.sweeps.o -o %t 2>&1 | grep -o ': [a-z]*: stencil [a-z ]*' | FileCheck %s
// CHECK:      remark: stencil tiled within a step
// CHECK-NEXT: warning: stencil only swept
// CHECK-NEXT: warning: stencil left as written
#include <unistd.h>

enum { N = 9000 };
void both(double *u, double *v), one(double *u, double *v), scatter(double *u, double *v, int *to);

#ifdef SWEEPS
void both(double *u, double *v) {
  sync();
  for (int i = 1; i < N - 1; i++)
    v[i] = u[i - 1] * u[i + 1];
  for (int i = 1; i < N - 1; i++)
    u[i] = v[i - 1] * v[i + 1];
  sync();
}

void one(double *u, double *v) {
  sync();
  for (int i = 1; i < N - 1; i++)
    v[i] = u[i - 1] * u[i + 1];
  sync();
}

void scatter(double *u, double *v, int *to) {
  sync();
  for (int i = 1; i < N - 1; i++)
    v[to[i]] += u[i - 1] * u[i + 1];
  sync();
}
#else
double u[N], v[N];
int to[N];

int main(void) {
#pragma stencil
  for (int t = 0; t < 10; t++)
    both(u, v);
#pragma stencil
  for (int t = 0; t < 10; t++)
    one(u, v);
#pragma stencil
  for (int t = 0; t < 10; t++)
    scatter(u, v, to);
}
#endif
