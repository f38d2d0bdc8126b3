#include "driver/cc/Link.h"

#include "driver/Files.h"
#include "driver/Handover.h"
#include "driver/Scan.h"
#include "driver/cc/LinkInputs.h"
#include "driver/cc/ObjectFile.h"
#include "driver/cc/Toolchain.h"
#include "driver/cc/Transform.h"

#include <llvm/ADT/STLExtras.h>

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

class ProgramLinker {
public:
  ProgramLinker(const Words &Compiler, const Command &Line,
                const Settings &Options, const Words &Libraries, Scratch &Files)
      : Compiler(Compiler), Line(Line), Options(Options), Extra(Libraries),
        Files(Files), Inputs(Line) {}

  int link() {
    for (const Argument &A : Line.Arguments)
      if (A.Kind == ArgumentKind::Source &&
          (Options.Suggest || scan(A.Text[0], flagsOf(Line)).MayHavePragma))
        Marked.insert(&A);
    if (!Marked.empty())
      Extra.emplace_back(IgnoreOurPragmas);
    if (Marked.empty() && llvm::none_of(Inputs.Objects, [](auto &Object) {
          return llvm::any_of(Object.Records, [](const CompileRecord &R) {
            return R.AwaitsLink;
          });
        }))
      return linkAsGiven();
    // If the trial fails, so will this, with the linker's own messages.
    if (!Inputs.findLoadedMembers(Compiler, Extra, Files)) {
      const int Status = linkAsGiven();
      collectUnits();
      return Status || !giveUp("a trial link failed");
    }
    collectUnits();
    if (!optimize())
      return 1;
    return run(Compiler + Inputs.arguments(Compiler, Files) + Extra, Files);
  }

private:
  struct Unit {
    CompileRecord Compiled;
    const Argument *Source = nullptr; ///< If it is one of the command's.
    fs::path Folder{};                ///< What stencilc hands over for it.

    std::string object() const {
      return Folder / fs::path(Compiled.Source).filename().concat(".o");
    }
  };

  int linkAsGiven() {
    const bool Compiles = !Line.with(ArgumentKind::Source).empty();
    return run(Compiler + Line.all() + Extra +
                   (Compiles ? ownHeaderFlags() : Words{}),
               Files);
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
      CompileRecord Each =
          recordOf(Compiler, Line, A, scan(A.Text[0], flagsOf(Line)), Files);
      Each.IsSource = true;
      Each.AwaitsLink = Marked.contains(&A);
      Each.Object = Inputs.Objects.size() + Units.size();
      Units.push_back({std::move(Each), &A});
    }
  }

  /// Says why the waiting loops stay as written. Returns whether they may.
  bool giveUp(const std::string &Cause) const {
    bool May = true;
    for (const Unit &U : Units)
      if (U.Compiled.AwaitsLink)
        May &= leaveAsWritten(U.Compiled.Source, isStrict(U), Cause) !=
               Outcome::Failed;
    return May;
  }

  bool isStrict(const Unit &U) const {
    return Options.Strict || llvm::is_contained(U.Compiled.Options, "--strict");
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
    if (const std::string Cause = whyNoKernels(Line); !Cause.empty())
      return giveUp(Cause);
    if (Inputs.hasLinkerWord("--start-lib"))
      return giveUp("--start-lib hides which objects are linked");
    const fs::path Folder = Files.makeFolder();
    std::string Program;
    for (size_t Number = 0; Number < Units.size(); ++Number) {
      Program += encode(Units[Number].Compiled);
      Units[Number].Folder = Folder / std::to_string(Number);
    }
    writeFile(Folder / handover::Program, Program);
    const int Status = run(
        Words{stencilcProgram(), "--link", "--handover=" + Folder.string()} +
            Line.StencilcOptions + Words{"--"} +
            Line.with(ArgumentKind::LinkerFlag) + unrecordedDefinitions(),
        Files);
    if (Status == Crashed)
      return giveUp("stencilc crashed; please report this");
    return Status == 0 && compileChanged();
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
    const Job Work{Restored.Compiler,
                   askCompiler(Restored.Compiler, Used, Restored.Language, Own),
                   Used,
                   U.Source ? *U.Source : Again.Arguments.back(),
                   U.object(),
                   isStrict(U)};
    if (fs::exists(U.Folder / handover::Text))
      return compileHandedOver(Work, U.Folder, Own);
    return run(Work.Compiler + Again.all() + Words{"-o", Work.Object}, Own)
               ? Outcome::AsWritten
               : Outcome::Compiled;
  }

  bool compileChanged() {
    std::vector<const Unit *> Changed;
    for (const Unit &U : Units)
      if (fs::exists(U.Folder / handover::Restored))
        Changed.push_back(&U);
    const std::vector<int> Results =
        runInParallel(Changed.size(), [&](size_t N) {
          return static_cast<int>(compile(*Changed[N]));
        });
    std::map<size_t, Words> Parts;
    for (const auto &[U, Result] : llvm::zip(Changed, Results)) {
      if (Result == static_cast<int>(Outcome::AsWritten))
        continue;
      if (Result != static_cast<int>(Outcome::Compiled))
        return false;
      if (U->Source)
        Inputs.Compiled[U->Source] = U->object();
      else
        Parts[U->Compiled.Object].push_back(U->object());
    }
    if (!Inputs.Compiled.empty() &&
        askCompiler(Compiler, Line, "c", Files).isClang())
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
        mergeObjects(Compiler, Line, Parts, Object.Replacement, Files);
    if (Merged.Status)
      throw FatalError("cannot make '" + Object.Name +
                       "' again: " + Merged.Output);
  }

  const Words &Compiler;
  const Command &Line;
  const Settings &Options;
  Words Extra;
  Scratch &Files;
  LinkInputs Inputs;
  std::set<const Argument *> Marked; ///< The sources that may have a pragma.
  std::vector<Unit> Units;
};

} // namespace

int linkProgram(const Words &Compiler, const Command &Line,
                const Settings &Options, const Words &Libraries,
                Scratch &Files) {
  return ProgramLinker(Compiler, Line, Options, Libraries, Files).link();
}

} // namespace stencilc::driver::cc
