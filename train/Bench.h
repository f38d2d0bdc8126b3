// Builds a case's kernel as a user would, loads it, and times configurations.
#ifndef STENCILC_TRAIN_BENCH_H
#define STENCILC_TRAIN_BENCH_H

#include "Case.h"
#include "core/Instance.h"

#include <filesystem>
#include <functional>

namespace stencilc::train {

class Bench {
public:
  /// `Programs` holds stencilc. The C compiler is $STENCILC_CC, or cc.
  Bench(std::filesystem::path Programs, std::vector<std::string> Flags)
      : Programs(std::move(Programs)), Flags(std::move(Flags)) {}

  /// Calls `Work` with the case's region bound to its arrays. Throws if the
  /// kernel does not build.
  void enter(const Case &C,
             const std::function<void(runtime::Instance &)> &Work);

private:
  void load(const Kernel &K);
  std::vector<void *> fillArrays(const Case &C);

  std::filesystem::path Programs;
  std::vector<std::string> Flags;
  std::string Loaded; ///< The name of the kernel that `Function` is.
  void (*Function)(const long *, long, void **) = nullptr;
  std::vector<char> Memory;
};

/// The seconds of a step. A short run is repeated, and its best time counts.
double timeStep(runtime::Instance &Inst, const runtime::Configuration &C,
                long Steps);

} // namespace stencilc::train

#endif
