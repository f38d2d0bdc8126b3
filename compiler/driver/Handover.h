// The files that `stencilc --handover=FOLDER` writes for stencil-cc. If the
// source is to be compiled unchanged, it writes none and succeeds. With
// `--link` it writes them in a numbered folder for each source that changes.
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
/// The paths of the files that were read besides the source and its headers,
/// each ended by a zero byte.
constexpr const char *Inputs = "inputs";
/// Exists if a loop calls a function that the source does not define.
constexpr const char *AwaitsLink = "awaits-link";
/// For --link, from stencil-cc: the records of the program's sources.
constexpr const char *Program = "program";
/// For --link: the record by which to compile the source again.
constexpr const char *Restored = "restored";
/// With --link, this starts the messages for each source, and ends the last's.
constexpr char MessageSeparator = '\0';
/// From stencil-cc, which holds the messages back: they go to a terminal.
constexpr const char *Terminal = "terminal";
/// Exists if a loop must not be left as written.
constexpr const char *Strict = "strict";
/// For --fpga-sim: the SystemVerilog, the names of its top modules, each ended
/// by a zero byte, and the C++ that ties their models to the kernels.
constexpr const char *Design = "design.sv";
constexpr const char *Tops = "tops";
constexpr const char *Models = "models.cpp";

} // namespace stencilc::driver::handover

#endif
