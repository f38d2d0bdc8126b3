// Each refusal has an id, a place and a remedy, and the program still builds.
// RUN: stencil-cc -fopenmp -c %s -o %t.o 2>&1 | FileCheck %s --implicit-check-not=warning:
#include <stdlib.h>

#define SWAP(a, b) do { double *old = a; a = b; b = old; } while (0)

void carried_scalar(double *u, int n, int steps) {
#pragma stencil
  for (int t = 0; t < steps; t++) {
    double left = 0;
    // CHECK: :[[@LINE+2]]:5: warning: stencil left as written: 'left' carries a value from one point of this sweep to the next [carried-scalar]
    // CHECK-NEXT: :[[@LINE+1]]:5: note: set it at every point before it is used, or keep its values in an array
    for (int i = 1; i < n - 1; i++) {
      left = 0.5 * left + u[i];
      u[i] = left + u[i + 1];
    }
  }
}

void control_flow(double *u, int n, int steps) {
#pragma stencil
  for (int t = 0; t < steps; t++)
    // CHECK: :[[@LINE+2]]:5: warning: stencil left as written: this sweep can end early [control-flow]
    // CHECK-NEXT: :[[@LINE+1]]:5: note: let every sweep run over its whole range, and test after it
    for (int i = 1; i < n - 1; i++) {
      if (u[i] < 0)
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
  // CHECK: :[[@LINE+3]]:3: warning: stencil left as written: 'time' cannot be named here [hidden-variable]
  // CHECK-NEXT: :[[@LINE+2]]:3: note: give it a name that is visible at the loop, or pass it as an argument
#pragma stencil
  for (int t = 0; t < steps; t++)
    drive(u, n);
}

// CHECK: :[[@LINE+2]]:55: warning: stencil left as written: 'power' is recursive, or more than 32 calls deep [limit]
// CHECK-NEXT: :[[@LINE+1]]:55: note: split the loop's work into smaller sweeps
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
    // CHECK: :[[@LINE+2]]:5: warning: stencil left as written: the number of times that this loop runs is not known as it starts [loop-form]
    // CHECK-NEXT: :[[@LINE+1]]:5: note: step one counter by a constant, up to a bound that is the same in every row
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
        // CHECK: :[[@LINE+2]]:9: warning: stencil left as written: this and line [[@LINE-2]] touch 'u' in an order that separate sweeps would change [loop-order]
        // CHECK-NEXT: :[[@LINE+1]]:9: note: give each of these statements a loop nest of its own
        u[i][j] *= 0.5;
    }
}

#define STEP for (int i = 1; i < n - 1; i++) u[i] = u[i - 1] + u[i + 1]; n--
void macro_statement(double *u, int n, int steps) {
  // CHECK: :[[@LINE+3]]:3: warning: stencil left as written: the loop or its body is no whole statement of this file [macro-statement]
  // CHECK-NEXT: :[[@LINE+2]]:3: note: write the statement in the file itself, or let the macro expand to exactly one statement
#pragma stencil
  for (int t = 0; t < steps; t++)
    STEP;
}

double no_sweep(double x, int steps) {
  // CHECK: :[[@LINE+3]]:3: warning: stencil left as written: the loop holds no sweep over an array [no-sweep]
  // CHECK-NEXT: :[[@LINE+2]]:3: note: put the pragma on the time loop, round the loops over the grid
#pragma stencil
  for (int t = 0; t < steps; t++)
    x = 0.5 * x + 1;
  return x;
}

void offload(double *u, double *v, int n, int steps) {
#pragma stencil
  for (int t = 0; t < steps; t++) {
    // CHECK: :[[@LINE+3]]:5: warning: stencil left as written: this runs on a device [offload]
    // CHECK-NEXT: :[[@LINE+2]]:5: note: remove the offloading directive from this loop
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
      // CHECK: :[[@LINE+2]]:36: warning: stencil left as written: 'rand' may have side effects [opaque-call]
      // CHECK-NEXT: :[[@LINE+1]]:36: note: move it out of the sweep, or define it in a file that stencil-cc compiles and links
      u[i] = u[i - 1] + u[i + 1] + rand();
}

void openmp_team(double *u, double *v, int n, int steps) {
#pragma omp parallel firstprivate(u, v)
  {
    // CHECK: :[[@LINE+3]]:5: warning: stencil left as written: an OpenMP team runs this, and no 'omp for' divides every step [openmp-team]
    // CHECK-NEXT: :[[@LINE+2]]:5: note: start the team inside the time loop, with 'omp parallel for' on each sweep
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
    // CHECK: :[[@LINE+2]]:{{[0-9]+}}: warning: stencil left as written: this block outlives its sweep [scratch-array]
    // CHECK-NEXT: :[[@LINE+1]]:{{[0-9]+}}: note: {{.*}}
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
      // CHECK: :[[@LINE+2]]:14: warning: stencil left as written: the subscripts of 'u' do not follow the loop counters [subscript]
      // CHECK-NEXT: :[[@LINE+1]]:14: note: index each array by its loop counters plus constants, in the same order everywhere
      u[i] = u[left[i]] + u[i + 1];
}

void table_size(double *u, const double *rate, const int *kind, int n, int steps) {
#pragma stencil
  for (int t = 0; t < steps; t++)
    for (int i = 1; i < n - 1; i++)
      // CHECK: :[[@LINE+2]]:14: warning: stencil left as written: the size of 'rate' is not known, so it may overlap a grid [table-size]
      // CHECK-NEXT: :[[@LINE+1]]:14: note: declare the table as an array with a size, or its pointer restrict
      u[i] = rate[kind[i]] * (u[i - 1] + u[i + 1]);
}

void unsupported_code(double *u, int n, int steps) {
#pragma stencil
  for (int t = 0; t < steps; t++)
    for (int i = 1; i < n - 1; i++) {
      // CHECK: :[[@LINE+2]]:7: warning: stencil left as written: this kind of statement is not modelled [unsupported-code]
      // CHECK-NEXT: :[[@LINE+1]]:7: note: write it with plain arithmetic, or move it out of the sweep
      __asm__ volatile("");
      u[i] = u[i - 1] + u[i + 1];
    }
}

void unsupported_type(long double *u, int n, int steps) {
#pragma stencil
  for (int t = 0; t < steps; t++)
    for (int i = 1; i < n - 1; i++)
      // CHECK: :[[@LINE+2]]:7: warning: stencil left as written: values of type 'long double' are not modelled [unsupported-type]
      // CHECK-NEXT: :[[@LINE+1]]:7: note: use float, double or an integer type
      u[i] = u[i - 1] + u[i + 1];
}

double analysis_limit(int n, double u[n][n], int steps) {
  double total = 0;
  // CHECK: :[[@LINE+3]]:3: warning: stencil left as written: 'exact' cannot keep the rounding of the sum 'total' [analysis-limit]
  // CHECK-NEXT: :[[@LINE+2]]:3: note: simplify the loop, or split it into several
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
