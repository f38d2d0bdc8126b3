// Fast-forward: asks the spectral library to skip steps. It reaches that
// library through the region's descriptor, so a program that cannot skip steps
// links none of it.
#ifndef STENCILC_RUNTIME_CPU_SPECTRALEXECUTOR_H
#define STENCILC_RUNTIME_CPU_SPECTRALEXECUTOR_H

#include "cpu/CpuExecutor.h"

namespace stencilc::runtime {

/// Whether the library would be asked to fast-forward a run of `Steps` steps.
bool maySkip(const HostState &Host, Int Steps);

class SpectralExecutor final : public Executor {
public:
  /// The library has `Cpu` compute the steps that it needs before and after
  /// those that it skips.
  SpectralExecutor(HostState &Host, CpuExecutor &Cpu) : Host(Host), Cpu(Cpu) {}
  ~SpectralExecutor() override;

  bool isStepwise() const override { return false; }
  bool accepts(const Batch &Next) override;
  /// The cost depends on the data. So the library is always asked, and compares
  /// its own estimate with `Batch::RivalSeconds`.
  double cost(const Batch &) const override { return 0; }
  bool acquire(Batch &Next) override;
  Int run(Range Steps) override;

private:
  bool isUnforced() const;
  void refineChoice(Int Steps);
  void recordOutcome(Int Skipped, const StepCounts &Before);
  static void computeForLibrary(const stencilc_fast_forward_request *From,
                                const stencilc_block *Block, Int First,
                                Int Count, stencilc_value *Reduced);

  HostState &Host;
  CpuExecutor &Cpu;
  Batch *Current = nullptr;
  struct OwnRequest : stencilc_fast_forward_request {
    SpectralExecutor *Owner;
  } ToLibrary{};
};

} // namespace stencilc::runtime

#endif
