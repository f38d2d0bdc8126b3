// The files that `stencilc --handover=FOLDER` writes for stencil-cc. If the
// source is to be compiled unchanged, it writes none and succeeds.
#ifndef STENCILC_DRIVER_HANDOVER_H
#define STENCILC_DRIVER_HANDOVER_H

#include <string>

namespace stencilc::driver {

/// The first error in a compiler's output, reworded as a note: when a source is
/// compiled unchanged instead, no tool should take the build to have failed.
std::string firstErrorAsNote(const std::string &Output);

} // namespace stencilc::driver

namespace stencilc::driver::handover {

/// The user's source, with calls of the runtime in its marked loops.
constexpr const char *Text = "text";
constexpr const char *Kernels = "kernels.c";
/// The paths of the other files from which functions were inlined, each ended
/// by a zero byte.
constexpr const char *Inlined = "inlined";
/// Pairs of another source's path and the text to append to it, so that the
/// loops can reach its static variables. Each string is ended by a zero byte.
constexpr const char *Exports = "exports";
/// Exists if a loop must not be left as written.
constexpr const char *Strict = "strict";
/// For --fpga-sim: the SystemVerilog, the names of its top modules, each ended
/// by a zero byte, and the C++ that ties their models to the kernels.
constexpr const char *Design = "design.sv";
constexpr const char *Tops = "tops";
constexpr const char *Models = "models.cpp";

} // namespace stencilc::driver::handover

#endif
