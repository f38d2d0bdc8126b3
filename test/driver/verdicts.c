// Each marked loop gets one verdict. One that falls short is a warning.
// RUN: stencil-cc -c %s -o %t.o 2>&1 | FileCheck %s --implicit-check-not=warning: --implicit-check-not=remark:
// RUN: stencil-cc -Xstencilc --quiet -c %s -o %t.o 2>&1 | count 0
// RUN: stencilc --report=json --quiet %s | grep -o '"verdict": "[a-z-]*' | cut -d'"' -f4 | xargs \
// RUN:   | grep -x 'skipped tiled tiled-within-step swept left tiled-within-step left swept swept swept left'

// An error is never silenced.
// RUN: not stencilc --strict --quiet %s 2>&1 | FileCheck %s --check-prefix=STRICT --implicit-check-not=remark:
// STRICT: error: stencil left as written: 'rand'
// STRICT: error: '#pragma stencil' marks nothing
// STRICT-NOT: scop
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define SWAP(a, b) do { double *old = a; a = b; b = old; } while (0)

void skipped(int n, int steps, double *u, double *v) {
  // CHECK: :[[@LINE+2]]:3: remark: stencil fast-forwarded where steps can be skipped accurately, and otherwise tiled across steps
#pragma stencil
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < n - 1; i++)
      v[i] = 0.5 * u[i] + 0.25 * (u[i - 1] + u[i + 1]);
    SWAP(u, v);
  }
}

void tiled(int n, int steps, double *u, double *v) {
  // CHECK: :[[@LINE+2]]:3: remark: stencil tiled across steps{{$}}
#pragma stencil
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < n - 1; i++)
      v[i] = u[i - 1] * u[i + 1];
    SWAP(u, v);
  }
}

void within_a_step(int n, int steps, double *u, double *f) {
  double dt = 0.1;
#pragma stencil
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < n; i++)
      f[i] = u[i] * u[i] - u[i - 1] * u[i - 1];
    double speed = 1;
    // CHECK: :[[@LINE+2]]:5: remark: stencil tiled within a step: 'dt' needs the whole of the step before [global-value]
    // CHECK-NEXT: note: there is no remedy
    for (int i = 1; i < n - 1; i++) {
      u[i] -= dt * (f[i] + f[i + 1]);
      speed = fmax(speed, u[i]);
    }
    dt = 0.1 / speed;
  }
}

void swept(int n, int steps, double *u, double *v) {
  double dt = 0.1;
#pragma stencil
  for (int t = 0; t < steps; t++) {
    double speed = 1;
    // CHECK: :[[@LINE+1]]:5: warning: stencil only swept: 'dt' needs the whole of the step before [global-value]
    for (int i = 1; i < n - 1; i++) {
      v[i] = u[i] - dt * u[i] * (u[i] - u[i - 1]);
      speed = fmax(speed, v[i]);
    }
    dt = 0.1 / speed;
    SWAP(u, v);
  }
}

static double noise(void) { return rand(); }

void left(int n, int steps, double *u, double *v) {
  // A cause outside the loop's text names the loop.
  // CHECK: :[[@LINE-4]]:36: warning: stencil left as written: 'rand'
  // CHECK: :[[@LINE+2]]:3: note: the marked loop is here
#pragma stencil
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < n - 1; i++)
      v[i] = u[i - 1] + u[i + 1] + noise();
    SWAP(u, v);
  }
}

void inner_iteration(int n, int steps, double (*p)[n], double (*q)[n]) {
  // CHECK: remark: stencil tiled within a step (across the iterations at line [[@LINE+3]]
#pragma stencil
  for (int t = 0; t < steps; t++) {
    for (int k = 0; k < steps; k++)
      for (int i = 1; i < n - 1; i++)
        for (int j = 1; j < n - 1; j++)
          p[i][j] = p[i - 1][j] * p[i + 1][j] + q[i][j];
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++)
        q[i][j] = p[i][j + 1] - p[i][j - 1];
  }
}

// A tiled loop over sources does not make up for the sweep.
void only_sources(int n, int steps, int count, double (*u)[n], double (*v)[n], double (*w)[n]) {
#pragma stencil
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++)
        // CHECK: :[[@LINE+1]]:{{[0-9]+}}: warning: stencil left as written: 'rand'
        v[i][j] = u[i - 1][j] + u[i + 1][j] + rand();
    for (int k = 0; k < count; k++)
      for (int i = 0; i < 4; i++)
        for (int j = 0; j < count; j++)
          u[i][j] += w[i][j];
  }
}

void writes_the_grid(int n, int steps, double *u, double *v, FILE *out) {
#pragma stencil
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < n - 1; i++)
      for (int j = 0; j < n; j++)
        v[i * n + j] = u[(i - 1) * n + j] * u[(i + 1) * n + j];
    SWAP(u, v);
    // CHECK: :[[@LINE+1]]:5: warning: stencil only swept: {{.*}}'fwrite'
    fwrite(u, sizeof *u, n * n, out);
  }
}

void on_request(int n, int steps, double *u, double *v) {
  // CHECK: :[[@LINE+2]]:3: remark: stencil swept, as asked
#pragma stencil strategy(sweep)
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < n - 1; i++)
      v[i] = u[i - 1] + u[i + 1];
    SWAP(u, v);
  }
  // CHECK: :[[@LINE+2]]:3: remark: stencil swept, as asked
#pragma stencil tile(1, 100)
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < n - 1; i++)
      v[i] = u[i - 1] * u[i + 1];
    SWAP(u, v);
  }
  // CHECK: :[[@LINE+2]]:3: remark: stencil left as written, as asked
#pragma stencil strategy(original)
  for (int t = 0; t < steps; t++)
    for (int i = 1; i < n - 1; i++)
      u[i] = u[i - 1] + u[i + 1];
}

void marks_nothing(int n, double *u, double *v) {
  // CHECK: :[[@LINE+1]]:9: warning: '#pragma Stencil' marks nothing [idle-pragma]
#pragma Stencil
  for (int i = 0; i < n; i++)
    u[i] = 0;
  // CHECK: :[[@LINE+1]]:1: warning: '#pragma stencil' marks nothing: no loop follows it [idle-pragma]
#pragma stencil
  u[0] = 1;
  // CHECK: :[[@LINE+1]]:1: warning: '#pragma scop' marks nothing: it holds no loop over time [idle-pragma]
#pragma scop
  for (int i = 1; i < n - 1; i++)
    v[i] = 1 + 0.5 * (u[i - 1] + u[i + 1]);
  for (int i = 1; i < n - 1; i++)
    u[i] = 0.5 * (v[i - 1] + v[i + 1]);
#pragma endscop
}
