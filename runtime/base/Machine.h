// The processor that the program runs on.
#ifndef STENCILC_RUNTIME_BASE_MACHINE_H
#define STENCILC_RUNTIME_BASE_MACHINE_H

#include "base/Clock.h"

#include <string>
#include <vector>

namespace stencilc::runtime {

/// The defaults stand for a processor that does not report its caches.
struct Machine {
  int Cores = 1;
  int VectorBytes = 16;
  int CacheLevels = 3;
  double FirstCache = 32 << 10; ///< Bytes of data, for one core.
  double SecondCache = 512 << 10;
  double LastCache = 8 << 20; ///< Bytes in one cache of the last level.
  int CoresPerLastCache = 1;
  /// By the operating system's number of a processor.
  std::vector<int> LastCacheOf{};
  std::string Processor{}; ///< Its name, family and model.
};

/// Asks hwloc on first use, which takes milliseconds.
const Machine &thisMachine();

/// The last-level cache that the calling thread runs under, counted from 0. It
/// is 0 until some run has been long enough to ask for `thisMachine`.
int currentLastCache();

/// Whether this process is the child of a fork, in which the threads of the
/// parent's OpenMP team do not exist and waiting for them would never end.
bool isForkedChild();

} // namespace stencilc::runtime

#endif
