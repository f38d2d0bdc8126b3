// Colours, strides, members of structs and sums in the source's order give the
// same bits in vectors of every width. Arrays end at unreadable pages.
// RUN: for flags in -DSTENCILC_VECTOR_BYTES={16,32} -masm=intel --cc=clang; do \
// RUN:   %same-as-plain --exact --strict --strategy=sweep $flags %s -- 6 133 3 -- 5 34 2 -- 4 3 2; \
// RUN: done
// Some releases of Clang can have the masks of AVX-512 without its widest vectors.
// RUN: if clang -mno-evex512 -E -x c /dev/null > /dev/null 2>&1; then \
// RUN:   %same-as-plain --exact --strict --strategy=sweep --cc=clang -mno-evex512 %s -- 6 133 3; \
// RUN: fi
// RUN: stencilc --exact %s -o - -- %probe | grep -v '^ *//' | FileCheck %s
// CHECK-LABEL: The loop at line
// CHECK:       STENCILC_ALL(
// CHECK:       STENCILC_SPREAD(8,
// CHECK-LABEL: The loop at line
// CHECK:       STENCILC_SPREAD(4,
// CHECK-LABEL: The loop at line
// CHECK:       STENCILC_STORE4_OF8(
// CHECK-LABEL: The loop at line
// CHECK:       _reduce_in_order(
// CHECK:       terms{{.*}}[lane]
#include "guarded.h"

#define ARRAY(T, name, each, low, high) \
  T *name = guarded(each * m * n * sizeof(T), 1); \
  FILL(name, each * m * n, __LINE__, low, high)

int main(int argc, char **argv) {
  int m = ARG(1), n = ARG(2), steps = ARG(3);
  ARRAY(float, p, 1, -1, 1);
  ARRAY(float, q, 1, -1, 1);
  ARRAY(double, u, 1, -1, 1);
  ARRAY(signed char, flag, 1, -3, 90);
  ARRAY(unsigned char, image, 3, 0, 255);
  ARRAY(unsigned char, blurred, 3, 0, 255);

  // Red and black under a mask, in two precisions, with the counter as a value.
#pragma stencil
  for (int t = 0; t < steps; t++)
    for (int colour = 0; colour < 2; colour++)
      for (int i = 1; i < m - 1; i++)
        for (int j = 1; j < n - 1; j++)
          if ((i + j) % 2 == colour && flag[i * n + j] > 0)
            p[i * n + j] = 0.24 * (p[i * n + j - 1] + p[i * n + j + 1] + p[(i - 1) * n + j] +
                                   p[(i + 1) * n + j]) + 1e-3 * j + flag[(i + 1) * n + j];
  DUMP(p, m * n);

  // Interleaved bytes.
#pragma stencil
  for (int t = 0; t < steps; t++) {
    for (int x = 1; x < m * n; x++)
      for (int c = 0; c < 3; c++)
        blurred[3 * x + c] = (3 * image[3 * x + c] + image[3 * (x - 1) + c] + 2) / 4;
    unsigned char *old = image;
    image = blurred, blurred = old;
  }
  DUMP(image, 3 * m * n);

  // A clamp that corrects a store, and a costly arm that few points take.
#pragma stencil
  for (int t = 0; t < steps; t++) {
    for (int x = 1; x < m * n; x++) {
      q[x] = 1.5 * p[x] - 0.25 * p[x - 1];
      if (q[x] > 40)
        q[x] = 40;
    }
    for (int x = 1; x < m * n; x++)
      if (flag[x] < 0)
        p[x] = q[x] / (2.0 + q[x - 1] * q[x - 1]) / (3.0 + u[x]) - u[x - 1] / (2 + u[x]);
  }
  DUMP(p, m * n);
  DUMP(q, m * n);

  // Sums with a condition, two terms at a point, and a wider term.
#pragma stencil
  for (int t = 0; t < steps; t++) {
    double squares = 0;
    float total = 1;
    int count = 0;
    for (int i = 0; i < m; i++)
      for (int j = 0; j < n - 1; j++) {
        double move = 0.1 * (p[i * n + j + 1] - u[i * n + j]);
        u[i * n + j] += move;
        squares += move * move;
        if (flag[i * n + j] > 40) {
          squares += 1 / (2 + q[i * n + j] * move * 1e-3);
          total += move;
          count++;
        }
      }
    printf("%a %a %d\n", squares, total, count);
  }
  DUMP(u, m * n);
}
