// Maps a region to a cluster of FPGAs. The main choice is each device's Par:
// the number of data paths that work in parallel on a stage (Niu et al.).
#ifndef STENCILC_CODEGEN_VERILOG_MAPPING_H
#define STENCILC_CODEGEN_VERILOG_MAPPING_H

#include "codegen/verilog/Resources.h"

namespace stencilc::verilog {

struct Device {
  std::string Name;
  Resources Capacity;
  /// Its memory and its link to the next device. `par` is left at 0.
  fpga::Node Ports{};
};

/// Devices in a row, each linked to the next.
struct Cluster {
  double Megahertz = 100;
  std::vector<Device> Devices;
};

struct Request {
  Cluster Target;
  int Par = 0; ///< 0 for the largest that fits.
  /// The largest grid, from the outermost axis; empty if it is not known.
  std::vector<int64_t> Grid{};
};

struct Fit {
  Resources Used;
  /// The resource that one more data path would exhaust; empty if the user
  /// chose Par.
  std::string Limit;
};

struct Mapping {
  ir::Region Region;
  std::string Name; ///< The start of its modules' names.
  Cluster Target;
  Dataflow Flow;
  std::vector<Fit> Fits{}; ///< For each device.

  const fpga::Design &design() const { return Flow.Design; }
  /// The distinct values of Par among the devices. Each needs its own module.
  std::vector<int> pars() const;
  std::string moduleFor(int Par) const;
};

/// Gives each device the largest Par that fits, or says why the region cannot
/// be streamed or does not fit.
std::variant<Mapping, ir::RejectReason> mapRegion(const ir::Region &R,
                                                  const Request &Requested);

} // namespace stencilc::verilog

#endif
