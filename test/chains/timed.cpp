// A divided loop tells the summary when it runs, wherever its text stands and
// however it is left.
// RUN: stencil-c++ -Xstencilc --quiet -O1 -fopenmp -Wall -Wextra -pedantic -Werror %s -o %t
// RUN: env STENCILC_SUMMARY=1 %t 2>&1 | FileCheck %s
#include <vector>

void (*volatile Between)(int) = [](int Step) {
  if (Step == 7)
    throw Step;
};

template <typename Real> void sweep(int N, const Real *From, Real *To) {
  for (int I = 1; I < N - 1; ++I)
    To[I] = From[I - 1] * From[I + 1];
}

template <typename Real> void inTemplate(int N, int Steps) {
  std::vector<Real> U(N), V(N);
#pragma stencil
  // CHECK-DAG: stencilc: {{[^ ]*}}timed.cpp:[[@LINE+1]] 2 {{.*}}%
  for (int T = 0; T < Steps; ++T) {
    sweep(N, U.data(), V.data());
    Between(T);
    sweep(N, V.data(), U.data());
  }
}

void underIf(int N, double *U, double *V) {
  int T = 0;
  if (N > 2)
#pragma stencil
    // CHECK-DAG: stencilc: {{[^ ]*}}timed.cpp:[[@LINE+1]] 1 {{.*}}%
    do
      sweep(N, U, V), Between(T), sweep(N, V, U);
    while (++T < 3);
  else
    U[0] = 1;
}

void inTeam(int N, double *U, double *V) {
#pragma omp parallel num_threads(2)
#pragma stencil
  // CHECK-DAG: stencilc: {{[^ ]*}}timed.cpp:[[@LINE+1]] {{[12]}} {{.*}}%
  for (int T = 0; T < 3; ++T) {
#pragma omp for
    for (int I = 1; I < N - 1; ++I)
      V[I] = U[I - 1] * U[I + 1];
    Between(T);
#pragma omp for
    for (int I = 1; I < N - 1; ++I)
      U[I] = V[I - 1] * V[I + 1];
  }
}

int main() {
  inTemplate<float>(5000, 3);
  try {
    inTemplate<double>(5000, 9);
  } catch (int) {
    std::vector<double> U(5000), V(5000);
    underIf(5000, U.data(), V.data());
    inTeam(5000, U.data(), V.data());
  }
}
