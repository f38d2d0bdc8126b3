// What a visit ran on a simulated cluster, for the log.
#ifndef STENCILC_RUNTIME_FPGA_TALLY_H
#define STENCILC_RUNTIME_FPGA_TALLY_H

#include "stencilc/fpga.h"

#include <string>

// NOLINTNEXTLINE(readability-identifier-naming): the name is the C header's.
struct stencilc_fpga_tally {
  long long Steps = 0, Cycles = 0, Predicted = 0;
  double Results = 0;
  bool Warned = false;
  std::string Pairs; ///< The log's, each after a space.
};

#endif
