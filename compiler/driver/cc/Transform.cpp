#include "driver/cc/Transform.h"

#include "driver/Files.h"
#include "driver/Handover.h"
#include "driver/Scan.h"
#include "driver/cc/DependencyFile.h"
#include "driver/cc/Verilate.h"

#include <llvm/ADT/ScopeExit.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/raw_ostream.h>
#include <llvm/Support/xxhash.h>

#include <fstream>
#include <iostream>
#include <unistd.h>

namespace stencilc::driver::cc {
namespace {

namespace fs = std::filesystem;

Outcome leaveAsWritten(const Job &Work, const std::string &Cause,
                       const std::string &Details = "") {
  std::cerr << Work.Source.Text[0] << (Work.Strict ? ": error" : ": warning")
            << ": stencils left as written: " << Cause << '\n'
            << (Work.Strict ? Details : firstErrorAsNote(Details));
  return Work.Strict ? Outcome::Failed : Outcome::AsWritten;
}

/// Why the command can have no kernels at all; empty if it can.
std::string whyNoKernels(const Command &Line) {
  if (Line.Until == Goal::Assembly)
    return "-S has no room for the kernels, which are a unit of their own";
  for (const char *Flag : {"-m32", "-mx32", "-m16", "-static", "-static-pie",
                           "-nostdlib", "-nodefaultlibs"})
    if (Line.has(Flag))
      return std::string("the runtime cannot be linked with ") + Flag;
  for (const char *Flag : {"--coverage", "-ftest-coverage", "-fprofile-arcs"})
    if (Line.has(Flag))
      return std::string(Flag) + " asks which of the source's lines run";
  if (Line.has("-emit-llvm"))
    return "the kernels cannot follow -emit-llvm";
  return "";
}

Words stencilcCommand(const Job &Work, const fs::path &Folder) {
  Words Line = Words{stencilcProgram(), "--handover=" + Folder.string(),
                     Work.Source.Text[0]} +
               Work.Line.StencilcOptions;
  for (const Argument &Other : Work.Line.Arguments)
    if (&Other != &Work.Source && Other.Language == Work.Source.Language)
      Line.push_back("--with=" + Other.Text[0]);
  for (const std::string &Word : Work.Compiler)
    Line.push_back("--compiler=" + Word);
  return Line + Words{"--", "-x", Work.Source.Language} +
         Work.Line.with(ArgumentKind::Flag) +
         Work.Line.with(ArgumentKind::LinkerFlag);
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
  const Words Flags = Work.Line.with(ArgumentKind::Flag);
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

  Words Line = Work.Compiler + sourceFolderFlags(Work);
  if (isatty(STDERR_FILENO))
    Line.emplace_back("-fdiagnostics-color=always");
  const std::string Remap =
      "-ffile-prefix-map=" + (Copy.parent_path() / "").string() + "=" +
      (Source.parent_path() / "").string();
  return capture(
      Line + Work.Line.with(ArgumentKind::Flag) + mergedObjectFlags(Work) +
          markFlags(Work.Marks) +
          Words{Remap, "-x", Work.Source.Language, Copy, "-o", Work.Object},
      Files);
}

Captured compileKernels(const Job &Work, const fs::path &Kernels,
                        const fs::path &Object, Scratch &Files) {
  Words Line = Work.Compiler + kernelFlags(flagsOf(Work.Line), Work.Info) +
               Words{"-isystem", includeFolder()} + mergedObjectFlags(Work);
  if (openMPLibrary(Work.Compiler, Work.Line, Files).empty())
    std::cerr << Work.Source.Text[0]
              << ": warning: stencils will run on one thread: '"
              << Work.Compiler.back() << "' has no OpenMP library\n";
  else
    Line.emplace_back("-fopenmp");
  const std::string Remap =
      "-ffile-prefix-map=" + Kernels.parent_path().string() + "=stencilc";
  return capture(Line + Words{Remap, "-x", "c", Kernels, "-o", Object}, Files);
}

/// Adds `Kernels` to the object, by the linker itself: a wrapper such as mpicc
/// would add its libraries.
Captured merge(const Job &Work, const fs::path &Kernels, Scratch &Files) {
  if (!fs::is_regular_file(Work.Object))
    return {};
  Captured Linker =
      capture(Work.Compiler + wordsFor(flagsOf(Work.Line), ForQuery) +
                  Words{"-print-prog-name=ld"},
              Files);
  if (Linker.Status)
    return Linker;
  const fs::path Text = Files.makeFolder() / "text.o";
  fs::copy_file(Work.Object, Text);
  return capture({llvm::StringRef(Linker.Output).trim().str(), "-r", Text,
                  Kernels, "-o", Work.Object},
                 Files);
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

Words inlinedFiles(const fs::path &Folder) {
  return readList(Folder / handover::Inlined);
}

Outcome compile(const Job &Work, const fs::path &Folder, Scratch &Files) {
  if (sourceFolderHidesHeader(Work, Files))
    return leaveAsWritten(Work, "a header beside the source has the name of "
                                "another that it uses; rename one");

  // If a later step fails, the object is removed, or a build system would take
  // it as up to date without its kernels.
  auto Discard = llvm::make_scope_exit([&] {
    std::error_code Ignored;
    if (fs::is_regular_file(Work.Object, Ignored))
      fs::remove(Work.Object, Ignored);
  });
  const Captured Text = compileText(Work, Folder / handover::Text, Files);
  if (Text.Status)
    return leaveAsWritten(Work, "the compiler rejects the rewritten text",
                          Text.Output);

  const fs::path Kernels = Folder / "kernels.o";
  Captured Step =
      compileKernels(Work, Folder / handover::Kernels, Kernels, Files);
  if (const Words Tops = readList(Folder / handover::Tops);
      !Step.Status && !Tops.empty())
    addSimulator(Work, Folder, Tops, Kernels, Files);
  if (!Step.Status)
    Step = merge(Work, Kernels, Files);
  if (Step.Status)
    return leaveAsWritten(Work, "the compiler rejects the kernels",
                          Step.Output);

  std::cerr << Text.Output;
  if (writeDependencyFile(Work.Compiler, Work.Line, Work.Source,
                          inlinedFiles(Folder), Files))
    return Outcome::Failed;
  Discard.release();
  return Outcome::Compiled;
}

} // namespace

Outcome transformAndCompile(const Job &Work, Exports &NeededExports,
                            Scratch &Files) {
  if (const std::string Cause = whyNoKernels(Work.Line); !Cause.empty())
    return leaveAsWritten(Work, Cause);

  const fs::path Folder = Files.makeFolder();
  const int Status = run(stencilcCommand(Work, Folder), Files);
  if (Status == Crashed)
    return leaveAsWritten(Work, "stencilc crashed; please report this");
  if (Status)
    return Outcome::Failed;
  if (!fs::exists(Folder / handover::Text))
    return Outcome::AsWritten;

  for (const std::string &Path : inlinedFiles(Folder))
    if (isSameFile(Path, Work.Line.Output))
      throw FatalError("the output '" + Path + "' is also an input");

  Job WithClauses = Work;
  WithClauses.Strict |= fs::exists(Folder / handover::Strict);
  const Words Pairs = readList(Folder / handover::Exports);
  for (size_t At = 0; At + 1 < Pairs.size(); At += 2)
    NeededExports[Pairs[At]].insert(Pairs[At + 1]);
  return compile(WithClauses, Folder, Files);
}

Outcome compileWithExports(const Job &Work,
                           const std::set<std::string> &Functions,
                           Scratch &Files) {
  if (sourceFolderHidesHeader(Work, Files))
    return Outcome::AsWritten;
  const std::string Source = readFile(Work.Source.Text[0]).value_or("");
  llvm::StringRef Code = Source;
  Code.consume_front("\xEF\xBB\xBF");
  std::string Text;
  llvm::raw_string_ostream Out(Text);
  Out << "#line 1 \"";
  Out.write_escaped(Work.Source.Text[0]);
  Out << "\"\n" << Code << "\n\n" << llvm::join(Functions, "");
  const fs::path Copy = Files.makeFolder() / handover::Text;
  writeFile(Copy, Text);
  const Captured Result = compileText(Work, Copy, Files);
  if (Result.Status)
    return Outcome::AsWritten;
  std::cerr << Result.Output;
  return writeDependencyFile(Work.Compiler, Work.Line, Work.Source, {}, Files)
             ? Outcome::Failed
             : Outcome::Compiled;
}

void appendInlinedFiles(const Job &Work, Scratch &Files) {
  const fs::path Folder = Files.makeFolder();
  capture(stencilcCommand(Work, Folder), Files);
  std::string Text;
  llvm::raw_string_ostream Lines(Text);
  for (const std::string &Path : inlinedFiles(Folder)) {
    Lines << "# 1 \"";
    Lines.write_escaped(Path);
    Lines << "\"\n/* inlined: "
          << llvm::xxh3_64bits(readFile(Path).value_or("")) << " */\n";
  }
  if (Work.Object.empty() || Work.Object == "-")
    std::cout << Text;
  else
    std::ofstream(Work.Object, std::ios::app) << Text;
}

} // namespace stencilc::driver::cc
