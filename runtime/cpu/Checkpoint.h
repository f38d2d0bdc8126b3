// A copy of all that the stages store to, so that steps can be undone.
#ifndef STENCILC_RUNTIME_CPU_CHECKPOINT_H
#define STENCILC_RUNTIME_CPU_CHECKPOINT_H

#include "core/Instance.h"

#include <cstdint>
#include <vector>

namespace stencilc::runtime {

class Checkpoint {
public:
  Checkpoint() = default;
  Checkpoint(const Checkpoint &) = delete;
  ~Checkpoint();

  /// Saves the arrays at the top of step `Steps.Lo`. Fails if there is no
  /// memory to spare, or if those steps could access memory that does not
  /// exist.
  bool save(const Instance &Inst, Range Steps, int Threads);
  /// Undoes the steps that have run since. At least one step must then run,
  /// since elements that it overwrites without reading them were not saved.
  void restore(const Instance &Inst, int Threads);

private:
  /// Elements at equal distances, which lie side by side in the copy.
  struct Row {
    uintptr_t First = 0;
    Int Stride = 0, Count = 0;
    int ElementSize = 0;
    size_t Offset = 0; ///< In the copy.
  };

  void addRows(const Instance &Inst, int Buffer, Int Step, Int Item,
               const Box &Stored, const Box &Dead);
  size_t listRows(const Instance &Inst, Range Steps);
  bool reserve(size_t Bytes);
  template <typename Function>
  void forEachRow(const Instance &Inst, int Threads, Function Copy);

  std::vector<Row> Rows;
  char *Memory = nullptr;
  size_t Capacity = 0;
};

} // namespace stencilc::runtime

#endif
