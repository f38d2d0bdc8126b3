// A record of what a region's tables of rows held, as in `double **`. Rows that
// did not overlap then still do not, for as long as the tables hold the same.
#ifndef STENCILC_RUNTIME_CORE_ROWTABLES_H
#define STENCILC_RUNTIME_CORE_ROWTABLES_H

#include "base/Box.h"

#include <cstdint>
#include <span>
#include <vector>

namespace stencilc::runtime {

struct Instance;

/// `Count` entries of a table that hold `First`, `First + Step` and so on.
/// Allocators put most rows at equal distances, so a table has few of these.
struct Progression {
  uintptr_t First = 0, Step = 0;
  Int Count = 0;
};

/// The progression that starts at the entry with this address. The table has
/// `Most` entries from there on, `Stride` bytes apart.
Progression progressionAt(uintptr_t Entry, Int Stride, Int Most);

class RowTables {
public:
  /// Reads the tables within the footprints, which must be known to exist. No
  /// buffer with tables may have a time index. Throws `std::bad_alloc`.
  void record(const Instance &Inst);

  /// Whether they hold the same now. The arrays, domains and footprints must be
  /// those of the record. A table may have been freed since, so it reads only
  /// pages that the next step is sure to read, or that it has tested.
  bool areUnchanged() const;

private:
  struct Table {
    uintptr_t Begin; ///< The address of the first entry in the footprint.
    Int Stride, Count;
    size_t EndOfContents; ///< A place in `Contents`.
    bool SurelyExists;
  };

  void add(const Instance &Inst, int Buffer, std::span<const Box> Accessed,
           uintptr_t Origin, int Axis, Box Rows);

  /// Each comes after the one that points to it.
  std::vector<Table> Tables;
  std::vector<Progression> Contents;
};

} // namespace stencilc::runtime

#endif
