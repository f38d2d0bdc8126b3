// Clang lets no computed goto leave a block that times the loop, so it gets none.
// RUN: env STENCILC_CC=clang stencil-cc -Xstencilc --strict -c %s -o %t.o 2>&1 | grep 'tiled within a step'
int run(int n, double *u, double *v, void (*between)(void), int early) {
  void *next = early ? &&first : &&second;
#pragma stencil
  for (int t = 0; t < 10; t++) {
    between();
    for (int i = 1; i < n - 1; i++)
      v[i] = u[i - 1] * u[i + 1];
    for (int i = 1; i < n - 1; i++)
      u[i] = v[i - 1] * v[i + 1];
    between();
    if (t == 5)
      goto *next;
  }
first:
  return 1;
second:
  return 2;
}
