// The winners of earlier tuning, and their file.
#ifndef STENCILC_RUNTIME_PREDICT_TUNINGS_H
#define STENCILC_RUNTIME_PREDICT_TUNINGS_H

#include "base/Machine.h"
#include "core/Instance.h"

#include <map>

namespace stencilc::runtime {

/// What must match, besides the machine, for a saved configuration to be used.
struct TuningKey {
  unsigned long long Kernel = 0;
  int VectorBytes = 0, Threads = 0;
  std::array<Int, MaxAxes> Grid{};

  auto operator<=>(const TuningKey &) const = default;
};

using Tunings = std::map<TuningKey, Configuration>;

/// The entries for one machine. Throws `FileError` for anything but a whole
/// tuning file that we can read.
Tunings parseTunings(std::string_view Text, const Machine &M);

/// The text with one entry added or replaced, and all others as they were.
std::string withTuning(const std::optional<std::string> &Text, const Machine &M,
                       const TuningKey &Key, const Configuration &Winner);

// These two use the user's file and this machine, and warn if they cannot. A
// file that cannot be read is never replaced.
Tunings loadTunings();
void saveTuning(const TuningKey &Key, const Configuration &Winner);

} // namespace stencilc::runtime

#endif
