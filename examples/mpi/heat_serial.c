// Heat spreads through a block from one hot face. heat_slabs.c is the same
// program for a block that fits no single machine.
#include "heat.h"

int main(int argc, char **argv) {
  int planes, n, steps;
  read_sizes(argc, argv, &planes, &n, &steps);
  double(*u)[n][n] = zeros(planes + 2, sizeof *u);
  double(*v)[n][n] = zeros(planes + 2, sizeof *v);
  for (int i = 0; i < planes + 2; i++) {
    fill_plane(*u[i], n, i);
    fill_plane(*v[i], n, i);
  }

#pragma stencil
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i <= planes; i++)
      for (int j = 1; j < n - 1; j++)
        for (int k = 1; k < n - 1; k++)
          v[i][j][k] = 0.4 * u[i][j][k] +
                       0.1 * (u[i - 1][j][k] + u[i + 1][j][k] + u[i][j - 1][k] +
                              u[i][j + 1][k] + u[i][j][k - 1] + u[i][j][k + 1]);
    double(*old)[n][n] = u;
    u = v;
    v = old;
  }

  uint64_t sum = 0;
  for (int i = 1; i <= planes; i++)
    sum += check_plane(*u[i], n, i);
  printf("checksum %016llx\n", (unsigned long long)sum);
}
