// Simulates the devices' memories and links. Every decision, such as when a
// halo may move, is made by the simulated hardware itself.
#ifndef STENCILC_RUNTIME_FPGA_SIMULATOR_H
#define STENCILC_RUNTIME_FPGA_SIMULATOR_H

#include "fpga/Partition.h"

namespace stencilc::fpga {

using Bytes = std::vector<unsigned char>;

/// What the host puts on a device, and finds there afterwards.
struct Board {
  Bytes Job;
  std::vector<Bytes> Arrays; ///< By `tdest`.
  Int Busy = 0;              ///< The cycles in which a beat of results left.
  Int Delay = 0; ///< The longest that a halo's first word waited on a link.
};

struct RandomStalls {
  /// The percentage of cycles in which each port of a memory or a link stalls.
  int Stalls = 0;
  unsigned Seed = 1;
};

/// Why the steps cannot run on the cluster.
struct Fault {
  const char *Reason; ///< One word for the log.
  const char *Cause = "the simulated design failed; please report this";
};

/// Runs a job on each of the first devices, and returns the cycles from the
/// jobs' start to the last one's end. Throws a `Fault`.
Int simulate(const Design &D, std::span<Board> Boards,
             const RandomStalls &Asked);

} // namespace stencilc::fpga

#endif
