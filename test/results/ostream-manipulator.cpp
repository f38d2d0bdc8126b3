// A stream manipulator of the user's may read the grid.
// RUN: %same-as-plain --exact %s
#include <iostream>
#include <cmath>
#include <cstdio>
#include <vector>
using Vec = std::vector<double>;

static Vec u(3001), v(3001);
static std::ostream &probe(std::ostream &out) { return out << u[1000] << ' '; }

int main(int argc, char **) {
  int n = 3000 + argc;
  u[1000] = 1;
#pragma stencil
  for (int t = 0; t < 100; t++) {
    for (int i = 1; i < n - 1; i++) v[i] = u[i] + 0.2 * (u[i - 1] - 2 * u[i] + u[i + 1]);
    u.swap(v);
    if (t % 25 == 0) std::cout << probe;
  }
}
