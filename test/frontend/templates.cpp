// Each instantiation of a template gets its own regions.
// RUN: %same-as-plain --exact --strict --strategy=diamond --expect=tiled %s | FileCheck %s
// CHECK-COUNT-12: strategy=diamond
// RUN: env STENCILC_CXX=clang++ stencil-c++ -std=c++17 -Wall -Wextra -Werror -Xstencilc --strict %probe -c %s -o %t.o
#include "probe.h"
#include <utility>
#include <vector>

constexpr int Size = 5000;

template <class Real> static std::vector<Real> cells(int Seed) {
  const double *Values = grid(Size, Seed, 0, 1);
  return {Values, Values + Size};
}

template <class Real> static void show(const std::vector<Real> &Cells) {
  std::vector<double> Wide(Cells.begin(), Cells.end());
  double *cells = Wide.data();
  DUMP(cells, Size);
}

// By type and by number, with a branch that is discarded.
template <class Real, int Radius> void smooth() {
  std::vector<Real> u = cells<Real>(1), v = u;
#pragma stencil
  for (int t = 0; t < 20; t++) {
    for (int i = Radius; i < Size - Radius; i++)
      if constexpr (Radius == 1)
        v[i] = Real(0.25) * (u[i - 1] + u[i + 1]) + Real(0.5) * u[i];
      else
        v[i] = Real(0.5) * (u[i - Radius] + u[i + Radius]);
    std::swap(u, v);
  }
  show(u);
}

// By a class that is declared later, in a member that is defined outside.
template <class Physics> class Solver {
public:
  void run();

private:
  std::vector<double> u = cells<double>(2), v = u;
};

template <class P> void Solver<P>::run() {
#pragma stencil
  for (int t = 0; t < 20; t++) {
    for (int i = 1; i < Size - 1; i++)
      v[i] = u[i] + static_cast<P *>(this)->flux(u[i - 1], u[i], u[i + 1]);
    u.swap(v);
  }
  show(u);
}

struct Heat : Solver<Heat> {
  double rate = 0.2;
  double flux(double l, double c, double r) const { return rate * (l - 2 * c + r); }
};

namespace {
struct Drift : Solver<Drift> {
  double flux(double l, double c, double) const { return 0.3 * (l - c); }
};
} // namespace

// A lambda's type has no name, but the other argument tells these apart.
template <class Real, class Rule> void apply(Rule rule) {
  std::vector<Real> u = cells<Real>(3), v = u;
#pragma stencil
  for (int t = 0; t < 20; t++) {
    for (int i = 1; i < Size - 1; i++)
      v[i] = rule(u[i - 1], u[i + 1]);
    std::swap(u, v);
  }
  show(u);
}

// A generic lambda in a template.
template <int Steps> void nested() {
  const auto run = [](auto u) {
    auto v = u;
#pragma stencil
    for (int t = 0; t < Steps; t++) {
      for (int i = 1; i < Size - 1; i++)
        v[i] = (u[i - 1] + u[i + 1]) / 2;
      std::swap(u, v);
    }
    return u;
  };
  show(run(cells<float>(4)));
  show(run(cells<double>(5)));
}

int main() {
  smooth<double, 1>();
  smooth<float, 1>();
  smooth<double, 2>();
  smooth<float, 3>();
  Heat().run();
  Drift().run();
  apply<double>([](double l, double r) { return 0.5 * (l + r); });
  apply<float>([](float l, float r) { return 0.7f * l + 0.3f * r; });
  nested<19>();
  nested<20>();
}
