// The loops that run one stage of one step on a box.
#ifndef STENCILC_CODEGEN_C_STAGEKERNEL_H
#define STENCILC_CODEGEN_C_STAGEKERNEL_H

#include "codegen/c/PointWork.h"
#include "plan/KernelShape.h"

namespace stencilc::codegen {

struct KernelRequest {
  const ir::Region &Region;
  const ir::Stage &Stage;
  const plan::KernelShape &Shape;
  Folding How = Folding::None;
  bool KeepsZeros = false;
};

/// Defines a `stencilc_kernel`, and helpers whose names start with `Name`.
void emitKernel(Writer &Out, const KernelRequest &Request,
                const std::string &Name);

} // namespace stencilc::codegen

#endif
