// Vectors and streams of C++ take a value from every step of a time tile.
//
// RUN: %same-as-plain --strategy=diamond --tile=8 --threads=1,3 --expect=tiled %s -- 60 45 | FileCheck %s --implicit-check-not=as-written
// CHECK-COUNT-2: strategy=diamond {{.*}} steps=45
#include "probe.h"
#include <cmath>
#include <iostream>
#include <vector>

using Grid = std::vector<std::vector<double>>;

static double relax(int n, const Grid &u, Grid &v) {
  double sum = 0;
  for (int i = 1; i < n - 1; i++)
    for (int j = 1; j < n - 1; j++) {
      v[i][j] = 0.2 * (u[i - 1][j] + u[i + 1][j] + u[i][j - 1] + u[i][j + 1]) +
                0.1 * u[i][j] * u[i][j];
      sum += std::abs(v[i][j] - u[i][j]);
    }
  std::cout << sum << '\n' << 2 * sum << std::endl;
  return sum;
}

int main(int argc, char **argv) {
  int n = ARG(1), steps = ARG(2);
  Grid u(n, std::vector<double>(n));
  for (int i = 0; i < n; i++)
    FILL(u[i], n, i, 0, 1);
  Grid v = u;
  std::vector<double> sums, probes;
  std::cout.precision(17);
  std::cout << "@ printed -\n";
#pragma stencil
  for (int t = 0; t < steps; t++) {
    probes.emplace_back(u[4][5]);
    double sum = relax(n, u, v);
    std::swap(u, v);
    sums.push_back(sum);
    std::cout << u[n / 2][n / 2] << "\n";
  }
  DUMP(sums.data(), sums.size());
  DUMP(probes.data(), probes.size());
  for (int i = 0; i < n; i++)
    DUMP(u[i].data(), n);
}
