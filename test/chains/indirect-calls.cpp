// Chains are found behind calls that are not followed, and in C++'s statements.
// RUN: %same-as-plain --exact %s -- 200 3
// RUN: stencilc --explain-all %s -- %probe 2>&1 | grep 'remark: a chain' | sort -t: -k2n \
// RUN:   | FileCheck %s --implicit-check-not=remark
#include "probe.h"

#include <functional>
#include <memory>
#include <vector>

using Field = std::vector<double>;
static int n;
#define SMOOTH(to, from)                                                                           \
  for (int i = 1; i < n - 1; i++)                                                                  \
    for (int j = 1; j < n - 1; j++)                                                                \
      to[i * n + j] = 0.5 * (from[(i - 1) * n + j] + from[i * n + j + 1])

static void disturb(double *u) { u[5 * n + 5] += 1; }
static void (*volatile exchange)(double *) = disturb;

struct Solver {
  virtual ~Solver() = default;
  virtual void step(Field &u) = 0;
};

struct Relaxation : Solver {
  void step(Field &u) override {
    Field next(u.size());
    // CHECK: :[[@LINE+1]]:5: remark: a chain of 2 stages
    SMOOTH(next, u);
    SMOOTH(u, next);
  }
};

// The marked loop cannot reach this one.
struct Other {
  virtual void step(Field &u) { SMOOTH(u, u); }
};

static void by_pointer(Field &u, int) {
  exchange(u.data());
  // CHECK: :[[@LINE+1]]:3: remark: a chain of 1 stage
  SMOOTH(u, u);
}
static void (*volatile chosen)(Field &, int) = by_pointer;

static Field by_value(Field u) {
  Field next = u;
  // CHECK: :[[@LINE+1]]:3: remark: a chain of 1 stage
  SMOOTH(next, u);
  return next;
}

int main(int argc, char **argv) {
  n = ARG(1);
  int steps = ARG(2);
  double *start = grid(n * n, 1, 0, 1);
  Field u(start, start + n * n);
  std::vector<Field> patches(2, u);
  std::unique_ptr<Solver> solver = std::make_unique<Relaxation>();
  std::function<void(double *, double *)> mix = [](double *to, double *from) {
    // CHECK: :[[@LINE+1]]:5: remark: a chain of 1 stage
    SMOOTH(to, from);
  };
#pragma stencil
  for (int t = 0; t < steps; t++) {
    solver->step(u);
    chosen(u, t);
    u = by_value(u);
    mix(start, u.data());
    for (Field &patch : patches) {
      // CHECK: :[[@LINE+1]]:7: remark: a chain of 1 stage
      SMOOTH(patch, u);
      exchange(patch.data());
    }
    try {
      // CHECK: :[[@LINE+1]]:7: remark: a chain of 1 stage
      SMOOTH(u, start);
      if (t == 1)
        throw t;
    } catch (int) {
      goto caught;
    }
    exchange(u.data());
  caught:;
  }
  DUMP(u.data(), n * n);
  DUMP(patches[1].data(), n * n);
}
