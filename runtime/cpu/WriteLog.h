// The values that stages store to the few elements that host code reads.
//
// Tiles run many steps before the user's loop goes through them again for its
// output. The log lets those elements go back to the first step, and then
// change as they did. So host code reads them as written, by any name.
#ifndef STENCILC_RUNTIME_CPU_WRITELOG_H
#define STENCILC_RUNTIME_CPU_WRITELOG_H

#include "core/Instance.h"

#include <cstdint>
#include <vector>

namespace stencilc::runtime {

/// The bytes [Begin, End).
struct AddressRange {
  uintptr_t Begin = 0, End = 0;
};

/// Sorted ranges that do not touch.
class AddressSet {
public:
  explicit AddressSet(std::vector<AddressRange> Unsorted);
  bool meets(AddressRange Other) const;
  bool holds(AddressRange Other) const;
  bool empty() const { return Ranges.empty(); }

private:
  std::vector<AddressRange> Ranges;
};

class WriteLog {
public:
  /// Prepares to log the stores to `Watched` in the first `Steps` steps, and
  /// returns for how many of them there is room. Throws `std::bad_alloc`.
  Int watch(const Instance &Bound, const AddressSet &Watched, Int Steps);
  void clear() { Probes.clear(); }
  bool empty() const { return Probes.empty(); }

  /// Call it when a stage has been computed on these points. Threads may call
  /// it at the same time for different points.
  void record(Int Step, int Stage, const Box &Points);

  /// Gives the elements the values that they had before step 0.
  void rewind();
  /// Then stores again what the stages before this one, of this step, stored.
  void advanceTo(Int Step, int Stage);

private:
  /// An element, and a point that may store to it in every `period`th step.
  struct Probe {
    Int Turn = 0; ///< See `turnOf`.
    std::array<Int, MaxAxes> At{};
    char *Element = nullptr;
    int Size = 0;
    /// In `Values`: what the element holds as far as the log is concerned,
    /// which its probes share; and the values that this one has stored.
    size_t Current = 0, Stored = 0;
  };
  /// A store, and the part of its points that is being searched.
  struct Search {
    const stencilc_access &Store;
    const AddressSet &Watched;
    Int Step;
    Int Item;
  };

  /// Numbers the stages of a period, and after them those of each step for the
  /// buffers that are indexed by time.
  Int turnOf(Int Step, int Stage, bool ByStep) const;
  void findProbes(const Search &For, const Box &Points);
  template <typename Function>
  void forEachProbe(Int Step, int Stage, const Box &Points, Function Visit);

  const Instance *Inst = nullptr;
  std::vector<Probe> Probes; ///< Sorted by turn, and then along axis 0.
  /// How many more there may be; negative once there are too many.
  double Room = 0;
  std::vector<char> Values;
  Int Replayed = 0; ///< The stages that have stored again, over all steps.
};

} // namespace stencilc::runtime

#endif
