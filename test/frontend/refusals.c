// Each refusal has an id, a place and a cause, and the program still builds.
// The remedies are tested in test/remedies.
// RUN: stencil-cc -fopenmp -c %s -o %t.o 2>&1 | FileCheck %s --implicit-check-not=warning:
#include <stdlib.h>

#define SWAP(a, b) do { double *old = a; a = b; b = old; } while (0)

void carried_scalar(double *u, int n, int steps) {
#pragma stencil
  for (int t = 0; t < steps; t++) {
    double left = 0;
    // CHECK: :[[@LINE+1]]:5: warning: stencil left as written: 'left' carries a value from one point of this sweep to the next [carried-scalar]
    for (int i = 1; i < n - 1; i++) {
      left = 0.5 * left + u[i];
      u[i] = left + u[i + 1];
    }
  }
}

void control_flow(double *u, int n, int steps) {
#pragma stencil
  for (int t = 0; t < steps; t++)
    for (int i = 1; i < n - 1; i++) {
      if (u[i] < 0)
        // CHECK: :[[@LINE+1]]:9: warning: stencil left as written: this can end a sweep early [control-flow]
        break;
      u[i] = u[i - 1] + u[i + 1];
    }
}

static void drive(double *u, int n) {
  static _Thread_local double time;
  time += 0.001;
  for (int i = 1; i < n - 1; i++)
    u[i] += time;
}
void hidden_variable(double *u, int n, int steps) {
  // CHECK: :[[@LINE+2]]:3: warning: stencil left as written: 'time' cannot be named here [hidden-variable]
#pragma stencil
  for (int t = 0; t < steps; t++)
    drive(u, n);
}

// CHECK: :[[@LINE+1]]:55: warning: stencil left as written: 'power' is recursive, or more than 32 calls deep [limit]
static double power(double x, int k) { return k ? x * power(x, k - 1) : 1; }
void limit(double *u, int n, int k, int steps) {
#pragma stencil
  for (int t = 0; t < steps; t++)
    for (int i = 1; i < n - 1; i++)
      u[i] = power(u[i - 1] + u[i + 1], k);
}

void loop_form(double *u, int n, int steps) {
#pragma stencil
  for (int t = 0; t < steps; t++)
    // CHECK: :[[@LINE+1]]:5: warning: stencil left as written: the number of times that this loop runs is not known as it starts [loop-form]
    for (int i = 1; i < n - 1; i *= 2)
      u[i] = u[i - 1] + u[i + 1];
}

void loop_order(int n, double u[n][n], int steps) {
#pragma stencil
  for (int t = 0; t < steps; t++)
    for (int i = 1; i < n - 1; i++) {
      for (int j = 1; j < n - 1; j++)
        u[i][j] = u[i - 1][j] + u[i + 1][j];
      for (int j = 1; j < n - 1; j++)
        // CHECK: :[[@LINE+1]]:9: warning: stencil left as written: this and line [[@LINE-2]] touch 'u' in an order that separate sweeps would change [loop-order]
        u[i][j] *= 0.5;
    }
}

#define STEP for (int i = 1; i < n - 1; i++) u[i] = u[i - 1] + u[i + 1]; n--
void macro_statement(double *u, int n, int steps) {
  // CHECK: :[[@LINE+2]]:3: warning: stencil left as written: the loop or its body is only part of what a macro expands to [macro-statement]
#pragma stencil
  for (int t = 0; t < steps; t++)
    STEP;
}

double no_sweep(double x, int steps) {
  // CHECK: :[[@LINE+2]]:3: warning: stencil left as written: the loop holds no sweep over an array [no-sweep]
#pragma stencil
  for (int t = 0; t < steps; t++)
    x = 0.5 * x + 1;
  return x;
}

void offload(double *u, double *v, int n, int steps) {
#pragma stencil
  for (int t = 0; t < steps; t++) {
    // CHECK: :[[@LINE+2]]:5: warning: stencil left as written: an OpenMP directive sends this to a device [offload]
#pragma omp target teams distribute parallel for map(u[:n], v[:n])
    for (int i = 1; i < n - 1; i++)
      v[i] = u[i - 1] + u[i + 1];
    SWAP(u, v);
  }
}

void opaque_call(double *u, int n, int steps) {
#pragma stencil
  for (int t = 0; t < steps; t++)
    for (int i = 1; i < n - 1; i++)
      // CHECK: :[[@LINE+1]]:36: warning: stencil left as written: 'rand' gives numbers that depend on the order of the points [opaque-call]
      u[i] = u[i - 1] + u[i + 1] + rand();
}

void openmp_team(double *u, double *v, int n, int steps) {
#pragma omp parallel firstprivate(u, v)
  {
    // CHECK: :[[@LINE+2]]:5: warning: stencil left as written: an OpenMP team runs this, and no 'omp for' divides every step [openmp-team]
#pragma stencil
    for (int t = 0; t < steps; t++) {
#pragma omp single
      for (int i = 1; i < n - 1; i++)
        v[i] = u[i - 1] + u[i + 1];
      SWAP(u, v);
    }
  }
}

double *kept;
static void smooth(double *u, int n) {
  for (int i = 1; i < n - 1; i++) {
    // CHECK: :[[@LINE+1]]:{{[0-9]+}}: warning: stencil left as written: this allocation is not freed within its sweep [scratch-array]
    kept = malloc(sizeof *kept);
    u[i] = *kept = u[i - 1] + u[i + 1];
  }
}
void scratch_array(double *u, int n, int steps) {
#pragma stencil
  for (int t = 0; t < steps; t++)
    smooth(u, n);
}

void subscript(double *u, const int *left, int n, int steps) {
#pragma stencil
  for (int t = 0; t < steps; t++)
    for (int i = 1; i < n - 1; i++)
      // CHECK: :[[@LINE+1]]:14: warning: stencil left as written: 'u' is indexed by values from 'left[]' [subscript]
      u[i] = u[left[i]] + u[i + 1];
}

void table_size(double *u, const double *rate, const int *kind, int n, int steps) {
#pragma stencil
  for (int t = 0; t < steps; t++)
    for (int i = 1; i < n - 1; i++)
      // CHECK: :[[@LINE+1]]:14: warning: stencil left as written: the size of 'rate' is not known, so it may overlap a grid [table-size]
      u[i] = rate[kind[i]] * (u[i - 1] + u[i + 1]);
}

void unsupported_code(double *u, int n, int steps) {
#pragma stencil
  for (int t = 0; t < steps; t++)
    for (int i = 1; i < n - 1; i++) {
      // CHECK: :[[@LINE+1]]:7: warning: stencil left as written: inline assembly is not modelled [unsupported-code]
      __asm__ volatile("");
      u[i] = u[i - 1] + u[i + 1];
    }
}

void unsupported_type(long double *u, int n, int steps) {
#pragma stencil
  for (int t = 0; t < steps; t++)
    for (int i = 1; i < n - 1; i++)
      // CHECK: :[[@LINE+1]]:7: warning: stencil left as written: values of type 'long double' are not modelled [unsupported-type]
      u[i] = u[i - 1] + u[i + 1];
}

double analysis_limit(int n, double u[n][n], int steps) {
  double total = 0;
  // CHECK: :[[@LINE+2]]:3: warning: stencil left as written: 'exact' cannot keep the rounding of the sum 'total' [analysis-limit]
#pragma stencil exact
  for (int t = 0; t < steps; t++)
    for (int i = 1; i < n - 1; i++) {
      double row = 0;
      for (int j = 1; j < n - 1; j++)
        row += u[i][j] = u[i][j - 1] + u[i][j + 1];
      total += row;
    }
  return total;
}
