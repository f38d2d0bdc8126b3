// Cells of one or two bytes get the narrowest lanes that give the same bits,
// whatever values they hold.
// RUN: for flags in -O3 -mno-avx512f -march=x86-64 --cc=clang; do \
// RUN:   %same-as-plain --exact --strict --strategy=sweep $flags %s -- 5 467 2 -- 4 70 3 -- 5 13 2 || exit 1; \
// RUN: done
// RUN: stencilc --exact --dump-ir-after=plan %s -o %t.c -- %probe 2>&1 | FileCheck %s
// RUN: grep -v '^ *//' %t.c | FileCheck %s --check-prefix=TEXT
// TEXT-DAG: enum { lanes = STENCILC_VECTOR_BYTES / 1 };
// TEXT-DAG: STENCILC_SATURATED_SUM(
// TEXT-DAG: STENCILC_ENTRIES(
// TEXT-DAG: STENCILC_LOAD_NARROW(8, 1,
// TEXT-DAG: STENCILC_STORE_NARROW(16, 2,
// The tests of a chain share their sum, so that each neighbour is loaded once.
// RUN: grep -v '^ *//' %t.c | FileCheck %s --check-prefix=SHARED
// SHARED-LABEL: stage13_short(
// SHARED:       STENCILC_LOAD_NARROW(8, 2, &state_p1[x1 + 1]
// SHARED-NOT:   &state_p1[x1 + 1]
// SHARED:       #else
#include "guarded.h"

typedef unsigned char byte;

#define POINTS \
  for (int i = 1; i < m - 1; i++) \
    for (int j = 1, p = i * n + j; j < n - 1; j++, p++)
#define AROUND(a) \
  (a[p - n - 1] + a[p - n] + a[p - n + 1] + a[p - 1] + a[p + 1] + a[p + n - 1] + a[p + n] + a[p + n + 1])
#define RESULT(type, name) GUARDED(type, name, all, 0, 100)

static const byte rule[2][9] = {{0, 0, 0, 1}, {0, 0, 1, 1, 0, 0, 7}};

int main(int argc, char **argv) {
  int m = ARG(1), n = ARG(2), steps = ARG(3), all = m * n, limit = 40 * m - n, states = m + 2;
  GUARDED(byte, alive, all, 0, 1.6);
  GUARDED(byte, pixel, all, 0, 256);
  GUARDED(signed char, state, all, -2.5, 3);
  GUARDED(short, height, all, -32768, 32768);
  // Only the entries that the loop reads exist.
  GUARDED(byte, few, 3, 0, 256);
  // Sums of these are 3 only modulo 256.
  byte *odd = guarded(all, 1);
  for (int p = 0; p < all; p++)
    odd[p] = alive[p] + (pixel[p] < 70 ? 128 : 0);
  RESULT(byte, life); RESULT(byte, ruled); RESULT(byte, picked); RESULT(signed char, fire);
  RESULT(byte, mixed); RESULT(byte, blurred); RESULT(byte, edges); RESULT(short, sand);
  RESULT(byte, bright); RESULT(short, wave); RESULT(byte, faded); RESULT(byte, cycled);
  RESULT(float, shade); RESULT(signed char, chain);

#pragma stencil
  for (int t = 0; t < steps; t++) {
    // CHECK: stage 0 {{.*}} kernel vector narrowed to 1
    POINTS life[p] = AROUND(odd) == 3 || (AROUND(odd) == 2 && odd[p]);
    // CHECK: stage 1 {{.*}} kernel vector narrowed to 1
    POINTS ruled[p] = rule[alive[p]][AROUND(alive)];
    // CHECK: stage 2 {{.*}} kernel vector narrowed to 1
    POINTS if (pixel[p] % 4 != 3) picked[p] = few[pixel[p] & 3];
    // CHECK: stage 3 {{.*}} kernel vector narrowed to 1
    POINTS fire[p] = state[p] != 1 ? state[p] < 0 : state[p - 1] == 2 || state[p + n + 1] == -2 ? 2 : 1;
    // CHECK: stage 4 {{.*}} kernel vector narrowed to 1
    POINTS mixed[p] += (pixel[p] * 3 - ~pixel[p - 1] ^ j + i) << 1 | pixel[p + 1] >> 5 | state[p] / 2;
    // CHECK: stage 5 {{.*}} kernel vector narrowed to 2
    POINTS blurred[p] = (AROUND(pixel) + pixel[p]) / 9;
    // CHECK: stage 6 {{.*}} kernel vector narrowed to 2
    POINTS {
      int slope = abs(pixel[p + 1] - pixel[p - 1]) + 2 * (pixel[p + n] - pixel[p - n]) + state[p];
      edges[p] = slope < 0 ? 0 : slope > 255 ? 255 : slope;
    }
    // CHECK: stage 7 {{.*}} kernel vector narrowed to 2
    POINTS if (height[p] > -999) sand[p] = height[p] % 4 + height[p - 1] / 4 + (height[p + n + 1] >> 3);
    // CHECK: stage 8 {{.*}} kernel vector narrowed to 2
    POINTS bright[p] = (pixel[p] > limit) + 2 * (limit * 300 == state[p] * pixel[p] / 2) + (signed char)pixel[p] / 3;
    // The sum needs more than 16 bits.
    // CHECK: stage 9 {{.*}} kernel vector {{rows|operations}}
    POINTS wave[p] = ((height[p - 1] + height[p + 1]) >> 1) - wave[p] + (limit >> (alive[p] + 2)) +
                     (height[p] >> (states - 3));
    // CHECK: stage 10 {{.*}} kernel vector {{rows|operations}}
    POINTS faded[p] = 0.6f * pixel[p] + 0.2f * (pixel[p - 1] + pixel[p + 1]);
    // CHECK: stage 11 {{.*}} kernel vector {{rows|operations}}
    POINTS cycled[p] = (pixel[p] + 1) % states + height[p] / states + (state[p] ? height[p] % state[p] : 0);
    // An offset into a table is not as wide as a pointer.
    // CHECK: stage 12 {{.*}} kernel vector narrowed to 4
    POINTS shade[p] = 0.5f * shade[p] + rule[1][pixel[p] % 9];
    // CHECK: stage 13 {{.*}} kernel vector narrowed to 2
    POINTS {
      int around = AROUND(state);
      if (state[p] == 1 && (around < 2 || around > 3))
        chain[p] = 0;
      else if (state[p] == 0 && around == 3)
        chain[p] = 1;
      else
        chain[p] = state[p];
    }
  }
  DUMP(life, all); DUMP(ruled, all); DUMP(picked, all); DUMP(fire, all);
  DUMP(mixed, all); DUMP(blurred, all); DUMP(edges, all); DUMP(sand, all);
  DUMP(bright, all); DUMP(wave, all); DUMP(faded, all); DUMP(cycled, all);
  DUMP(shade, all); DUMP(chain, all);
}
