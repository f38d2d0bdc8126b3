// A copy of the elements that a run of steps may write.
#ifndef STENCILC_RUNTIME_INVOCATION_SNAPSHOT_H
#define STENCILC_RUNTIME_INVOCATION_SNAPSHOT_H

#include "core/Storage.h"
#include "invocation/Difference.h"

namespace stencilc::runtime {

/// Only elements whose bits differ are ever stored to, since other threads may
/// be reading the boundary values.
class Snapshot {
public:
  /// False if they do not all exist. Throws `std::bad_alloc`.
  bool take(const Instance &Inst, Int Steps);
  /// Swaps contents with the arrays.
  void exchange();
  /// Swaps too, and returns how far the copy was from the arrays.
  Difference exchangeAndCompare();

private:
  /// The parts of one buffer, which lie in the copy as one dense array.
  struct Grid {
    stencilc_type Type;
    std::vector<Lattice> Parts;
    std::vector<Int> Shape; ///< Outermost first.
    size_t Start = 0;       ///< In the copy.
  };

  template <typename Function>
  void forEachElement(Grid &Buffer, Function Apply);

  std::vector<Grid> Grids;
  std::vector<char> Copy;
  Int Radius = 1;
};

} // namespace stencilc::runtime

#endif
