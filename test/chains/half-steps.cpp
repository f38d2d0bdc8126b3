// On a staggered grid, an offset gets a version for each value of its short
// loop, and a chain ends at a barrier that only the first half step has.
// RUN: env STENCILC_STRATEGY=rect %same-as-plain --exact --expect=any %s -- 60 45 3 \
// RUN:   | FileCheck %s --implicit-check-not=index-range --implicit-check-not=no-kernel
// CHECK-COUNT-6: strategy=rect
#include "probe.h"
#include <algorithm>
#include <array>
#include <vector>

class Scheme {
public:
  Scheme(int nx, int ny) : nx(nx), ny(ny), width(nx + 4), height(ny + 4), u(width * height), v(u) {
    FILL(u[0].data(), u.size(), 1, 0.5, 1);
  }

  void run(int steps) {
    double dt = 0;
#pragma stencil
    for (int t = 0; t < steps; t++)
      for (int half = 0; half < 2; half++) {
        wrap();
        const double speed = fastest();
        if (half == 0)
          dt = 0.1 / speed;
        advance(half, dt);
      }
    DUMP(u[0].data(), u.size());
  }

private:
  double &at(int x, int y) { return u[y * width + x][0]; }
  double inside(int x, int y) { return at((x + nx - 2) % nx + 2, (y + ny - 2) % ny + 2); }

  void wrap() {
    for (int y = 0; y < height; y++)
      for (int x = 0; x < 2; x++) {
        at(x, y) = inside(x, y);
        at(nx + 2 + x, y) = inside(nx + 2 + x, y);
      }
    for (int x = 0; x < width; x++)
      for (int y = 0; y < 2; y++) {
        at(x, y) = inside(x, y);
        at(x, ny + 2 + y) = inside(x, ny + 2 + y);
      }
  }

  double fastest() {
    double speed = 0;
    for (int y = 0; y < height; y++)
      for (int x = 0; x < width; x++)
        speed = std::max(speed, at(x, y));
    return speed;
  }

  void advance(int half, double dt) {
    for (int y = 2 - half; y < ny + 2 - half; y++)
      for (int x = 2 - half; x < nx + 2 - half; x++)
        v[y * width + x][0] = 0.5 * (at(x, y) + at(x + 1, y + 1)) - dt * at(x + 1, y) * at(x, y + 1);
    for (int y = 2; y < ny + 2; y++)
      for (int x = 2; x < nx + 2; x++)
        at(x, y) = v[(y - half) * width + x - half][0];
  }

  const int nx, ny, width, height;
  std::vector<std::array<double, 1>> u, v;
};

int main(int, char **argv) {
  Scheme scheme(ARG(1), ARG(2));
  scheme.run(ARG(3));
}
