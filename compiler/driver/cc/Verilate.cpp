#include "driver/cc/Verilate.h"

#include "driver/Files.h"
#include "driver/Handover.h"
#include "driver/Installation.h"

#include <llvm/ADT/StringRef.h>

namespace stencilc::driver::cc {

namespace fs = std::filesystem;

void addSimulator(const Job &Work, const fs::path &Folder, const Words &Tops,
                  const fs::path &Kernels, Scratch &Files) {
  const auto Run = [&](const Words &Line) {
    const Captured Step = capture(Line, Files);
    if (Step.Status)
      throw FatalError("cannot build the simulator: '" + Line[0] +
                       "' failed\n" + Step.Output);
    return llvm::StringRef(Step.Output).trim().str();
  };
  const fs::path Verilator =
      fs::path(Run({"verilator", "--getenv", "VERILATOR_ROOT"})) / "include";
  const fs::path BuildFolder = Files.makeFolder();
  for (const std::string &Top : Tops)
    Run({"verilator", "--cc", "-Wno-fatal", "--unroll-count", "1024",
         "--top-module", Top, "--Mdir", BuildFolder,
         Folder / handover::Design});

  // Verilator's files are compiled as two translation units, since its headers
  // take longer to compile than most of the files. Code that runs only once
  // goes in the unit that is not optimised.
  std::string Hot = readFile(Folder / handover::Models).value_or("");
  std::string Cold = "#include <verilated.cpp>\n"
                     "#include <verilated_threads.cpp>\n";
  const std::set<fs::path> Sources(fs::directory_iterator(BuildFolder), {});
  for (const fs::path &Source : Sources)
    if (const std::string Name = Source.filename(); Name.ends_with(".cpp"))
      (Name.ends_with("__Slow.cpp") || Name.ends_with("__Syms.cpp") ? Cold
                                                                    : Hot) +=
          "#include \"" + Name + "\"\n";
  const auto Compile = [&](const std::string &Name, const std::string &Text,
                           const char *Level) {
    const std::string Unit = BuildFolder / Name;
    writeFile(Unit, Text);
    Run(Work.Compiler +
        Words{"-c", "-std=c++17", Level, "-w", "-fPIC", "-fvisibility=hidden",
              "-DVL_TIME_CONTEXT", "-isystem", includeFolder(), "-isystem",
              Verilator, "-isystem", Verilator / "vltstd", "-x", "c++", Unit,
              "-o", Unit + ".o"} +
        (Work.Info.isClang() ? Words{} : Words{"-fno-gnu-unique"}));
    return Unit + ".o";
  };

  // Each object keeps its copy of Verilator's library to itself.
  const std::string Linker = Run(Work.Compiler + Words{"-print-prog-name=ld"});
  const fs::path Simulator = BuildFolder / "simulator.o",
                 Both = BuildFolder / "both.o";
  Run({Linker, "-r", "--force-group-allocation", Compile("hot", Hot, "-O1"),
       Compile("cold", Cold, "-O0"), "-o", Simulator});
  Run({"objcopy", "--wildcard", "--keep-global-symbol=stencilc_model_*",
       Simulator});
  Run({Linker, "-r", Kernels, Simulator, "-o", Both});
  fs::rename(Both, Kernels);
}

} // namespace stencilc::driver::cc
