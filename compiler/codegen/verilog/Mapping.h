// A region mapped to a cluster: the design, and the largest Par of each device.
#ifndef STENCILC_CODEGEN_VERILOG_MAPPING_H
#define STENCILC_CODEGEN_VERILOG_MAPPING_H

#include "codegen/verilog/Resources.h"

namespace stencilc::verilog {

struct Device {
  std::string Name;
  Resources Has;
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
  /// What one more data path would exhaust; empty if Par was asked for.
  std::string Limit;
};

struct Mapping {
  ir::Region Region;
  std::string Name; ///< The start of its modules' names.
  Cluster Target;
  Dataflow Flow;
  std::vector<Fit> Fits{}; ///< For each device.

  const fpga::Design &design() const { return Flow.Design; }
  /// Each Par that some device has, and so each module to make.
  std::vector<int> pars() const;
  std::string moduleFor(int Par) const;
};

/// Refuses a region that does not fit the pattern or one of the devices.
std::variant<Mapping, ir::RejectReason> mapRegion(const ir::Region &R,
                                                  const Request &Asked);

} // namespace stencilc::verilog

#endif
