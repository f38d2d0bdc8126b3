#include "driver/cc/Transform.h"

#include "driver/Files.h"
#include "driver/Handover.h"
#include "driver/Installation.h"
#include "driver/Scan.h"
#include "driver/cc/DependencyFile.h"
#include "driver/cc/Toolchain.h"
#include "driver/cc/Verilate.h"
#include "driver/cc/WideKernels.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileUtilities.h>
#include <llvm/Support/raw_ostream.h>
#include <llvm/Support/xxhash.h>

#include <fstream>
#include <iostream>
#include <unistd.h>

namespace stencilc::driver::cc {
namespace {

namespace fs = std::filesystem;

Outcome leaveAsWritten(const Job &Work, const Hindrance &Why,
                       const std::string &Details = "") {
  return cc::leaveAsWritten(Work.Source.Text[0], Work.Wanted, Why, Details);
}

Words stencilcCommand(const Job &Work, const fs::path &Folder) {
  Words Line = Words{stencilcProgram(), "--handover=" + Folder.string(),
                     Work.Source.Text[0]} +
               Work.Line.StencilcOptions;
  for (const std::string &Word : Work.Compiler)
    Line.push_back("--compiler=" + Word);
  return Line + Words{"--", "-x", Work.Source.Language} +
         flagsWithoutSideFiles(Work.Line);
}

/// Flags for a translation unit whose object is merged with another by `ld -r`.
Words mergedObjectFlags(const Job &Work) {
  Words Flags = {"-c", "-fno-lto"};
  if (Work.Info.isClang())
    Flags.emplace_back("-Qunused-arguments");
  return Flags;
}

/// Lets a copy of the source find the headers that lie beside the original.
Words sourceFolderFlags(const Job &Work) {
  const fs::path SourceFolder = fs::path(Work.Source.Text[0]).parent_path();
  return {"-iquote", SourceFolder.empty() ? "." : SourceFolder};
}

/// Whether `sourceFolderFlags` change which headers are read. They also apply
/// to the includes in other folders' headers, where a file beside the source
/// could hide another of the same name.
bool sourceFolderHidesHeader(const Job &Work, Scratch &Files) {
  const Words Flags = flagsWithoutSideFiles(Work.Line);
  return filesRead(Work.Compiler + Flags, Work.Source, Files) !=
         filesRead(Work.Compiler + sourceFolderFlags(Work) + Flags, Work.Source,
                   Files);
}

/// Compiles the rewritten text as if it lay where the source does.
Captured compileText(const Job &Work, const fs::path &Text, Scratch &Files) {
  // The copy is nested as deeply as the source, so that `#include "../x.h"`
  // cannot find an unrelated file outside the scratch folder.
  const fs::path Source = Work.Source.Text[0];
  const fs::path Copy = Files.makeFolder() /
                        fs::canonical(Source).relative_path().parent_path() /
                        Source.filename();
  fs::create_directories(Copy.parent_path());
  fs::rename(Text, Copy);
  fs::last_write_time(Copy, fs::last_write_time(Source)); // For __TIMESTAMP__.

  Words Line = Work.Compiler + sourceFolderFlags(Work);
  if (isatty(STDERR_FILENO))
    Line.emplace_back("-fdiagnostics-color=always");
  Line = Line + Work.Line.with(ArgumentKind::Flag) + Work.TextFlags +
         mergedObjectFlags(Work);
  for (const std::string Kind : {"debug", "macro"})
    Line.push_back("-f" + Kind +
                   "-prefix-map=" + (Copy.parent_path() / "").string() + "=" +
                   mappedPath(Work.Line.with(ArgumentKind::Flag), Kind,
                              Source.parent_path() / ""));
  return capture(
      Line + Words{"-x", Work.Source.Language, Copy, "-o", Work.Object}, Files);
}

/// Runs the commands side by side, and returns the result of one that fails.
Captured captureAll(const std::vector<Words> &Lines, Scratch &Files) {
  const fs::path Logs = Files.makeFolder();
  const std::vector<int> Statuses =
      runInParallel(Lines.size(), [&](size_t Number) {
        Scratch Own(Logs);
        const Captured Result = capture(Lines[Number], Own);
        writeFile(Logs / std::to_string(Number), Result.Output);
        return Result.Status;
      });
  const auto Worst = std::ranges::max_element(Statuses);
  return {
      *Worst,
      readFile(Logs / std::to_string(Worst - Statuses.begin())).value_or("")};
}

Captured compileKernels(const Job &Work, const fs::path &Kernels,
                        const fs::path &Object, Scratch &Files) {
  Words Line = Work.Compiler + kernelFlags(flagsOf(Work.Line), Work.Info) +
               Words{"-isystem", includeFolder()} + mergedObjectFlags(Work);
  if (!openMPLibrary(Work.Compiler, Work.Info, Work.Line, Files).empty())
    Line.emplace_back("-fopenmp");
  else if (!Work.Wanted.Quiet)
    std::cerr << Work.Source.Text[0]
              << ": warning: stencils will run on one thread: '"
              << Work.Compiler.back() << "' has no "
              << (linksStatically(Work.Line) ? "static " : "")
              << "OpenMP library\n";
  const std::string Remap =
      "-ffile-prefix-map=" + Kernels.parent_path().string() + "=stencilc";
  const auto Into = [&](const fs::path &Output, const Words &More) {
    return Line + More + Words{Remap, "-x", "c", Kernels, "-o", Output};
  };
  const std::optional<KernelCopies> Copies = widenKernels(
      flagsOf(Work.Line), Work.Info, readFile(Kernels).value_or(""));
  if (!Copies)
    return capture(Into(Object, {}), Files);
  const fs::path Folder = Files.makeFolder();
  const fs::path Portable = Folder / "portable.o", Wide = Folder / "wide.o";
  Captured Both = captureAll(
      {Into(Portable, Copies->Portable), Into(Wide, Copies->Wide)}, Files);
  if (Both.Status)
    return Both;
  return mergeObjects(Work.Compiler, Work.Info, Work.Line, {Portable, Wide},
                      Object, Files);
}

/// Adds `Kernels` to the object.
Captured merge(const Job &Work, const fs::path &Kernels, Scratch &Files) {
  if (!fs::is_regular_file(Work.Object))
    return {};
  const fs::path Text = Files.makeFolder() / "text.o";
  fs::copy_file(Work.Object, Text);
  return mergeObjects(Work.Compiler, Work.Info, Work.Line, {Text, Kernels},
                      Work.Object, Files);
}

/// The strings in a file, each of which is ended by a zero byte.
Words readList(const fs::path &File) {
  const std::string Text = readFile(File).value_or("");
  Words List;
  for (llvm::StringRef Each : llvm::split(Text, '\0'))
    if (!Each.empty())
      List.push_back(Each.str());
  return List;
}

Outcome compile(const Job &Work, const fs::path &Folder,
                const std::string &Messages, Scratch &Files) {
  if (sourceFolderHidesHeader(Work, Files))
    return leaveAsWritten(
        Work,
        {"a header beside the source has the name of another that it uses",
         "rename one of the two headers"});

  // If a later step fails, the object is removed, or a build system would take
  // it as up to date without its kernels.
  std::error_code Ignored;
  const fs::file_status Before = fs::status(Work.Object, Ignored);
  llvm::FileRemover Discard(Work.Object.c_str(),
                            !fs::exists(Before) || fs::is_regular_file(Before));
  const Captured Text = compileText(Work, Folder / handover::Text, Files);
  if (Text.Status)
    return leaveAsWritten(
        Work,
        {"the compiler rejects the rewritten text",
         "if the source compiles without stencil-cc, look for a condition near "
         "the loop that tells the compiler from Clang, or for a warning that "
         "-Werror makes fatal"},
        Text.Output);

  const fs::path Kernels = Folder / "kernels.o";
  const bool HasKernels = fs::exists(Folder / handover::Kernels);
  Captured Step;
  if (HasKernels)
    Step = compileKernels(Work, Folder / handover::Kernels, Kernels, Files);
  if (const Words Tops = readList(Folder / handover::Tops);
      !Step.Status && !Tops.empty())
    addSimulator(Work, Folder, Tops, Kernels, Files);
  if (HasKernels && !Step.Status)
    Step = merge(Work, Kernels, Files);
  if (Step.Status)
    return leaveAsWritten(
        Work,
        {"the compiler rejects the kernels",
         "remove the flag that it names, if any; otherwise please report this"},
        Step.Output);

  std::cerr << Messages << Text.Output;
  if (writeDependencyFile(Work.Compiler, Work.Line, Work.Source,
                          readList(Folder / handover::Inputs), Files))
    return Outcome::Failed;
  Discard.releaseFile();
  return Outcome::Compiled;
}

} // namespace

Outcome compileHandedOver(const Job &Work, const fs::path &Folder,
                          const std::string &Messages, Scratch &Files) {
  for (const std::string &Path : readList(Folder / handover::Inputs))
    if (isSameFile(Path, Work.Line.Output))
      throw FatalError("the output '" + Path + "' is also an input");
  Job WithClauses = Work;
  WithClauses.Wanted.Strict |= fs::exists(Folder / handover::Strict);
  return compile(WithClauses, Folder, Messages, Files);
}

Outcome transformAndCompile(const Job &Work, bool &AwaitsLink, Scratch &Files) {
  if (const std::optional<Hindrance> Why = whyNoKernels(Work.Line))
    return leaveAsWritten(Work, *Why);

  const fs::path Folder = Files.makeFolder();
  const Captured Tool =
      runStencilc(stencilcCommand(Work, Folder), Folder, Files);
  AwaitsLink = !Tool.Status && fs::exists(Folder / handover::AwaitsLink);
  if (!Tool.Status && fs::exists(Folder / handover::Text)) {
    const Outcome Result = compileHandedOver(Work, Folder, Tool.Output, Files);
    // The link would meet the same obstacle, and report it again.
    AwaitsLink &= Result == Outcome::Compiled;
    return Result;
  }
  std::cerr << Tool.Output;
  if (Tool.Status == Crashed)
    return leaveAsWritten(Work, stencilcCrashed());
  return Tool.Status ? Outcome::Failed : Outcome::AsWritten;
}

void appendFurtherInputs(const Job &Work, Scratch &Files) {
  const fs::path Folder = Files.makeFolder();
  capture(stencilcCommand(Work, Folder), Files);
  std::string Text;
  llvm::raw_string_ostream Lines(Text);
  for (const std::string &Path : readList(Folder / handover::Inputs)) {
    Lines << "# 1 \"";
    Lines.write_escaped(Path);
    Lines << "\"\n/* read: " << llvm::xxh3_64bits(readFile(Path).value_or(""))
          << " */\n";
  }
  if (Work.Object.empty() || Work.Object == "-")
    std::cout << Text;
  else
    std::ofstream(Work.Object, std::ios::app) << Text;
}

} // namespace stencilc::driver::cc
