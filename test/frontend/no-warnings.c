// Kernels that leave some of their names unused compile without warnings.
// RUN: stencilc --strict %s -o %t.c
// RUN: cc -Wall -Wextra -Werror -fsyntax-only -I%root/include %t.c
// RUN: clang -Wall -Wextra -Werror -fsyntax-only -march=native -I%root/include %t.c

void smooth(double *u, double *v, int n, int steps) {
#pragma stencil
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++)
        v[i * n + j] = u[i * n + j - 1] + u[i * n + j] + u[i * n + j + 1] +
                       u[i * n + j - n] + u[i * n + j + n];
    double *old = u; u = v; v = old;
  }
}

static short a[64][64], b[64][64];

void narrow(int n, int steps) {
#pragma stencil
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++)
        b[i][j] = (a[i - 1][j] + a[i][j + 1]) % 7;
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++)
        a[i][j] = b[i][j];
  }
}
