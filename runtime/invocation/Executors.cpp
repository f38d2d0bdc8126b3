#include "invocation/Executors.h"

#include "stencilc/distributed.h"
#include "stencilc/fpga.h"

namespace stencilc::runtime {

/// `Part` is the region's `fpga` or `mpi`, and may be null.
template <typename Description>
static Executor *openExecutor(const Description *Part,
                              const stencilc_region &Region) {
  return Part ? static_cast<Executor *>(Part->open(&Region)) : nullptr;
}

Executors::Executors(const stencilc_region &Region, HostState &Host)
    : Cpu(Host), Spectral(Host, Cpu), Tuning(Host, Cpu),
      Fpga(openExecutor(Region.fpga, Region)),
      Mpi(openExecutor(Region.mpi, Region)) {
  const auto Add = [&](Executor *Next, bool IsNeeded = true) {
    if (Next && IsNeeded)
      InOrder[Count++] = Next;
  };
  Add(Fpga.get());
  Add(&Spectral, Region.fast_forward.skip);
  Add(&Tuning, settings().Tune && !Mpi && !Region.control.demand);
  Add(Mpi.get());
  Add(&Cpu);
}

} // namespace stencilc::runtime
