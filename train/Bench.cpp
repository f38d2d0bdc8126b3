#include "Bench.h"

#include "cpu/Sweep.h"
#include "cpu/Tiles.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FileUtilities.h"
#include "llvm/Support/Program.h"
#include "llvm/Support/Signals.h"

#include <cmath>
#include <dlfcn.h>
#include <fstream>

namespace stencilc::train {

using namespace runtime;

namespace {

/// Removed when it goes out of scope, and on an interruption.
class TemporaryFile {
public:
  explicit TemporaryFile(const char *Suffix) {
    if (const std::error_code Error =
            llvm::sys::fs::createTemporaryFile("stencilc-train", Suffix, Path))
      throw std::system_error(Error, "cannot make a temporary file");
    Remover.setFile(Path);
    llvm::sys::RemoveFileOnSignal(Path);
  }
  std::string path() const { return Path.str().str(); }

private:
  llvm::SmallString<128> Path;
  llvm::FileRemover Remover;
};

void execute(const std::vector<std::string> &Words) {
  const llvm::ErrorOr<std::string> Program =
      llvm::sys::findProgramByName(Words[0]);
  if (!Program)
    throw std::runtime_error("cannot find '" + Words[0] + "'");
  const std::vector<llvm::StringRef> Line(Words.begin(), Words.end());
  if (llvm::sys::ExecuteAndWait(*Program, Line) != 0)
    throw std::runtime_error("'" + Words[0] + "' failed on a generated kernel");
}

/// What the loaded kernel's call of the entry is to do.
std::function<void(Instance &, Int)> OnEntry;

} // namespace

void Bench::load(const Kernel &K) {
  if (Loaded == K.name())
    return;
  const TemporaryFile Source("c"), Generated("c"), Library("so");
  std::ofstream(Source.path()) << K.source();
  execute({Programs / "stencilc", "--strict", "--no-fast-forward",
           Source.path(), "-o", Generated.path(), "--"});
  const char *Compiler = std::getenv("STENCILC_CC");
  std::vector<std::string> Line = {Compiler && *Compiler ? Compiler : "cc",
                                   "-fopenmp",
                                   "-fPIC",
                                   "-shared",
                                   "-I",
                                   Programs / "../include",
                                   Generated.path(),
                                   "-o",
                                   Library.path()};
  Line.insert(Line.end(), Flags.begin(), Flags.end());
  execute(Line);
  // Never closed, since a team may still refer to its code.
  void *Handle = dlopen(Library.path().c_str(), RTLD_NOW);
  if (!Handle)
    throw std::runtime_error(dlerror());
  Function = reinterpret_cast<decltype(Function)>(dlsym(Handle, "kernel"));
  Loaded = K.name();
}

/// Each array starts 16 bytes into a page, as large ones from malloc do.
std::vector<void *> Bench::fillArrays(const Case &C) {
  constexpr size_t Page = 4096;
  const Kernel &K = C.Of;
  const size_t Size = (C.points() * K.elementSize() / Page + 2) * Page;
  std::vector<void *> Arrays(K.levels() + K.weightArrays());
  Memory.resize(std::max(Memory.size(), Size * Arrays.size() + Page));
  char *Start =
      Memory.data() + Page - reinterpret_cast<uintptr_t>(Memory.data()) % Page;
  for (int Number = 0; Number < std::ssize(Arrays); ++Number) {
    Arrays[Number] = Start + Number * Size + 16;
    const double Value = Number < K.levels() ? 1 : K.weight();
    if (K.Single)
      std::fill_n(static_cast<float *>(Arrays[Number]), C.points(), Value);
    else
      std::fill_n(static_cast<double *>(Arrays[Number]), C.points(), Value);
  }
  return Arrays;
}

void Bench::enter(const Case &C, const std::function<void(Instance &)> &Work) {
  load(C.Of);
  std::vector<void *> Arrays = fillArrays(C);
  std::exception_ptr Failure;
  OnEntry = [&](Instance &Inst, Int Steps) {
    try {
      bindFootprints(Inst, Steps);
      Inst.Scratch.reserve(Inst.Kernels.ScratchBytes, C.Threads);
      timeStep(Inst, {&tiling::Sweep, C.Threads}, 1); // Starts the threads.
      Work(Inst);
    } catch (...) {
      Failure = std::current_exception(); // It cannot pass through C.
    }
  };
  Function(C.Grid.data(), C.Steps, Arrays.data());
  if (Failure)
    std::rethrow_exception(Failure);
}

double timeStep(Instance &Inst, const Configuration &C, long Steps) {
  constexpr double Enough = 6e-3;

  Inst.Divides = C.Divides;
  double Least = INFINITY;
  for (const double Start = secondsNow(); secondsNow() - Start < Enough;) {
    const double Before = secondsNow();
    tiling::ThreadTimes Spent;
    if (C.sweeps())
      sweep(Inst, Inst.Block, shapeOf(C), 0, Steps);
    else if (computeTiled(Inst, Inst.Block, C, {0, Steps}, Spent) < Steps)
      throw std::bad_alloc();
    Least = std::min(Least, secondsNow() - Before);
  }
  Inst.Divides = false;
  return Least / Steps;
}

} // namespace stencilc::train

// The loaded kernels reach these in place of the runtime's own.
// NOLINTBEGIN(readability-identifier-naming): the names are the C header's.
long long stencilc_advance_v3(const stencilc_region *region, void *,
                              const void *parameters, void *exit_values) {
  // NOLINTEND(readability-identifier-naming)
  using namespace stencilc::runtime;
  Instance Inst;
  bindRegion(Inst, *region);
  Inst.Block.parameters = static_cast<const stencilc_value *>(parameters);
  const Int Steps = region->control.steps(&Inst.Block);
  std::vector<Box> Bounds(region->stage_count);
  region->bounds(&Inst.Block, Bounds.data(), &Inst.Space.Periods);
  bindDomains(Inst, Bounds);
  stencilc::train::OnEntry(Inst, Steps);
  if (region->control.exit_values)
    region->control.exit_values(&Inst.Block, Steps - 1, nullptr,
                                static_cast<stencilc_value *>(exit_values));
  return Steps;
}

// This entry holds no signals, and never asks for a step to be verified.
void stencilc_compare_integer(void *, const char *, long long, long long) {}
void stencilc_swept(void *) {}
void stencilc_hold(void *) {}
void stencilc_resume(void *) {}
void stencilc_leave(void *) {}
