// Rows that exchange nothing keep their own digits, however far apart in size.
// RUN: stencil-cc -O2 %s -o %t -lm
// RUN: env STENCILC_LOG=1 %t 2> %t.log | FileCheck %s
// RUN: FileCheck %s --check-prefix=LOG < %t.log
// CHECK: species 5 to 7: 24080 24.08 0.02408
// LOG: strategy={{sweep|rect|.*diamond|packed}} {{.*}}not-skipped=needs-relaxed
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv) {
  int n = 1000 + argc, species = 7 + argc;
  double (*u)[n] = calloc(species, sizeof *u), (*v)[n] = calloc(species, sizeof *v);
  /* Molecules per cm3: air in row 0, down to a trace species in row 7. */
  for (int s = 0; s < species; s++)
    for (int i = 1; i < n - 1; i++)
      u[s][i] = 2.5e19 * pow(1e-3, s) * (1 + 0.5 * sin(0.02 * i));
#pragma stencil
  for (int t = 0; t < 20000; t++) {
    for (int s = 0; s < species; s++)
      for (int i = 1; i < n - 1; i++)
        v[s][i] = u[s][i] + 0.25 * (u[s][i - 1] - 2 * u[s][i] + u[s][i + 1]);
    double (*old)[n] = u; u = v; v = old;
  }
  printf("species 5 to 7: %.5g %.5g %.5g\n", u[5][500], u[6][500], u[7][500]);
}
