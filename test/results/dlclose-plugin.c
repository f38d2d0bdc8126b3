// A plug-in that has skipped steps is unloaded, and its host then uses FFTW.
// RUN: stencil-cc -O2 -fPIC -shared -Xstencilc --strategy=fft -DPLUGIN %s -o %t.so
// RUN: cc %s -o %t -lfftw3 -ldl
// RUN: for n in 1 2; do env OMP_NUM_THREADS=$n STENCILC_LOG=1 %t %t.so 1000 2>&1 | FileCheck %s || exit 1; done
// CHECK: strategy=fft
// CHECK: 0.8231 unloaded done
#ifdef PLUGIN
enum { N = 400 };
static double a[N][N], b[N][N];
double solve(int steps) {
  double (*u)[N] = a, (*v)[N] = b;
  for (int j = 0; j < N; j++) a[0][j] = b[0][j] = 1;
#pragma stencil
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < N - 1; i++)
      for (int j = 1; j < N - 1; j++) v[i][j] = 0.25 * (u[i - 1][j] + u[i + 1][j] + u[i][j - 1] + u[i][j + 1]);
    double (*w)[N] = u; u = v; v = w;
  }
  return u[5][200];
}
#else
#include <dlfcn.h>
#include <fftw3.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
int main(int argc, char **argv) {
  void *h = dlopen(argv[1], RTLD_NOW);
  printf("%.4f ", ((double (*)(int))dlsym(h, "solve"))(atoi(argv[2])));
  dlclose(h);
  printf("%s ", dlopen(argv[1], RTLD_NOW | RTLD_NOLOAD) ? "still-loaded" : "unloaded");
  usleep(100000);
  fftw_complex *x = fftw_alloc_complex(64);
  fftw_destroy_plan(fftw_plan_dft_1d(64, x, x, FFTW_FORWARD, FFTW_ESTIMATE));
  puts("done");
}
#endif
