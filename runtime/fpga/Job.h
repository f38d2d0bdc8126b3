// The record that tells a device what to run: one beat of its `s_axis_job`.
#ifndef STENCILC_RUNTIME_FPGA_JOB_H
#define STENCILC_RUNTIME_FPGA_JOB_H

#include "fpga/Partition.h"

namespace stencilc::fpga {

struct Field {
  std::string Name;
  const char *Meaning;
  std::vector<bool> Bits; ///< The lowest first.
};

/// From the lowest bits of the record. Weights that are left off are zero.
std::vector<Field> jobOf(const Design &D, const Slab &S, Int Passes,
                         std::span<const double> Weights);

/// The same fields for a device, with no particular values.
std::vector<Field> blankJob(const Design &D, Int Par);

std::vector<unsigned char> pack(const std::vector<Field> &Job);

} // namespace stencilc::fpga

#endif
