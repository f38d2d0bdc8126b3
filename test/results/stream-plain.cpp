// The library's own streams do not keep a loop that prints from being tiled.
// RUN: %same-as-plain --exact --strategy=diamond %s
#include <fstream>
#include <iostream>
#include <sstream>

static double a[30000], b[30000];

static void solve(std::ostream *extra, std::ostream &text) {
  std::ofstream file("/dev/null");
  double *u = a, *v = b;
#pragma stencil
  for (int t = 0; t < 23; t++) {
    for (int i = 1; i < 29999; i++)
      v[i] = 0.4 * (u[i - 1] + u[i + 1]) + 0.1 * u[i] * u[i];
    std::swap(u, v);
    std::cout << "step " << t << std::endl;
    file << t;
    text << t;
    if (extra)
      *extra << t << '\n';
  }
}

int main() {
  std::ostringstream text;
  a[100] = 0.5;
  solve(nullptr, text);
  std::ios::sync_with_stdio(false);
  solve(&std::cout, text);
  std::cout << text.str() << ' ' << std::hexfloat << a[101] << '\n';
}
