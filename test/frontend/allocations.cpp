// Vectors that a step makes are temporaries, or take turns with an older one.
// RUN: env STENCILC_STRATEGY=partial-diamond %same-as-plain --exact %s -- 301 9 -- 40 1 2>&1 | FileCheck %s
#include "probe.h"
#include <vector>

using Cells = std::vector<double>;

static Cells filled(int n, int seed) {
  Cells u(n);
  FILL(u.data(), n, seed, 0, 1);
  return u;
}

static Cells stepped(const Cells &u) {
  Cells v(u.size(), 0.5);
  for (size_t i = 1; i + 1 < u.size(); i++)
    v[i] = u[i] + 0.2 * u[i - 1] * (u[i + 1] - u[i]);
  return v;
}

struct Field {
  int n;
  Cells cells;
};

static int destroyed;
struct Counted {
  Cells cells;
  ~Counted() { destroyed++; }
};

int main(int argc, char **argv) {
  int n = ARG(1), steps = ARG(2);
  Cells u = filled(n, 1);
#pragma stencil
  // CHECK: region={{.*}}allocations.cpp:[[@LINE+1]] strategy=partial-diamond
  for (int t = 0; t < steps; t++)
    u = stepped(u);
  DUMP(u.data(), n);

  const double *seen = nullptr;
#pragma stencil
  // CHECK: region={{.*}}allocations.cpp:[[@LINE+1]] strategy=partial-diamond
  for (int t = 0; t < steps; t++) {
    const Cells old = u;
    seen = old.data();
    for (int i = 1; i < n - 1; i++)
      u[i] = seen[i] * (seen[i - 1] + old[i + 1]) * 0.5;
  }
  DUMP(u.data(), n);

  Field f{n, filled(n, 2)};
#pragma stencil
  // CHECK: region={{.*}}allocations.cpp:[[@LINE+1]] strategy=partial-diamond
  for (int t = 0; t < steps; t++) {
    Field next = f;
    for (int i = 1; i < f.n - 1; i++)
      next.cells[i] = f.cells[i - 1] * f.cells[i + 1] + 0.1;
    f.cells.swap(next.cells);
  }
  DUMP(f.cells.data(), n);

  // The vector grows.
#pragma stencil
  for (int t = 0; t < steps; t++) {
    Cells v(u.size() + 1);
    for (size_t i = 1; i < u.size(); i++)
      v[i] = 0.5 * (u[i - 1] + u[i]);
    u = std::move(v);
  }
  DUMP(u.data(), u.size());

#pragma stencil
  for (int t = 0; t < steps; t++) {
    Counted old{u};
    for (int i = 1; i < n - 1; i++)
      u[i] = old.cells[i - 1] * old.cells[i + 1];
  }
  DUMP(u.data(), n);
  DUMP_INT(destroyed);
}
