// GCC stores this struct's members in another byte order, which Clang ignores.
// RUN: %same-as-plain --exact --cc=gcc --expect=any %s
#include <stdio.h>
enum { N = 2000 };
struct __attribute__((scalar_storage_order("big-endian"))) sample { float speed; }; /* as read from a SEG-Y file */
static struct sample model[N];
static float a[N], b[N];
int main(void) {
  float *u = a, *v = b;
  for (int i = 0; i < N; i++) a[i] = b[i] = i % 7, model[i].speed = 0.25f;
#pragma stencil
  for (int t = 0; t < 50; t++) {
    for (int i = 1; i < N - 1; i++) v[i] = u[i] + model[i].speed * (u[i - 1] - 2 * u[i] + u[i + 1]);
    float *w = u; u = v; v = w;
  }
  printf("%.3f\n", u[1000]);
}
