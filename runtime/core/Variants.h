// Chooses the kernels to run from a region's table of variants, and gives them
// their scratch memory.
#ifndef STENCILC_RUNTIME_CORE_VARIANTS_H
#define STENCILC_RUNTIME_CORE_VARIANTS_H

#include "base/Box.h"

#include <memory>
#include <vector>

namespace stencilc::runtime {

/// The variants that compute one stage. Each is null if there is none.
struct StageKernels {
  /// Without the reductions. `Dividing` keeps the source's divisions, and is
  /// the same variant as `Update` where there is no such choice.
  const stencilc_variant *Update = nullptr, *Dividing = nullptr;
  /// With the reductions.
  const stencilc_variant *AnyOrder = nullptr, *SourceOrder = nullptr;
  /// In place of `AnyOrder`, for tiles that can be undone.
  const stencilc_variant *Tentative = nullptr;
  int Loop = -1; ///< The place of the fused loop that spans it, if one does.

  /// The fastest one that includes the reductions, if the stage has any.
  const stencilc_variant *reducing() const {
    return AnyOrder ? AnyOrder : SourceOrder;
  }
  /// The same kernels, with only the source's order if that is there.
  StageKernels inSourceOrder() const {
    return {Update, Dividing, SourceOrder ? nullptr : AnyOrder, SourceOrder};
  }
};

struct KernelSelection {
  std::vector<StageKernels> Stages;
  std::vector<const stencilc_variant *> Loops; ///< Those with several stages.
  /// Whether some stage has a choice between dividing and multiplying.
  bool MayDivide = false;
  Int ScratchBytes = 0; ///< The most that any of them needs.
};

/// For each member of `StageKernels`, the first variant that fits it. Throws
/// `std::bad_alloc`.
KernelSelection selectKernels(const stencilc_region &Region);

/// A block of memory for each thread, on cache lines of its own. It is not
/// initialised, so each thread is the first to touch its pages.
class ScratchMemory {
public:
  /// Does nothing if there is enough already. Throws `std::bad_alloc`.
  void reserve(Int Bytes, int Threads);

  /// Null if no bytes were reserved.
  void *of(int Thread) const { return Lines.get() + Thread * LinesEach; }

private:
  struct alignas(64) Line {
    char Bytes[64];
  };
  std::unique_ptr<Line[]> Lines;
  Int LinesEach = 0;
  int Blocks = 0;
};

} // namespace stencilc::runtime

#endif
