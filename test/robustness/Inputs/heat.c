// A region whose steps can be tiled or skipped, and the same loop as written.
#include "heat.h"
#include "probe.h"
#include <math.h>
#include <sys/mman.h>
#include <unistd.h>

static void sweep(int n, const double *u, double *v) {
  for (int i = 1; i < n - 1; i++)
    for (int j = 1; j < n - 1; j++)
      v[i * n + j] = 0.2 * (u[i * n + j] + u[(i - 1) * n + j] + u[(i + 1) * n + j] +
                            u[i * n + j - 1] + u[i * n + j + 1]);
}

void advance(int n, int steps, double *u, double *v) {
#pragma stencil
  for (int t = 0; t < steps; t++) {
    sweep(n, u, v);
    double *old = u;
    u = v, v = old;
  }
}

void advance_plainly(int n, int steps, double *u, double *v) {
  for (int t = 0; t < steps; t++)
    sweep(n, t % 2 ? v : u, t % 2 ? u : v);
}

void require_close(int n, const double *got, const double *wanted) {
  for (int k = 0; k < n * n; k++)
    if (!(fabs(got[k] - wanted[k]) <= 1e-12)) {
      fprintf(stderr, "cell %d is %.17g, not %.17g\n", k, got[k], wanted[k]);
      abort();
    }
}

// One array ends at a page that cannot be touched, and the other starts at one.
void check_heat(int n, int steps, int seed) {
  const size_t page = sysconf(_SC_PAGESIZE), bytes = sizeof(double) * n * n;
  const size_t room = (bytes + page - 1) / page * page;
  char *memory = mmap(0, 2 * room + page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  mprotect(memory + room, page, PROT_NONE);
  double *u = (double *)(memory + room - bytes), *v = (double *)(memory + room + page);
  FILL(u, n * n, seed, 0, 1);
  FILL(v, n * n, seed, 0, 1);
  double *plain_u = grid(n * n, seed, 0, 1), *plain_v = grid(n * n, seed, 0, 1);
  advance(n, steps, u, v);
  advance_plainly(n, steps, plain_u, plain_v);
  require_close(n, u, plain_u);
  require_close(n, v, plain_v);
  munmap(memory, 2 * room + page);
  free(plain_u), free(plain_v);
}
