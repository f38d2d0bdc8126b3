// Instantiations that cannot be told apart, or cannot share a text, run as
// written.
// RUN: stencilc %s -o %t.cpp -- %probe 2>&1 | FileCheck %s
// RUN: %same-as-plain --exact --expect=any %s
#include "probe.h"
#include <utility>

constexpr int Size = 5000;

template <class Rule> void apply(double *u, double *v, Rule rule) {
  // CHECK: :[[@LINE+2]]:3: warning: {{.*}} differ only in an argument that cannot be written out{{.*}} [template]
#pragma stencil
  for (int t = 0; t < 20; t++) {
    for (int i = 1; i < Size - 1; i++)
      v[i] = rule(u[i - 1], u[i + 1]);
    std::swap(u, v);
  }
}

template <int Radius> int counted(double *u, double *v) {
  static int calls;
  // CHECK: :[[@LINE+2]]:3: warning: {{.*}} its body has a static variable [template]
#pragma stencil
  for (int t = 0; t < 20; t++) {
    for (int i = Radius; i < Size - Radius; i++)
      v[i] = 0.5 * (u[i - Radius] + u[i + Radius]);
    std::swap(u, v);
  }
  return ++calls;
}

template <class Real> void unused(Real *u) {
  // CHECK: :[[@LINE+2]]:3: warning: {{.*}} no instantiation {{.*}} [template]
#pragma stencil
  for (int t = 0; t < 20; t++)
    for (int i = 1; i < Size; i++)
      u[i] += u[i - 1];
}

// One instantiation is optimised, and the other keeps the body as written.
template <bool IsNoisy> void mixed(double *u, double *v) {
#pragma stencil
  for (int t = 0; t < 20; t++) {
    for (int i = 1; i < Size - 1; i++)
      // CHECK: :[[@LINE+1]]:{{.*}} 'rand' gives numbers that depend on the order of the points
      v[i] = 0.5 * (u[i - 1] + u[i + 1]) + (IsNoisy ? rand() % 2 : 0);
    std::swap(u, v);
  }
}
// CHECK-NOT: warning

int main() {
  double *u = grid(Size, 1, 0, 1), *v = grid(Size, 2, 0, 1);
  apply(u, v, [](double l, double r) { return 0.5 * (l + r); });
  apply(u, v, [](double l, double r) { return 0.7 * l + 0.3 * r; });
  counted<1>(u, v), counted<2>(u, v);
  mixed<true>(u, v), mixed<false>(u, v);
  DUMP(u, Size);
}
