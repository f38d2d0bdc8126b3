// Generated C does not compile with flags that change the layout of the
// runtime's types.
// RUN: stencilc %s -o %t.c -- %probe
// RUN: not cc -fshort-enums %probe %t.c %runtime -o %t 2>&1 | grep cannot_be_compiled_with_short_enums
// RUN: not cc -fpack-struct %probe %t.c %runtime -o %t 2>&1 | grep cannot_be_compiled_with_packed_structs
// RUN: not clang -fpack-struct=4 %probe %t.c %runtime -o %t 2>&1 | grep cannot_be_compiled_with_packed_structs

// stencil-cc keeps those flags from the kernels.
// RUN: %same-as-plain --exact --expect=optimized -fshort-enums -fpack-struct %s

// A pragma that the text leaves in force does not reach them either.
// RUN: cc -O1 %probe %s -o %t && %t > %t.plain
// RUN: cc -O1 %probe %t.c %runtime -o %t && %run-optimized %t | grep -v '^stencilc:' | cmp - %t.plain

// A file of another version is rejected, and so is one from before the check.
// RUN: sed 's/define STENCILC_GENERATED_FOR .*/define STENCILC_GENERATED_FOR 1/' %t.c > %t.other.c
// RUN: not cc %probe %t.other.c %runtime -o %t 2>&1 | grep 'another version of stencilc'
// RUN: sed 's|stencilc/generated.h|stencilc/vector.h|' %t.c > %t.other.c
// RUN: not cc %probe %t.other.c %runtime -o %t 2>&1 | grep 'another version of stencilc'
// RUN: not cc %probe %S/Inputs/generated-by-bdcbf78.c %runtime -o %t 2>&1 | grep 'generate it again'
#include "probe.h"

int main(void) {
  const int n = 2000;
  double *u = grid(n, 1, 0, 1), *v = grid(n, 2, 0, 1);
#pragma stencil exact
  for (int t = 0; t < 50; t++) {
    for (int i = 1; i < n - 1; i++)
      v[i] = u[i] + 0.25 * (u[i - 1] - 2 * u[i] + u[i + 1]);
    double *old = u;
    u = v, v = old;
  }
  DUMP(u, n);
}

#pragma pack(1)
