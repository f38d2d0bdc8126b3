// The executors of one invocation. This is the only place that knows them all.
#ifndef STENCILC_RUNTIME_INVOCATION_EXECUTORS_H
#define STENCILC_RUNTIME_INVOCATION_EXECUTORS_H

#include "cpu/SpectralExecutor.h"

#include <memory>

namespace stencilc::runtime {

/// Whether the region has an executor outside this process, which takes part
/// even in steps that run as written.
inline bool hasRemoteExecutor(const stencilc_region &Region) {
  return Region.fpga || Region.mpi;
}

/// In the order in which a batch is offered to them. A region that runs in this
/// process alone needs no allocation.
class Executors {
public:
  Executors(const stencilc_region &Region, HostState &Host);

  Executor *const *begin() const { return InOrder.data(); }
  Executor *const *end() const { return InOrder.data() + Count; }

  CpuExecutor Cpu;

private:
  SpectralExecutor Spectral;
  TuningExecutor Tuning;
  std::unique_ptr<Executor> Fpga, Mpi;
  std::array<Executor *, 5> InOrder{};
  size_t Count = 0;
};

} // namespace stencilc::runtime

#endif
