// A simulated design, from its SystemVerilog to an object file.
#ifndef STENCILC_DRIVER_CC_VERILATE_H
#define STENCILC_DRIVER_CC_VERILATE_H

#include "driver/cc/Transform.h"

namespace stencilc::driver::cc {

/// Adds to the object `Kernels` the models of the modules `Tops`, from what
/// stencilc left in the folder. Throws a FatalError.
void addSimulator(const Job &Work, const std::filesystem::path &Folder,
                  const Words &Tops, const std::filesystem::path &Kernels,
                  Scratch &Files);

} // namespace stencilc::driver::cc

#endif
