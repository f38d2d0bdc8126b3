// A virtual call gets a version for each overrider. An object whose base is not
// at its start is reached through a thunk, so its loop runs as written.
// RUN: %same-as-plain --exact --strategy=partial-diamond --expect=tiled %s -- 0 -- 1 -- 2 --expect=original
#include "probe.h"

enum { N = 3000 };

struct Scheme {
  virtual ~Scheme() = default;
  virtual double update(const double *u, int i) const { return 0.5 * u[i] * u[i - 1]; }
};
struct Damped : Scheme {
  double rate = 0.25;
  double update(const double *u, int i) const override { return Scheme::update(u, i) + rate * u[i + 1]; }
};
struct Named {
  virtual ~Named() = default;
  double number = 7;
};
struct Shifted : Named, Scheme {
  double rate = 0.5;
  double update(const double *u, int i) const override { return rate * u[i + 1] * u[i]; }
};

int main(int argc, char **argv) {
  Scheme *scheme = ARG(1) == 2 ? static_cast<Scheme *>(new Shifted) : ARG(1) ? new Damped : new Scheme;
  double *u = grid(N, 1, 0.9, 1), *v = grid(N, 2, 0.9, 1);
#pragma stencil
  for (int t = 0; t < 6; t++) {
    for (int i = 1; i < N - 1; i++)
      v[i] = scheme->update(u, i);
    double *old = u;
    u = v, v = old;
  }
  DUMP(u, N);
}
