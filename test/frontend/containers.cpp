// Standard containers, and accessors over private members.
// RUN: %same-as-plain --exact --strategy=partial-diamond --expect=tiled %s -- 150 41 | FileCheck %s
// CHECK-COUNT-5: steps=41
#include "probe.h"
#include <algorithm>
#include <array>
#include <cmath>
#include <utility>
#include <vector>

static void swapped(int n, int steps) {
  std::vector<double> u(n * n), v(n * n);
  FILL(u, u.size(), 1, 0, 1);
#pragma stencil
  for (int t = 0; t < steps; ++t) {
    for (std::size_t i = 1; i < u.size() - 1; ++i)
      v[i] = std::max(0.1, 0.3 * (u[i - 1] + std::abs(u[i]) + u[i + 1]));
    std::swap(u, v);
  }
  DUMP(u.data(), u.size());
  DUMP(v.data(), v.size());
}

static void assigned(int n, int steps) {
  std::vector<float> u(n * n), v(n * n);
  FILL(u, u.size(), 2, 0, 1);
#pragma stencil
  for (int t = 0; t < steps; ++t) {
    for (int i = 1; i < n - 1; ++i)
      for (int j = 1; j < n - 1; ++j)
        v[i * n + j] = 0.5f * (u[(i - 1) * n + j] + u[i * n + j + 1]);
    u = v;
  }
  DUMP(u.data(), u.size());
}

static void nested(int n, int steps) {
  std::vector<std::vector<double>> u(n, std::vector<double>(n)), v = u;
  for (int i = 0; i < n; ++i)
    FILL(u[i], n, i, 0, 1);
#pragma stencil
  for (int t = 0; t < steps; ++t) {
    for (int i = 1; i < n - 1; ++i)
      for (int j = 1; j < n - 1; ++j)
        v[i][j] = 0.25 * (u[i - 1][j] + u[i + 1][j] + u[i][j - 1] + u[i][j + 1]);
    u.swap(v);
  }
  for (const auto &row : u)
    DUMP(row.data(), n);
}

static void arrays(int steps) {
  static std::array<std::array<double, 90>, 70> u, v;
  const std::array<double, 2> weight = {0.6, 0.2};
  for (int i = 0; i < 70; ++i)
    FILL(u[i], 90, i, 0, 1);
#pragma stencil
  for (int t = 0; t < steps; ++t) {
    for (int i = 1; i < 69; ++i)
      for (int j = 1; j < 89; ++j)
        v[i][j] = weight[0] * u[i][j] + weight[1] * (u[i - 1][j] + u[i][j + 1]);
    for (int i = 1; i < 69; ++i)
      for (int j = 1; j < 89; ++j)
        u[i][j] = v[i][j];
  }
  DUMP(u[0].data(), 70 * 90);
}

class Grid {
public:
  Grid(int rows, int cols) : rows_(rows), cols_(cols), cells_(rows * cols) {
    FILL(cells_, cells_.size(), 3, 0, 1);
  }
  double &operator()(int i, int j) { return cells_[i * cols_ + j]; }
  double operator()(int i, int j) const { return cells_[i * cols_ + j]; }
  int rows() const { return rows_; }
  int cols() const { return cols_; }
  void dump() const { DUMP(cells_.data(), cells_.size()); }

private:
  int rows_, cols_;
  std::vector<double> cells_;
};

static void advance(Grid &to, const Grid &from) {
  for (int i = 1; i < from.rows() - 1; ++i)
    for (int j = 1; j < from.cols() - 1; ++j)
      to(i, j) = 0.25 * (from(i - 1, j) + from(i + 1, j) + from(i, j - 1) + from(i, j + 1));
}

static void accessors(int n, int steps) {
  Grid u(n, n + 3), v(n, n + 3);
#pragma stencil
  for (int t = 0; t < steps; ++t) {
    advance(v, u);
    std::swap(u, v);
  }
  u.dump();
  v.dump();
}

int main(int, char **argv) {
  swapped(ARG(1), ARG(2));
  assigned(ARG(1), ARG(2));
  nested(ARG(1), ARG(2));
  arrays(ARG(2));
  accessors(ARG(1), ARG(2));
}
