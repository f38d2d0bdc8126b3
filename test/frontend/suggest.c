// --suggest offers time loops, near misses included, and no other loop.
// RUN: stencilc --suggest --report=json %s 2> %t.err > %t.json
// RUN: python3 %S/Inputs/offered.py %s %t.json
// The list on the screen is short, and starts with the most work.
// RUN: grep -v "left as written, as asked" %t.err | FileCheck %s
// CHECK: remark: 1. with '#pragma stencil', this loop in 'shots' would be tiled across steps
// CHECK: remark: 5.
// CHECK-NOT: remark:
// CHECK: note: and {{[0-9]+}} more, which --report=json lists
int rand(void);
void save(const double *);

void initialise(int n, double u[n][n], double v[n][n], double w[n][n][n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      u[i][j] = i + j;
  for (int i = 1; i < n - 1; i++)
    for (int j = 1; j < n - 1; j++)
      v[i][j] = u[i - 1][j] + u[i][j + 1];
  for (int i = 1; i < n; i++)
    for (int j = 1; j < n; j++)
      u[i][j] += u[i - 1][j] + u[i][j - 1];
  for (int k = 1; k < n - 1; k++)
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++)
        w[k][i][j] = w[k - 1][i][j + 1] + w[k + 1][i - 1][j];
}

void output(int n, int steps, double u[n][n], double curl[n][n]) {
  for (int step = 0; step < steps; step++) {
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++)
        curl[i][j] = step * (u[i + 1][j] - u[i][j - 1]);
    save(curl[0]);
  }
}

static void react(int species, int substeps, double *y) {
  for (int step = 0; step < substeps; step++)
    for (int k = 1; k < species - 1; k++)
      y[k] += 0.1 * (y[k - 1] - y[k + 1]);
}

void insidePoints(int n, int species, double u[n][n], double *y) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      y[0] = u[i][j];
      react(species, 50, y);
      u[i][j] = y[1];
    }
  for (int i = 0; i < n; i++) {
    double z[12] = {u[0][i]};
    for (int t = 0; t < 100; t++)
      for (int k = 1; k < 11; k++)
        z[k] = z[k - 1] - z[k + 1];
    u[0][i] = z[1];
  }
}

void inPlace(int n, int count, double *u) {
  for (int k = 0; k < count; k++) // suggestions
    for (int i = 1; i < n - 1; i++)
      u[i] = 0.5 * (u[i - 1] + u[i + 1]);
}

void history(int n, int steps, double u[steps][n]) {
  for (int t = 0; t < steps - 1; t++) // suggestions
    for (int i = 1; i < n - 1; i++)
      u[t + 1][i] = u[t][i - 1] * u[t][i + 1];
}

void noisy(int n, int steps, double *u) {
  for (int t = 0; t < steps; t++) // near_misses
    for (int i = 1; i < n - 1; i++)
      u[i] = u[i - 1] + rand();
}

static void sweep(int n, double from[n][n], double to[n][n]) {
  for (int i = 1; i < n - 1; i++)
    for (int j = 1; j < n - 1; j++)
      to[i][j] = from[i - 1][j] * from[i][j + 1];
}

void shots(int n, int count, int nt, double u[n][n], double v[n][n]) {
  for (int shot = 0; shot < count; shot++) {
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++)
        u[i][j] = i == shot;
    for (int it = 0; it < nt; it++) { // suggestions
      sweep(n, u, v);
      sweep(n, v, u);
    }
    save(u[0]);
  }
}

void projection(int n, int steps, int iterations, double *u, double *p) {
  for (int t = 0; t < steps; t++) { // near_misses
    for (int k = 0; k < iterations; k++) // suggestions
      for (int i = 1; i < n - 1; i++)
        p[i] = 0.5 * (p[i - 1] + p[i + 1]) + u[i];
    for (int i = 1; i < n - 1; i++)
      u[i] -= p[i + 1] - p[i];
  }
}

void marked(int n, int steps, double *u) {
  for (int frame = 0; frame < steps; frame++) {
#pragma stencil strategy(original)
    for (int t = 0; t < steps; t++)
      for (int i = 1; i < n - 1; i++)
        u[i] = 0.5 * (u[i - 1] + u[i + 1]);
  }
}
