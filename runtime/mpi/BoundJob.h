// A job that is bound to memory of this process, so that its kernels can run.
#ifndef STENCILC_RUNTIME_MPI_BOUNDJOB_H
#define STENCILC_RUNTIME_MPI_BOUNDJOB_H

#include "cpu/Sweep.h"
#include "mpi/Job.h"

#include <memory>

namespace stencilc::runtime::mpi {

/// Address space for a whole storage of another rank, with its strides and its
/// alignment. Only the pages that are accessed take memory, so a rank pays for
/// its own rows alone, and kernels can still use the other rank's coordinates.
class ShadowAllocation {
public:
  explicit ShadowAllocation(const Storage &Original);
  ShadowAllocation(const ShadowAllocation &) = delete;
  ~ShadowAllocation();

  char *base() const { return Base; }

private:
  char *allocate(const Storage &Of, int Axis, char *&Free);

  char *Start = nullptr, *Base = nullptr;
  size_t Bytes = 0;
};

using ShadowAllocations = std::vector<std::shared_ptr<ShadowAllocation>>;

class BoundJob {
public:
  /// Binds a job of this process to its own arrays.
  BoundJob(const stencilc_region &Region, Job Own);
  /// Binds another rank's job to shadow allocations. `Kept` has, by storage,
  /// those to reuse; the others are made.
  BoundJob(const stencilc_region &Region, Job Foreign, ShadowAllocations Kept);
  BoundJob(const BoundJob &) = delete;

  /// A stage's domain; empty if none of its accesses happen.
  Box domainAt(int Stage, Int Step) const;

  Job J;
  Instance Inst;
  ShadowAllocations Memory;

private:
  void bind(const stencilc_region &Region);
};

/// Runs a stage on its points in some rows, on threads. With `Reduced`, one of
/// `Kernels` also updates those values.
void runStage(const Instance &Inst, int Stage, Int Step, int Axis, Range Rows,
              SweepShape Shape, stencilc_value *Reduced,
              const StageKernels &Kernels);

} // namespace stencilc::runtime::mpi

#endif
