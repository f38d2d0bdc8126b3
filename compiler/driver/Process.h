// Child programs, and the scratch folder that they work in. No shell is used.
#ifndef STENCILC_DRIVER_PROCESS_H
#define STENCILC_DRIVER_PROCESS_H

#include "driver/Command.h"

#include <filesystem>
#include <functional>

namespace stencilc::driver {

/// Thrown once a signal has asked us to stop and the child has ended, so that
/// destructors can clean up.
struct Interruption {
  int Signal;
};

/// After this call, a signal that asks us to stop is passed to the running
/// child, and `run` then throws `Interruption`.
void relayInterruptions();

/// A private folder, made when first needed and removed with its contents.
class Scratch {
public:
  /// It lies in `Parent`, or else among the system's temporary files.
  explicit Scratch(std::filesystem::path Parent = {})
      : Parent(std::move(Parent)) {}
  Scratch(const Scratch &) = delete;
  ~Scratch();

  /// A new, empty folder in it.
  std::filesystem::path makeFolder();

private:
  std::filesystem::path Parent, Root;
  int Folders = 0;
};

/// The status of a program that a signal killed.
constexpr int Crashed = 128;

/// Returns the exit status.
int run(const Words &Line, Scratch &Files);

struct Captured {
  int Status = 0;
  std::string Output; ///< Standard output and standard error.
};

Captured capture(const Words &Line, Scratch &Files);
/// Leaves standard output alone.
Captured captureErrors(const Words &Line, Scratch &Files);

/// Runs `Task(0)` to `Task(Count - 1)`, each in a process of its own and as
/// many at once as there are cores. Returns their results, which must be exit
/// statuses; `Crashed` for one that throws.
std::vector<int> runInParallel(size_t Count,
                               const std::function<int(size_t)> &Task);

} // namespace stencilc::driver

#endif
