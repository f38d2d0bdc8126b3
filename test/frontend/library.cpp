// Whole arrays and vectors as values, and the library's ways to reach them.
// RUN: %same-as-plain -O1 --strict --strategy=rect --expect=rect --exact -std=c++17 %s | FileCheck %s
// RUN: stencilc --explain-all %s -- %probe 2>&1 | grep -c 'fft applies' | grep -x 5
// CHECK-COUNT-6: steps=9 seconds=
#include "probe.h"
#include <algorithm>
#include <array>
#include <utility>
#include <vector>

#define INTERIOR for (int i = 1; i < m - 1; i++) for (int j = 1; j < n - 1; j++)
using Vector = std::vector<double>;

static void algorithms(int m, int n, Vector &u, Vector &v) {
#pragma stencil
  for (int t = 0; t < 9; t++) {
    std::fill(v.begin(), v.end(), 0.5);
    INTERIOR {
      double sum = 0;
      for (int d : {-1, 1})
        sum += u[(i + d) * n + j] + u[i * n + j + d];
      v[i * n + j] = sum / 4;
    }
    std::copy(v.begin(), v.end(), u.begin());
  }
}

static void ends(Vector &u, Vector &v) {
#pragma stencil
  for (int t = 0; t < 9; t++) {
    for (size_t i = 1; i < u.size() - 1; i++)
      v[i] = 0.5 * (u[i - 1] + u[i + 1]);
    v.front() = v[1], v.back() = 0;
    u.swap(v);
  }
}

struct Grid {
  int m, n;
  Vector cells;
  double &operator()(int i, int j) { return cells[i * n + j]; }
};

static void assigned(Grid &u, Grid &v) {
  static constexpr std::array<std::pair<int, int>, 4> Steps{{{0, 1}, {1, 0}, {0, -1}, {-1, 0}}};
#pragma stencil
  for (int t = 0; t < 9; t++) {
    for (int i = 1; i < u.m - 1; i++)
      for (int j = 1; j < u.n - 1; j++) {
        double sum = 0;
        for (auto [a, b] : Steps)
          sum += u(i + a, j + b);
        v(i, j) = sum / 4;
      }
    u = v;
  }
}

static void offsets(int m, int n, double *u, double *v) {
  const int away[] = {1, -1, n, -n};
#pragma stencil
  for (int t = 0; t < 9; t++) {
    INTERIOR {
      double sum = 0;
      for (int k = 0; k < 4; k++)
        sum += u[i * n + j + away[k]];
      v[i * n + j] = sum / 4;
    }
    std::swap(u, v);
  }
}

static void arrays() {
  const int m = 40, n = 50;
  static std::array<std::array<float, n>, m> u, v;
  for (int i = 0; i < m; i++)
    FILL(u[i], n, i, 0, 1);
#pragma stencil
  for (int t = 0; t < 9; t++) {
    INTERIOR v[i][j] = 0.25f * (u[i - 1][j] + u[i + 1][j] + u[i][j - 1] + u[i][j + 1]);
    u = v;
  }
  DUMP(u[0].data(), m * n);

  static std::array<double, 2000> a, b;
  FILL(a, 2000, 1, 0, 1);
#pragma stencil
  for (int t = 0; t < 9; t++) {
    for (int i = 1; i < 1999; i++)
      b[i] = std::max({a[i - 1], a[i], a[i + 1]}) - 0.1;
    std::swap(a, b);
  }
  DUMP(a.data(), 2000);
  DUMP(b.data(), 2000);
}

int main() {
  Grid u{30, 41, Vector(30 * 41)}, v = u;
  FILL(u.cells, 30 * 41, 1, 0, 1);
  algorithms(u.m, u.n, u.cells, v.cells);
  ends(u.cells, v.cells);
  assigned(u, v);
  offsets(u.m, u.n, u.cells.data(), v.cells.data());
  arrays();
  DUMP(u.cells.data(), 30 * 41);
  DUMP(v.cells.data(), 30 * 41);
}
