#include <cstdio>
#include <vector>

namespace heat {
struct Law {
  explicit Law(double Rate);
  double operator()(double X) const;
  double Rate;
};
Law::Law(double Rate) : Rate(Rate) {}
double Law::operator()(double X) const { return Rate * X; }
} // namespace heat

int main() {
  const int N = 50000;
  std::vector<double> U(N), V(N);
  for (int I = 0; I < N; I++)
    U[I] = V[I] = I % 7;
#pragma stencil
  for (int T = 0; T < 20; T++) {
    for (int I = 1; I < N - 1; I++)
      V[I] = U[I] + heat::Law(0.25)(U[I - 1] - 2 * U[I] + U[I + 1]);
    U.swap(V);
  }
  std::printf("middle %.6f\n", U[1000]);
}
