#include "driver/cc/RuntimeLibraries.h"

#include "driver/Installation.h"
#include "driver/cc/Toolchain.h"

#include <llvm/ADT/StringExtras.h>

namespace stencilc::driver::cc {
namespace {

namespace fs = std::filesystem;
using llvm::StringRef;

constexpr const char *RuntimeVariable = "STENCILC_RUNTIME";

/// The words for the linker in a package's "Libs", with our archives by path.
Words linkerWordsOf(const fs::path &Prefix, const std::string &Package) {
  Words Listed, Linker;
  for (StringRef Word : packageField(Prefix, Package, "Libs"))
    if (Word.consume_front("-Wl,"))
      for (StringRef Part : llvm::split(Word, ','))
        Listed.push_back(Part.str());
    else
      Listed.push_back(Word == "-pthread" ? "-lpthread" : Word.str());
  for (const std::string &Word : Listed)
    if (Word.starts_with("-lstencilc_"))
      Linker.push_back(Prefix / "lib" / ("lib" + Word.substr(2) + ".a"));
    else if (Word != "-L" + (Prefix / "lib").string())
      Linker.push_back(Word);
  if (Linker.empty())
    throw FatalError("'" + Prefix.string() + "' has no lib/pkgconfig/" +
                     Package + ".pc, so it is not the prefix of " +
                     (Package == "stencilc" ? "a runtime of stencilc"
                                            : "a runtime with MPI"));
  return Linker;
}

/// Names archives in place of shared libraries, as far as the command asks.
Words withStaticLibraries(const Words &Linker, const Command &Line) {
  const bool IsStatic = linksStatically(Line);
  Words Result;
  for (size_t At = 0; At < Linker.size(); ++At) {
    const fs::path Word = Linker[At];
    const bool IsPath = Word.is_absolute() && Word.extension() == ".so";
    const Words Named = IsPath ? Words{"-L" + Word.parent_path().string(),
                                       "-l" + Word.stem().string().substr(3)}
                               : Words{Word};
    if (IsStatic && matches(Linker[At], "-rpath -rpath=*"))
      At += Linker[At] == "-rpath";
    else if (IsStatic)
      llvm::append_range(Result, Named);
    else if (Named.back() == "-lstdc++" && Line.has("-static-libstdc++"))
      Result = Result + Words{"--push-state", "-Bstatic"} + Named +
               Words{"--pop-state"};
    else
      Result.push_back(Word);
  }
  return Result;
}

/// The ways to complete a static link, in order of preference. The archive of
/// hwloc may call libudev, of which Debian has no archive. It does so only to
/// describe disks, and accepts a null result.
std::vector<Words> staticEndings() {
  Words WithoutUdev = {"-ldl", "--undefined=stencilc_no_device"};
  for (const std::string Name :
       {"new", "unref", "device_new_from_subsystem_sysname",
        "device_get_property_value", "device_unref"})
    WithoutUdev.push_back("--defsym=udev_" + Name + "=stencilc_no_device");
  return {{"-ldl", "-ludev"}, WithoutUdev};
}

Words asCompilerArguments(const Words &Linker, bool HidesMpi) {
  // A shared library keeps its copy of the runtime to itself.
  std::string Hidden =
      "--exclude-libs=libstencilc_spectral.a:libstencilc_runtime.a";
  if (HidesMpi)
    Hidden += ":libstencilc_mpi.a";
  Words Arguments;
  for (const std::string &Word : Words{"--push-state", "--as-needed"} + Linker +
                                     Words{"--pop-state", Hidden})
    llvm::append_range(Arguments, Words{"-Xlinker", Word});
  return Arguments;
}

/// The linker's complaint about a program that calls the runtime, if it has
/// one.
std::optional<std::string> tryToLink(const Words &Compiler, const Command &Line,
                                     const Words &Arguments, Scratch &Files) {
  const fs::path Folder = Files.makeFolder();
  writeFile(Folder / "probe.c",
            "void stencilc_leave(void), stencilc_skip_steps(void);\n"
            "int main(void) { stencilc_leave(); stencilc_skip_steps(); }\n");
  const Captured Probe = capture(
      Words{"env", "LC_ALL=C"} + Compiler + librarySearchFlags(Line) +
          Words{"-w", "-x", "c", Folder / "probe.c", "-o", Folder / "probe"} +
          Arguments,
      Files);
  if (!Probe.Status)
    return std::nullopt;
  for (StringRef Message : llvm::split(Probe.Output, '\n'))
    for (const char *Start : {"cannot find", "unable to find", "undefined ",
                              "file in wrong format", "relocation ", "Using '"})
      if (const size_t At = Message.find(Start); At != StringRef::npos)
        return Message.substr(At).split(": No such").first.str();
  return "the linker rejects it";
}

} // namespace

RuntimeLibraries findRuntime(const Words &Compiler, const CompilerInfo &Info,
                             const Command &Line, bool WithMpi,
                             Scratch &Files) {
  if (namesOwnLibraries(Line) && !Line.has("-lc"))
    return {.Unusable = whyNoKernels(Line)};
  const char *Named = std::getenv(RuntimeVariable);
  const bool IsNamed = Named && *Named;
  const fs::path Prefix = IsNamed ? fs::absolute(Named) : ownPrefix();
  const Words OpenMP = openMPLibrary(Compiler, Info, Line, Files);
  const Words Linker = withStaticLibraries(
      (WithMpi ? linkerWordsOf(Prefix, "stencilc-mpi") : Words{}) +
          linkerWordsOf(Prefix, "stencilc") + OpenMP,
      Line);
  const bool IsStatic = linksStatically(Line);
  const bool IsOrdinary =
      !IsNamed && !IsStatic && !isCrossCompiler(Info) &&
      lastOf(flagsOf(Line), "-m32 -mx32 --sysroot* -specs*").empty();
  std::optional<std::string> Complaint;
  for (const Words &Ending :
       IsStatic ? staticEndings() : std::vector<Words>(1)) {
    // The MPI library wraps MPI_Init. A program must export that wrapper, since
    // its shared libraries may call it, but a shared library must not.
    const Words Arguments =
        asCompilerArguments(Linker + Ending, WithMpi && Line.has("-shared"));
    if (!IsOrdinary)
      Complaint = tryToLink(Compiler, Line, Arguments, Files);
    if (!Complaint)
      return {Arguments, !OpenMP.empty()};
  }
  const std::string Remedy =
      std::string("build the runtime with this compiler, and set ") +
      RuntimeVariable + " to its prefix";
  if (isCrossCompiler(Info) && !IsNamed)
    return {.Unusable = {{"there is no runtime for " + Info.Target, Remedy}}};
  return {
      .Unusable = {{"the runtime in '" + Prefix.string() +
                        "' cannot be linked: " + Complaint.value_or(""),
                    IsStatic ? "install the static libraries of FFTW, hwloc "
                               "and the C++ library, or link dynamically"
                             : Remedy}}};
}

} // namespace stencilc::driver::cc
