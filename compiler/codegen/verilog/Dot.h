// Data-flow graphs for Graphviz, as in Fig. 1 of Niu et al.
#ifndef STENCILC_CODEGEN_VERILOG_DOT_H
#define STENCILC_CODEGEN_VERILOG_DOT_H

#include "codegen/verilog/Mapping.h"

namespace stencilc::verilog {

/// One graph, with a box for each stage of each region.
std::string emitDot(const std::vector<Mapping> &All);

} // namespace stencilc::verilog

#endif
