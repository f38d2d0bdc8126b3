// Remembers the last checks of a region's storage, since a loop that is entered
// on every step brings the same arrays again and again.
#ifndef STENCILC_RUNTIME_CORE_STORAGECACHE_H
#define STENCILC_RUNTIME_CORE_STORAGECACHE_H

#include "core/RowTables.h"

#include <vector>

namespace stencilc::runtime {

/// It serves one instance. A check that depends on the contents of memory,
/// other than on those of the tables of rows, must not be made through it.
class StorageCache {
public:
  /// Does what `bindFootprints` and then `checkStorage` do, for an instance
  /// whose domains are bound. Throws `std::bad_alloc`.
  const char *bindAndCheck(Instance &Inst, Int Steps);

private:
  struct Check {
    std::vector<Int> Key; ///< Empty while the rest is incomplete.
    RowTables Tables;
    Box Hull{};
    std::vector<Box> Footprints;
    unsigned long long WrittenReads = 0;
    const char *Failure = nullptr;
  };

  void makeKey(const Instance &Inst, Int Steps);
  Check *find();
  Check &oldest();

  /// All that the check depends on but the tables, for the call in progress.
  std::vector<Int> Key;
  /// Swapped pointers take turns, and so do the levels of a multigrid cycle.
  std::vector<Check> Checks;
  size_t Latest = 0, Replaced = 0;
};

} // namespace stencilc::runtime

#endif
