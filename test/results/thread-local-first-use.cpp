// A thread-local variable is initialised at its first use, and no sooner.
// RUN: %same-as-plain --exact --expect=any %s
#include <cstdio>
const int N = 30000;
double A[N], B[N];
double first() { return B[100]; }
thread_local double k = first(); // GCC and Clang run this at the first use
int main() {
  A[100] = A[101] = .5;
#pragma stencil
  for (int t = 0; t < 5; t++) {
    for (int i = 1; i < N - 1; i++) B[i] = .4 * (A[i - 1] + A[i + 1]) + A[i] * A[i] * .1;
    for (int i = 1; i < N - 1; i++) A[i] = k * B[i];
  }
  printf("%a %a\n", k, A[100]);
}
