// One build names every obstacle of a loop, the main cause first, and none that
// only follows from another.
// RUN: stencilc --report=json %s 2>&1 >/dev/null | grep ']$' \
// RUN:   | FileCheck %s --implicit-check-not='{{\[[a-z-]+\]$}}'
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define ROWS for (int j = 1; j < n - 1; j++)
#define COLUMNS for (int i = 1; i < n - 1; i++)

void report(const char *format, ...);
void save(int n, double u[n][n]);
int pick(int i);

void four_in_one_sweep(int n, int steps, double u[n][n], double v[n][n], const int *order) {
#pragma stencil
  for (int t = 0; t < steps; t++)
    ROWS COLUMNS {
      // CHECK: :[[@LINE+1]]:{{.*}} warning: {{.*}} 'long double' {{.*}} [unsupported-type]
      long double sum = u[j][i - 1] + u[j][i + 1];
      if (sum < 0)
        // CHECK: :[[@LINE+1]]:9: {{.*}} 'goto' {{.*}} [control-flow]
        goto failed;
      // CHECK: :[[@LINE+2]]:7: {{.*}} 'v' is indexed by values from 'order[]' [subscript]
      // CHECK: :[[@LINE+1]]:30: {{.*}} 'rand' {{.*}} [opaque-call]
      v[j][order[i]] = sum + rand();
    }
failed:;
}

// Neither the subscript that a refused call gives, nor output in some steps, is
// an obstacle.
void no_consequences(int n, int steps, double u[n][n], double v[n][n]) {
#pragma stencil
  for (int t = 0; t < steps; t++) {
    ROWS COLUMNS {
      // CHECK: :[[@LINE+1]]:{{.*}} warning: {{.*}} 'pick' {{.*}} [opaque-call]
      v[j][i] = u[j][pick(i)];
      u[j][i] = v[j][i] * u[j - 1][i];
    }
    if (t % 100 == 0)
      save(n, u);
  }
}

// The progress line is met first, but the time step is what rules out tiles.
void main_cause_first(int n, int steps, double u[n][n], double v[n][n]) {
#pragma stencil
  for (int t = 0; t < steps; t++) {
    report("step %d\n", t);
    double fastest = 0;
    ROWS COLUMNS fastest = fmax(fastest, u[j][i]);
    // CHECK: :[[@LINE+2]]:5: {{.*}} 'fastest', a maximum {{.*}} [reduction-use]
    // CHECK: :[[@LINE-4]]:5: note: also: 'report' {{.*}} [opaque-call]
    ROWS COLUMNS v[j][i] = u[j - 1][i] * u[j][i + 1] / fastest;
    ROWS COLUMNS u[j][i] = v[j][i];
  }
}

// The second and third are found only by modelling what is left of the step.
void beyond_an_early_exit(int n, int steps, double u[n][n], const int *left,
                          const double *rate) {
#pragma stencil
  for (int t = 0; t < steps; t++)
    ROWS COLUMNS {
      if (u[j][i] < 0)
        // CHECK: :[[@LINE+1]]:9: warning: {{.*}} end a sweep early [control-flow]
        break;
      // CHECK: :[[@LINE+1]]:{{.*}} 'u' is indexed by values from 'left[]' [subscript]
      u[j][i] = u[j][left[i]] *
                // CHECK: :[[@LINE+1]]:{{.*}} the size of 'rate' {{.*}} [table-size]
                rate[left[j] + left[i]];
    }
}

// An iteration that is taken for a third axis would be refused for its subscripts.
void inner_iteration(int n, int steps, double u[n][n], double p[n][n]) {
#pragma stencil
  for (int t = 0; t < steps; t++) {
    // CHECK: :[[@LINE+1]]:5: {{.*}} repeats its sweeps within a step [loop-form]
    for (int k = 0; k < steps; k++)
      ROWS COLUMNS p[j][i] = p[j - 1][i] * p[j][i + 1] + u[j][i];
    ROWS COLUMNS u[j][i] -= p[j][i + 1] - p[j][i];
  }
}

// The time step is chosen under a test, in the loop over the patches.
struct Patch {
  int n;
  double *u, *v;
};
void through_a_branch(int count, int steps, const struct Patch *patches) {
#pragma stencil
  for (int t = 0; t < steps; t++) {
    double limit = 1;
    for (int p = 0; p < count; p++) {
      int n = patches[p].n;
      double least = 1;
      ROWS COLUMNS least = fmin(least, patches[p].u[j * n + i]);
      if (least < limit) {
        limit = least;
        report("patch %d\n", p);
      }
    }
    for (int p = 0; p < count; p++) {
      int n = patches[p].n;
      // CHECK: :[[@LINE+4]]:7: {{.*}} 'least', a minimum {{.*}} [reduction-use]
      // CHECK: :[[@LINE-12]]:5: {{.*}} a grid of its own [loop-form]
      // CHECK: :[[@LINE-7]]:9: {{.*}} 'report' {{.*}} [opaque-call]
      // CHECK: :[[@LINE-5]]:5: {{.*}} a grid of its own [loop-form]
      ROWS COLUMNS patches[p].u[j * n + i] += limit * patches[p].v[j * n + i + 1];
    }
  }
}

// A variable that a refused call sets does not come from the previous point.
extern void (*differentiate)();
void set_by_a_call(int n, int steps, double u[n][n]) {
  double slope;
#pragma stencil
  for (int t = 0; t < steps; t++)
    ROWS COLUMNS {
      // CHECK: :[[@LINE+1]]:7: warning: {{.*}} known only at run time [opaque-call]
      differentiate(i, j, &slope);
      u[j][i] += slope;
    }
}
