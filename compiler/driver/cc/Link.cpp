#include "driver/cc/Link.h"

#include "driver/Handover.h"
#include "driver/Installation.h"
#include "driver/cc/LinkInputs.h"
#include "driver/cc/ObjectFile.h"
#include "driver/cc/RuntimeLibraries.h"
#include "driver/cc/SideFiles.h"
#include "driver/cc/Toolchain.h"
#include "driver/cc/Transform.h"

#include <llvm/ADT/StringExtras.h>

#include <iostream>

namespace stencilc::driver::cc {
namespace {

namespace fs = std::filesystem;

/// Whether the object is just what its records say. It is not after objcopy has
/// renamed a symbol, or `ld -r` has added an object that has no record.
bool isFullyRecorded(const LinkedObject &Object) {
  const ObjectSymbols Now = symbolsOf(Object.Bytes);
  std::set<std::string> Strong, Weak, Undefined;
  uint64_t ListBytes = 0;
  for (const CompileRecord &Each : Object.Records) {
    Strong.insert(Each.Symbols.Strong.begin(), Each.Symbols.Strong.end());
    Weak.insert(Each.Symbols.Weak.begin(), Each.Symbols.Weak.end());
    Undefined.insert(Each.Symbols.Undefined.begin(),
                     Each.Symbols.Undefined.end());
    ListBytes += Each.Symbols.ListBytes;
  }
  std::erase_if(Weak, [&](auto &Name) { return Strong.contains(Name); });
  std::erase_if(Undefined, [&](auto &Name) {
    return Strong.contains(Name) || Weak.contains(Name);
  });
  return (Now.AreKnown || Object.Records.size() == 1) &&
         std::ranges::equal(Now.Strong, Strong) &&
         std::ranges::equal(Now.Weak, Weak) &&
         std::ranges::equal(Now.Undefined, Undefined) &&
         Now.ListBytes == ListBytes;
}

bool callsOptimisedLoop(const CompileRecord &Compiled) {
  return llvm::is_contained(Compiled.Symbols.Undefined, "stencilc_leave");
}

class ProgramLinker {
public:
  ProgramLinker(const Invocation &Call, Scratch &Files)
      : Call(Call), Compiler(Call.Compiler), Line(Call.Line), Files(Files),
        Inputs(Compiler, Line, Files) {}

  int link() {
    const bool HasWaitingLoop =
        Call.hasMarkedSource() || anyRecord(&CompileRecord::AwaitsLink);
    const bool NeedsRuntime = HasWaitingLoop || Call.Options.Region.Mpi ||
                              Call.namesRuntime() || Inputs.callRuntime();
    const bool Suggests =
        Call.Options.Suggest || anyRecord([](const CompileRecord &R) {
          return llvm::is_contained(R.Options, "--suggest");
        });
    if (!NeedsRuntime && !Suggests)
      return Call.runUnchanged(Files);
    Info = askCompiler(Compiler, Line, "c", Files);
    if (Call.hasMarkedSource())
      Extra.emplace_back(IgnoreOurPragmas);
    if (const auto Why = NeedsRuntime ? addRuntime() : std::nullopt)
      return linkWithoutRuntime(*Why);
    if (!HasWaitingLoop && !Suggests)
      return runLinker();
    const bool TrialWorks = Inputs.findLoadedMembers(Extra);
    collectUnits();
    // If the trial fails, so will this, with the linker's own messages.
    if (!TrialWorks)
      return runLinker() ||
             !giveUp({"a trial link failed",
                      "name the objects instead of their archives"});
    return optimize() ? runLinker() : 1;
  }

private:
  struct Unit {
    CompileRecord Compiled;
    const Argument *Source = nullptr; ///< If it is one of the command's.
    fs::path Folder{};                ///< What stencilc hands over for it.
    SideFileNames Names{};
    /// Its rewritten text did not compile, so stencilc's verdicts are void.
    bool IsRejected = false;

    std::string object() const {
      return Names.SavedObject.empty()
                 ? Folder / fs::path(Compiled.Source).filename().concat(".o")
                 : fs::path(Names.SavedObject);
    }
  };

  bool anyRecord(const auto &Holds) const {
    return llvm::any_of(Inputs.Objects, [&](const LinkedObject &Object) {
      return std::ranges::any_of(Object.Records, Holds);
    });
  }

  int runLinker() { return run(Compiler + Inputs.arguments() + Extra, Files); }

  /// Returns why the runtime cannot be added, if it cannot.
  std::optional<Hindrance> addRuntime() {
    const RuntimeLibraries Runtime =
        findRuntime(Compiler, Info, Line, Call.Options.Region.Mpi, Files);
    if (Runtime.Unusable)
      return Runtime.Unusable;
    if (!Runtime.HasOpenMP && linksStatically(Line) &&
        anyRecord([](const CompileRecord &R) {
          return !linksStatically(R.command()) &&
                 (R.AwaitsLink || llvm::is_contained(R.Symbols.Undefined,
                                                     "omp_get_max_threads"));
        }))
      return {{"'" + Compiler.back() + "' has no static OpenMP library",
               "link dynamically, or compile with -static too for kernels "
               "that run on one thread"}};
    Inputs.Libraries = Runtime.Arguments;
    return std::nullopt;
  }

  /// Compiles the objects that call the runtime again, from the user's text.
  int linkWithoutRuntime(const Hindrance &Why) {
    // Each rank would run the whole program.
    if (Call.Options.Region.Mpi)
      throw FatalError(Why.Cause + "; " + Why.Remedy);
    Inputs.findLoadedMembers(Extra);
    collectUnits();
    std::set<uint64_t> Callers;
    bool May = true, HasSaid = false;
    for (const Unit &U : Units) {
      if (callsOptimisedLoop(U.Compiled))
        Callers.insert(U.Compiled.Object);
      else if (!U.Compiled.AwaitsLink)
        continue;
      May &= leaveAsWritten(U.Compiled.Source, reportingFor(U), Why) !=
             Outcome::Failed;
      HasSaid = true;
    }
    if (!May)
      return 1;
    std::map<size_t, Words> Parts;
    for (const Unit &U : Units)
      if (Callers.contains(U.Compiled.Object) && compileAsWritten(U))
        Parts[U.Compiled.Object].push_back(U.object());
    for (const auto &[Number, Objects] : Parts)
      replace(Inputs.Objects[Number], Objects);
    const int Status = runLinker();
    if (Status && (!HasSaid || Call.Options.Quiet))
      throw FatalError(Why.Cause + "; " + Why.Remedy);
    return Status;
  }

  bool compileAsWritten(const Unit &U) {
    fs::create_directory(U.Folder);
    const std::optional<CompileRecord> Restored =
        restore(U.Compiled, U.Folder / "copy");
    if (!Restored || !isFullyRecorded(Inputs.Objects[U.Compiled.Object]))
      return false;
    const Surroundings Inside(*Restored);
    return run(Restored->Compiler + Restored->command().all() +
                   Words{"-w", "-o", U.object()},
               Files) == 0;
  }

  void collectUnits() {
    for (size_t Number = 0; Number < Inputs.Objects.size(); ++Number) {
      LinkedObject &Object = Inputs.Objects[Number];
      if (!Object.IsLoaded || Object.Records.empty())
        continue;
      const bool IsIntact = isFullyRecorded(Object);
      for (CompileRecord Each : Object.Records) {
        Each.Object = Number;
        if (!IsIntact)
          Each.Obstacle = "'" + Object.Name +
                          "' has been edited, or merged with code that "
                          "stencil-cc did not compile";
        Units.push_back({std::move(Each)});
      }
    }
    for (const Argument &A : Line.Arguments) {
      if (A.Kind != ArgumentKind::Source)
        continue;
      CompileRecord Each = recordOf(Compiler, Line, A, Call.scanOf(A), Files);
      Each.IsSource = true;
      Each.AwaitsLink = Call.isMarked(A);
      Each.Object = Inputs.Objects.size() + Units.size();
      Units.push_back({std::move(Each), &A});
    }
    Handover = Files.makeFolder();
    for (size_t Number = 0; Number < Units.size(); ++Number)
      Units[Number].Folder = Handover / std::to_string(Number);
  }

  /// Says why the waiting loops stay as written. Returns whether they may.
  bool giveUp(const Hindrance &Why) const {
    bool May = true;
    for (const Unit &U : Units)
      if (U.Compiled.AwaitsLink)
        May &= leaveAsWritten(U.Compiled.Source, reportingFor(U), Why) !=
               Outcome::Failed;
    return May;
  }

  Reporting reportingFor(const Unit &U) const {
    const Words &Own = U.Compiled.Options;
    return {Call.Options.Strict || llvm::is_contained(Own, "--strict"),
            Call.Options.Quiet || llvm::is_contained(Own, "--quiet")};
  }

  /// Where the linker is told to take the first of several definitions, the
  /// flags that keep stencilc from those which it cannot see.
  Words unrecordedDefinitions() const {
    Words Flags;
    if (Inputs.hasLinkerWord("--allow-multiple-definition muldefs -zmuldefs"))
      for (const LinkedObject &Object : Inputs.Objects)
        if (Object.IsLoaded && Object.Records.empty())
          for (const std::string &Name : symbolsOf(Object.Bytes).Strong)
            Flags.push_back("-Wl,--defsym=" + Name);
    return Flags;
  }

  /// Returns false if the command is to fail.
  bool optimize() {
    if (const std::optional<Hindrance> Why = whyNoKernels(Line))
      return giveUp(*Why);
    if (Inputs.hasLinkerWord("--start-lib"))
      return giveUp({"--start-lib hides which objects are linked",
                     "put those objects in an archive"});
    std::string Program;
    for (const Unit &U : Units)
      Program += encode(U.Compiled);
    writeFile(Handover / handover::Program, Program);
    const Captured Tool = runStencilc(
        Words{stencilcProgram(), "--link", "--handover=" + Handover.string()} +
            Line.StencilcOptions + Words{"--"} +
            Line.with(ArgumentKind::LinkerFlag) + unrecordedDefinitions(),
        Handover, Files);
    const bool Passed = Tool.Status == 0 && compileChanged();
    size_t Part = 0;
    for (const llvm::StringRef Messages :
         llvm::split(Tool.Output, handover::MessageSeparator)) {
      if (Part == 0 || Part > Units.size() || !Units[Part - 1].IsRejected)
        std::cerr << Messages.str();
      ++Part;
    }
    return Tool.Status == Crashed ? giveUp(stencilcCrashed()) : Passed;
  }

  Outcome compile(const Unit &U) const {
    Scratch Own(U.Folder);
    const CompileRecord Restored =
        decodeRecords(readFile(U.Folder / handover::Restored).value_or(""))
            .at(0);
    const Surroundings Inside(Restored);
    // Its warnings were given when it was first compiled.
    Command Again = Restored.command();
    Again.Arguments.insert(Again.Arguments.begin(),
                           {ArgumentKind::Flag, {"-w"}});
    const Command &Used = U.Source ? Line : Again;
    Job Work{Restored.Compiler,
             askCompiler(Restored.Compiler, Used, Restored.Language, Own),
             Used,
             U.Source ? *U.Source : Again.Arguments.back(),
             U.object(),
             reportingFor(U)};
    if (U.Source)
      Work.TextFlags = U.Names.Compiling + stableProfileFlags(Line, Work.Info);
    if (fs::exists(U.Folder / handover::Text))
      return compileHandedOver(Work, U.Folder, "", Own);
    return run(Work.Compiler + Again.all() + Words{"-o", Work.Object}, Own)
               ? Outcome::AsWritten
               : Outcome::Compiled;
  }

  bool compileChanged() {
    std::vector<Unit *> Changed;
    for (Unit &U : Units) {
      if (!fs::exists(U.Folder / handover::Restored))
        continue;
      if (U.Source)
        U.Names = sideFileNames(Compiler, Line, *U.Source, Files);
      Changed.push_back(&U);
    }
    const std::vector<int> Results =
        runInParallel(Changed.size(), [&](size_t N) {
          return static_cast<int>(compile(*Changed[N]));
        });
    std::map<size_t, Words> Parts;
    Words Naming;
    bool Passed = true;
    for (const auto &[U, Result] : llvm::zip(Changed, Results))
      if (Result != static_cast<int>(Outcome::Compiled)) {
        U->IsRejected = true;
        Passed &= Result == static_cast<int>(Outcome::AsWritten);
      } else if (U->Source) {
        Inputs.Compiled[U->Source] = U->object();
        Naming = U->Names.Linking;
      } else {
        Parts[U->Compiled.Object].push_back(U->object());
      }
    if (!Passed)
      return false;
    Extra = Extra + Naming;
    if (!Inputs.Compiled.empty() && Info.isClang())
      Extra.emplace_back("-Qunused-arguments");
    for (const auto &[Number, Objects] : Parts)
      replace(Inputs.Objects[Number], Objects);
    return true;
  }

  /// An object that `ld -r` made is replaced whole, or not at all.
  void replace(LinkedObject &Object, const Words &Parts) {
    if (Parts.size() < Object.Records.size())
      return;
    Object.Replacement = Parts[0];
    if (Parts.size() == 1)
      return;
    Object.Replacement = Files.makeFolder() / Object.Name;
    const Captured Merged =
        mergeObjects(Compiler, Info, Line, Parts, Object.Replacement, Files);
    if (Merged.Status)
      throw FatalError("cannot make '" + Object.Name +
                       "' again: " + Merged.Output);
  }

  const Invocation &Call;
  const Words &Compiler;
  const Command &Line;
  Scratch &Files;
  LinkInputs Inputs;
  CompilerInfo Info;
  Words Extra; ///< Flags that end the command.
  fs::path Handover;
  std::vector<Unit> Units;
};

} // namespace

int linkProgram(const Invocation &Call, Scratch &Files) {
  return ProgramLinker(Call, Files).link();
}

} // namespace stencilc::driver::cc
