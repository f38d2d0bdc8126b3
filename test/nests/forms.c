// Further spellings of edges, layers, channels and blocks. All are tiled.
// RUN: %same-as-plain --exact --strategy=partial-diamond --expect=tiled %s -- 61 67 5 -- 48 30 2
#include "probe.h"
#include <string.h>
#define N 96
#define M 80
#define W 10
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define SWAP()                                                                                     \
  {                                                                                                \
    double *old = u;                                                                               \
    u = v, v = old;                                                                                \
  }
#define K(name)                                                                                    \
  static void name(int m, int n, int steps, double *u, double *v, double *p, double *q)
#define STAR(k, n) 0.2 * (u[k] + u[k - 1] + u[k + 1] + u[k - n] + u[k + n]) - 0.1 * u[k] * u[k]
K(const_rows) {
#pragma stencil
  for (int t = 0; t < steps; t++) {
    for (int c = 0; c < N; c++)
      u[c] = u[c + 2 * N];
    for (int c = M * N - N; c < M * N; c++)
      u[c] = u[c - 2 * N];
    for (int c = 0; c < M * N; c += N)
      u[c] = u[c + 2];
    for (int c = N - 1; c < M * N; c += N)
      u[c] = u[c - 2];
    for (int r = N + 1; r < M * N - N; r += N)
      for (int k = 0; k < N - 2; k++)
        v[r + k] = STAR(r + k, N);
    SWAP();
  }
}
K(const_pml) {
#pragma stencil
  for (int t = 0; t < steps; t++) {
    for (int i = 0; i < M - 1; i++)
      for (int j = 0; j < N - 1; j++)
        v[i * N + j] += 0.3 * (u[i * N + j + 1] - u[i * N + j] + u[i * N + N + j]);
    for (int i = 0; i < M - 1; i++) {
      for (int j = 0; j < W; j++) {
        p[i * 2 * W + j] = 0.9 * p[i * 2 * W + j] + 0.1 * (u[i * N + j + 1] - u[i * N + j]);
        v[i * N + j] += p[i * 2 * W + j];
      }
      for (int j = N - 1 - W, k = W; j < N - 1; j++, k++) {
        p[i * 2 * W + k] = 0.9 * p[i * 2 * W + k] + 0.1 * (u[i * N + j + 1] - u[i * N + j]);
        v[i * N + j] += p[i * 2 * W + k];
      }
    }
    for (int j = 0; j < N - 1; j++) {
      int ii = W - 1;
      for (int i = M - 1 - W; i < M - 1; i++) {
        q[ii * N + j] = 0.9 * q[ii * N + j] + 0.1 * (u[i * N + j + N] - u[i * N + j]);
        v[i * N + j] += q[ii * N + j];
        ii--;
      }
    }
    for (int i = 1; i < M - 1; i++)
      for (int j = 1; j < N - 1; j++)
        u[i * N + j] += 0.1 * (v[i * N + j] - v[i * N + j - 1]);
  }
}
K(mur) {
#pragma stencil
  for (int t = 0; t < steps; t++) {
    for (int i = 0; i < m - 1; i++)
      for (int j = 0; j < n - 1; j++)
        v[i * n + j] += 0.3 * (u[i * n + j + 1] - u[i * n + j] + u[i * n + n + j]);
    for (int i = 1; i < m - 1; i++)
      for (int j = 1; j < n - 1; j++)
        u[i * n + j] += 0.1 * (v[i * n + j] - v[i * n + j - 1]);
    for (int j = 0; j < n; j++) {
      u[j] = p[j * 6 + 1] + 0.2 * (u[n + j] - p[j * 6]) + 0.1 * p[j * 6 + 4];
      for (int k = 0; k < 3; k++) {
        p[j * 6 + 3 + k] = p[j * 6 + k];
        p[j * 6 + k] = u[k * n + j];
      }
    }
    for (int j = 0; j < n; j++) {
      u[(m - 1) * n + j] =
          q[j * 6 + 1] + 0.2 * (u[(m - 2) * n + j] - q[j * 6]) + 0.1 * q[j * 6 + 4];
      for (int k = 0; k < 3; k++) {
        q[j * 6 + 3 + k] = q[j * 6 + k];
        q[j * 6 + k] = u[(m - 1 - k) * n + j];
      }
    }
  }
}
K(channels) {
  int w = n / 3;
#pragma stencil
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < m - 1; i++)
      for (int j = 3; j < 3 * w - 3; j += 3)
        for (int c = 0; c < 3; c++)
          v[i * 3 * w + j + c] = 0.2 * (u[i * 3 * w + j + c - 3] +
                                        u[i * 3 * w + j + c + 3] * u[(i - 1) * 3 * w + j + c]);
    SWAP();
  }
}
K(walls_together) {
#pragma stencil
  for (int t = 0; t < steps; t++) {
    for (int k = 1; k < m - 1; k++) {
      u[k * m] = u[k * m + 1];
      u[k * m + m - 1] = u[k * m + m - 2];
      u[k] = u[m + k];
      u[(m - 1) * m + k] = u[(m - 2) * m + k];
    }
    u[0] = 0.5 * (u[1] + u[m]);
    for (int i = 1; i < m - 1; i++)
      for (int j = 1; j < m - 1; j++)
        v[i * m + j] = STAR(i * m + j, m);
    SWAP();
  }
}
K(running_index) {
#pragma stencil
  for (int t = 0; t < steps; t++) {
    int k = n + 1;
    for (int i = 1; i < m - 1; i++) {
      for (int j = 1; j < n - 1; j++, k++)
        v[k] = STAR(k, n);
      k += 2;
    }
    SWAP();
  }
}
K(flat_periodic) {
  int total = m * n;
#pragma stencil
  for (int t = 0; t < steps; t++) {
    for (int k = 0; k < total; k++) {
      int x = k % n, l = x ? k - 1 : k + n - 1, r = x == n - 1 ? k - x : k + 1;
      v[k] = 0.2 * (u[l] + u[r] + u[(k + n) % total] + u[(k - n + total) % total] * u[k]);
    }
    SWAP();
  }
}
K(unrolled_by_two) {
#pragma stencil
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < m - 1; i++) {
      int j;
      for (j = 1; j + 1 < n - 1; j += 2) {
        v[i * n + j] = STAR(i * n + j, n);
        v[i * n + j + 1] = STAR(i * n + j + 1, n);
      }
      for (; j < n - 1; j++)
        v[i * n + j] = STAR(i * n + j, n);
    }
    SWAP();
  }
}
K(blocked_fused) {
#pragma stencil
  for (int t = 0; t < steps; t++) {
    for (int a = 1; a < m - 1; a += 8)
      for (int b = 1; b < n - 1; b += 16) {
        for (int i = a; i < MIN(a + 8, m - 1); i++)
          for (int j = b; j < MIN(b + 16, n - 1); j++)
            p[i * n + j] = STAR(i * n + j, n);
        for (int i = a; i < MIN(a + 8, m - 1); i++)
          for (int j = b; j < MIN(b + 16, n - 1); j++)
            v[i * n + j] = u[i * n + j] + 0.1 * p[i * n + j];
      }
    SWAP();
  }
}
K(bounce_back) {
#pragma stencil
  for (int t = 0; t < steps; t++) {
    for (int i = 0; i < m; i++)
      for (int j = 0; j < n; j++) {
        if (i + 1 < m)
          v[(i + 1) * n + j] = u[i * n + j] * 0.9;
        else
          q[i * n + j] = u[i * n + j];
        if (i > 0)
          q[(i - 1) * n + j] = p[i * n + j] * p[i * n + j];
        else
          v[j] = p[j];
      }
    SWAP();
    double *o = p;
    p = q;
    q = o;
  }
}
K(sponge) {
  int w = steps;
#pragma stencil
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < m - 1; i++)
      for (int j = 1; j < n - 1; j++)
        v[i * n + j] = STAR(i * n + j, n);
    for (int k = 0; k < w; k++)
      for (int j = 0; j < n; j++) {
        v[k * n + j] *= p[k];
        v[(m - 1 - k) * n + j] *= p[k];
      }
    for (int i = 0; i < m; i++)
      for (int k = 0; k < w; k++) {
        v[i * n + k] *= p[k];
        v[i * n + n - 1 - k] *= p[k];
      }
    SWAP();
  }
}
K(rb_flat) {
#pragma stencil
  for (int t = 0; t < steps; t++)
    for (int c = 0; c < 2; c++)
      for (int k = 0; k < m * n; k++) {
        int i = k / n, j = k % n;
        if (i > 0 && j > 0 && i < m - 1 && j < n - 1 && (i + j) % 2 == c)
          u[k] = STAR(k, n);
      }
}
K(edge_store_first) {
#pragma stencil
  for (int t = 0; t < steps; t++) {
    for (int i = 0; i < m; i++)
      for (int j = 0; j < n; j++) {
        int k = i * n + j;
        if (j == 0)
          v[k] = u[k + 1];
        else if (j == n - 1)
          v[k] = v[k - 1];
        else if (i == 0 || i == m - 1)
          v[k] = u[k];
        else
          v[k] = STAR(k, n);
      }
    memcpy(u, v, m * n * sizeof *u);
  }
}
K(while_blocks) {
#pragma stencil
  for (int t = 0; t < steps; t++) {
    for (int b = 0; b * 32 < m - 2; b++) {
      int lo = 1 + b * 32, hi = lo + 31;
      if (hi > m - 2)
        hi = m - 2;
      for (int i = lo; i <= hi; i++)
        for (int j = 1; j < n - 1; j++)
          v[i * n + j] = STAR(i * n + j, n);
    }
    SWAP();
  }
}
int main(int argc, char **argv) {
  void (*all[])(int, int, int, double *, double *, double *, double *) = {
      const_rows,       const_pml,       mur,           channels,    walls_together, running_index,
      flat_periodic,    unrolled_by_two, blocked_fused, bounce_back, sponge,         rb_flat,
      edge_store_first, while_blocks};
  for (size_t k = 0; k < sizeof all / sizeof *all; k++) {
    int c = 10000;
    double *u = grid(c, 1, 0, .1), *v = grid(c, 2, 0, .1), *p = grid(c, 3, 0, 1),
           *q = grid(c, 4, 0, 1);
    all[k](ARG(1), ARG(2), ARG(3), u, v, p, q);
    DUMP(u, c);
    DUMP(v, c);
    DUMP(p, c);
    DUMP(q, c);
  }
}
