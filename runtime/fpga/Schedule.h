// When each pass and each halo moves, and so how many cycles a run takes.
#ifndef STENCILC_RUNTIME_FPGA_SCHEDULE_H
#define STENCILC_RUNTIME_FPGA_SCHEDULE_H

#include "fpga/Partition.h"

namespace stencilc::fpga {

/// A halo that a device receives, in cycles from the start of the device's pass
/// that it belongs to.
struct Arrival {
  double Comes = 0; ///< Its first word reaches the end of the link.
  /// The write is held this long, until the pass is done with the old halo: the
  /// d of Eq. 7 and 8, which meets the lower bounds of Eq. 5 and 6.
  double Delay = 0;
  double Written = 0; ///< Its last word is in memory.
  double Needed = 0;  ///< When the next pass needs it (Eq. 5 and 6).
};

struct Schedule {
  Int Cycles = 0;
  /// For each device and side, in the last exchange that moves anything.
  std::vector<std::array<Arrival, 2>> Halos;
};

/// The words that a link holds.
inline Int capacityOf(const Node &From) { return From.link_latency + 2; }

/// The beats that a channel of a memory holds.
inline Int queueOf(const Node &Of) { return Of.memory_latency + 16; }

/// Assumes that memory and links never stall, beyond their bandwidths.
Schedule schedule(const Design &D, std::span<const Slab> Slabs, Int Steps);

} // namespace stencilc::fpga

#endif
