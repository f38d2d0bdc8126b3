#include "tank.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* `touch STOP` ends a long run cleanly. */
static int stop_requested(void) { return access("STOP", F_OK) == 0; }

int main(int argc, char **argv) {
  int n = argc > 1 ? atoi(argv[1]) : 2000;
  int steps = argc > 2 ? atoi(argv[2]) : 500;
  if (n < 3 || n > 40000) {
    fprintf(stderr, "usage: tank [CELLS [STEPS]], with 3 to 40000 cells\n");
    return 1;
  }
  struct tank tank;
  tank_fill(&tank, n);
  for (int step = 1; step <= steps; step++) {
    update_flows(&tank);
    update_surface(&tank);
    if (step % 250 == 0)
      tank_report(&tank, step);
    if (stop_requested())
      break;
  }
  tank_free(&tank);
  return 0;
}
