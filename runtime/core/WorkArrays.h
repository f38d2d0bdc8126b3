// The memory of a region's work arrays: see stencilc/work_array.h.
#ifndef STENCILC_RUNTIME_CORE_WORKARRAYS_H
#define STENCILC_RUNTIME_CORE_WORKARRAYS_H

#include <cstddef>
#include <memory>
#include <vector>

namespace stencilc::runtime {

struct Instance;

/// It is kept from one call of the entry to the next, though no value in it is
/// needed beyond a step.
class WorkMemory {
public:
  /// Moves the instance's work arrays into this memory, which grows to hold
  /// them. The domains must be bound. Throws `std::bad_alloc`.
  void place(Instance &Inst);
  bool holds(int Buffer) const { return Numbers[Buffer] != 0; }

private:
  void reserve(size_t Bytes);

  std::shared_ptr<char> Block;
  size_t Size = 0;
  std::vector<int> Numbers; ///< Of each buffer's work array, or 0.
};

} // namespace stencilc::runtime

#endif
