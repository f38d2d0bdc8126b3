// The resources of a device that a design uses (Eq. 1 and 2 of Niu et al.).
#ifndef STENCILC_CODEGEN_VERILOG_RESOURCES_H
#define STENCILC_CODEGEN_VERILOG_RESOURCES_H

#include "codegen/verilog/Dataflow.h"

namespace stencilc::verilog {

struct Resources {
  double Luts = 0; ///< Of six inputs, those used as memory included.
  double FlipFlops = 0;
  double Dsps = 0;
  double BlockRams = 0; ///< Of 36 kbit.
  double Bandwidth = 0; ///< To and from memory, in bytes a cycle.
  double Channels = 0;
};

struct Resource {
  double Resources::*Amount;
  const char *Key;  ///< In JSON.
  const char *Name; ///< For people.
};

constexpr std::array<Resource, 6> AllResources = {{
    {&Resources::Channels, "channels", "memory channels"},
    {&Resources::Luts, "luts", "LUTs"},
    {&Resources::FlipFlops, "flip_flops", "flip-flops"},
    {&Resources::Dsps, "dsps", "DSPs"},
    {&Resources::BlockRams, "block_rams", "block RAMs"},
    {&Resources::Bandwidth, "bytes_per_cycle",
     "bytes a cycle of memory bandwidth"},
}};

/// Estimates the resources of `Par` data paths, as Yosys counts them for a
/// Virtex-6.
Resources resourcesOf(const Dataflow &Flow, int Par);

} // namespace stencilc::verilog

#endif
