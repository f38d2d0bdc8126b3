// A thread's own copy of a vector, or of an object that holds one, is a work array.
// RUN: stencilc %s -o /dev/null -- %probe -fopenmp 2>&1 | FileCheck %s --implicit-check-not=warning:
// RUN: env STENCILC_STRATEGY=partial-diamond %same-as-plain --exact -fopenmp --threads=1,3 --expect=tiled %s -- 41 57 7
#include "probe.h"
#include <vector>

struct Row {
  explicit Row(int n) : halo(1), cells(n + 2, 0.25) {}
  double &operator()(int j) { return cells[j + halo]; }
  int halo;
  std::vector<double> cells;
};

struct Counted {
  Counted() = default;
  Counted(const Counted &other) : cells(other.cells) { cells[0]++; }
  std::vector<double> cells;
};

static void in_object(int m, int n, int steps, double *u) {
  Row flux(n);
#pragma stencil
  for (int t = 0; t < steps; t++)
#pragma omp parallel for firstprivate(flux)
    for (int i = 0; i < m; i++) {
      for (int j = 0; j < n - 1; j++)
        flux(j) = u[i * n + j + 1] * u[i * n + j];
      for (int j = 1; j < n - 1; j++)
        u[i * n + j] += 0.1 * (flux(j) - flux(j - 1));
    }
  DUMP(flux.cells.data(), n + 2);
}

static void alone(int m, int n, int steps, double *u) {
  std::vector<double> flux(n, 0.5);
#pragma stencil
  for (int t = 0; t < steps; t++)
#pragma omp parallel for firstprivate(flux)
    for (int i = 0; i < m; i++) {
      for (int j = 0; j < n; j++)
        flux[j] = u[i * n + j] * u[i * n + j];
      for (int j = 1; j < n; j++)
        u[i * n + j] -= 0.1 * (flux[j] - flux[j - 1]);
    }
  DUMP(flux.data(), n);
}

// What a row reads depends on which rows its thread has had.
void from_row_to_row(int m, int n, int steps, double *u, std::vector<double> last) {
#pragma stencil
  for (int t = 0; t < steps; t++)
#pragma omp parallel for firstprivate(last)
    // CHECK: :[[@LINE+1]]:{{.*}} warning: {{.*}} [scratch-array]
    for (int i = 0; i < m; i++)
      for (int j = 0; j < n; j++)
        last[j] = u[i * n + j] += last[j];
}

void own_constructor(int n, int steps, double *u, Counted work) {
#pragma stencil
  for (int t = 0; t < steps; t++)
#pragma omp parallel for firstprivate(work)
    // CHECK: :[[@LINE+1]]:{{.*}} warning: {{.*}} own copy of 'work' is not modelled [openmp-clause]
    for (int i = 0; i < n; i++)
      u[i] *= work.cells[0];
}

int main(int, char **argv) {
  int m = ARG(1), n = ARG(2);
  double *u = grid(m * n, 1, 0, 1);
  in_object(m, n, ARG(3), u);
  alone(m, n, ARG(3), u);
  DUMP(u, m * n);
}
