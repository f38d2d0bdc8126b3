// std::complex, in vectors that are swapped and assigned.
// GCC 12 fuses complex products when it vectorises them, whatever the flags say.
// RUN: %same-as-plain -fno-tree-vectorize --exact --expect=tiled --strategy=partial-diamond --threads=2 %s -- 503 9
#include "probe.h"
#include <complex>
#include <vector>

template <typename Real> static void fill(std::vector<std::complex<Real>> &u) {
  for (size_t i = 0; i < u.size(); i++)
    u[i] = {Real(noise(i, 1) - 0.5), Real(i % 7 ? noise(i, 2) - 0.5 : -0.0)};
}

int main(int argc, char **argv) {
  const int n = ARG(1), steps = ARG(2);
  std::vector<std::complex<double>> u(n), v(n);
  std::vector<std::complex<float>> f(n), g(n);
  fill(u);
  fill(f);
  const std::complex<double> unit(0, 1), rate(0.1, noise(1, 1) / 10);
#pragma stencil
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < n - 1; i++)
      v[i] = u[i] * std::exp(unit * std::norm(u[i])) +
             rate * (u[i - 1] - 2.0 * u[i] + u[i + 1]) / (1.0 + std::abs(u[i])) -
             std::polar(0.01, u[i].real());
    u.swap(v);
  }
  DUMP(reinterpret_cast<double *>(u.data()), 2 * n);
#pragma stencil
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < n - 1; i++) {
      g[i] = f[i - 1] * std::conj(f[i + 1]);
      g[i] += 0.5f - f[i];
      g[i] *= 0.5f;
    }
    f = g;
  }
  DUMP(reinterpret_cast<float *>(f.data()), 2 * n);
}
