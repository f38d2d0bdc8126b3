// The trial run gets past a loop over options, and follows the constructors of
// objects that have destructors or come from `new`.
// RUN: %same-as-plain --exact --strategy=partial-diamond --expect=tiled %s -- -n50 -t9
#include "probe.h"
#include <string>
#include <unistd.h>
#include <vector>

template <int Ghosts> struct Plate {
  static constexpr int ghosts = Ghosts;
  explicit Plate(int n) : n(n), pitch(n + 2 * ghosts), up(-pitch), down(pitch), u(pitch * pitch) {
    FILL(u.data(), u.size(), 1, 0, 1);
  }

  void run(int steps) {
#pragma stencil
    for (int t = 0; t < steps; t++)
      for (int i = ghosts; i < n + ghosts; i++)
        for (int j = ghosts; j < n + ghosts; j++)
          u[i * pitch + j] = 0.2 + 0.7 * u[i * pitch + j + up] * u[i * pitch + j + down];
    DUMP(u.data(), u.size());
  }

  std::string name = "plate";
  int n, pitch, up, down;
  std::vector<double> u;
};

int main(int argc, char **argv) {
  struct {
    int size = 100, steps = 100;
  } options;
  for (int letter; (letter = getopt(argc, argv, "n:t:")) != -1;)
    if (letter == 'n')
      options.size = atoi(optarg);
    else if (letter == 't')
      options.steps = atoi(optarg);
    else
      return 1;
  auto *made = new Plate<1>(options.size);
  made->run(options.steps);
  delete made;
}
