// A job on memory of this process, ready for its kernels.
#ifndef STENCILC_RUNTIME_MPI_VIEW_H
#define STENCILC_RUNTIME_MPI_VIEW_H

#include "cpu/Sweep.h"
#include "mpi/Job.h"

#include <memory>

namespace stencilc::runtime::mpi {

/// Address space for a whole storage of another rank, with its strides and its
/// alignment. Only the pages that are touched take memory, so a rank pays for
/// its rows alone and kernels still use that rank's coordinates.
class Mirror {
public:
  explicit Mirror(const Storage &Original);
  Mirror(const Mirror &) = delete;
  ~Mirror();

  char *base() const { return Base; }

private:
  char *mirror(const Storage &Of, int Axis, char *&Free);

  char *Start = nullptr, *Base = nullptr;
  size_t Bytes = 0;
};

using Mirrors = std::vector<std::shared_ptr<Mirror>>;

class View {
public:
  /// On the memory that the job names.
  View(const stencilc_region &Region, Job Own);
  /// On mirrors: by storage those that are given, and otherwise new ones.
  View(const stencilc_region &Region, Job Foreign, Mirrors Kept);
  View(const View &) = delete;

  /// A stage's domain; empty if none of its accesses happen.
  Box domainAt(int Stage, Int Step) const;

  Job J;
  Instance Inst;
  Mirrors Memory;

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
