// Whether `char` is signed depends on the target and the flags.
// RUN: stencil-cc -O2 -funsigned-char %s -o %t && %run-optimized %t | FileCheck %s
// RUN: stencilc %s -o %t.c -- -funsigned-char
// RUN: cc -O2 -funsigned-char %t.c %runtime -o %t && %run-optimized %t | FileCheck %s
// CHECK: {{^}}150{{$}}

// RUN: not cc -fsigned-char -c %t.c %runtime -o %t.o 2>&1 | grep 'saw __CHAR_UNSIGNED__ defined'
// RUN: stencilc %s -o %t.c -- -fsigned-char
// RUN: not cc -funsigned-char -c %t.c %runtime -o %t.o 2>&1 | grep 'saw __CHAR_UNSIGNED__ undefined'

// stencil-cc asks the compiler for its target. This one only says that it is Arm's.
// RUN: printf '#!/bin/sh\ncase "$*" in *-dM*) exec clang --target=aarch64-linux-gnu "$@";; esac\nexec clang -funsigned-char "$@"\n' > %t.cc
// RUN: chmod +x %t.cc && sed 's/^#include.*/int printf(const char *, ...);/' %s > %t.c
// RUN: env STENCILC_CC=%t.cc stencil-cc -O2 %t.c -o %t && %run-optimized %t | FileCheck %s

#include <stdio.h>
enum { N = 50000 };
static char a[N], b[N]; /* grey levels 0 to 255 where char is unsigned */
int main(void) {
  char *u = a, *v = b;
  for (int i = 0; i < N; i++)
    a[i] = b[i] = i % 2 ? 200 : 100;
#pragma stencil exact
  for (int t = 0; t < 50; t++) {
    for (int i = 1; i < N - 1; i++)
      v[i] = (u[i - 1] + 2 * u[i] + u[i + 1]) / 4;
    char *w = u;
    u = v;
    v = w;
  }
  printf("%d\n", u[1000]);
}
