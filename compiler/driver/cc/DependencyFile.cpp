#include "driver/cc/DependencyFile.h"

#include "driver/Compiler.h"

#include <llvm/ADT/StringRef.h>

namespace stencilc::driver::cc {
namespace {

namespace fs = std::filesystem;

struct Request {
  Words Flags;
  std::string Mode; ///< -M or -MM; empty if no file is asked for.
  std::string Path;
  bool HasTarget = false;
  /// It bypasses GCC's driver, which would name the output as the target.
  bool IsForwarded = false;
  bool WantsPhonyRules = false;
};

Request requestOf(const Command &Line) {
  Request Requested;
  for (const Argument &A : Line.Arguments) {
    llvm::StringRef Flag = A.Text[0];
    if (A.Kind != ArgumentKind::Dependency)
      continue;
    if (Flag.consume_front("-Wp,") && Flag.contains(',')) {
      const auto [Name, Value] = Flag.split(',');
      if (Name == "-MT" || Name == "-MQ") {
        Requested.Flags = Requested.Flags + Words{Name.str(), Value.str()};
        Requested.HasTarget = true;
        continue;
      }
      Requested.Path = Value;
      Flag = Name;
    }
    if (Flag == "-MD" || Flag == "-MMD") {
      Requested.Mode = Flag.drop_back();
      Requested.IsForwarded = A.Text[0].starts_with("-Wp,");
    } else if (Flag.consume_front("-MF")) {
      if (A.Text.size() > 1 || !Flag.empty())
        Requested.Path = Flag.empty() ? A.Text[1] : Flag.str();
    } else {
      Requested.HasTarget |= Flag.starts_with("-MT") || Flag.starts_with("-MQ");
      Requested.WantsPhonyRules |= Flag == "-MP";
      Requested.Flags = Requested.Flags + A.Text;
    }
  }
  return Requested;
}

std::string quotedForMake(const std::string &Path) {
  std::string Quoted;
  for (char C : Path) {
    if (C == ' ' || C == '\t' || C == '#')
      Quoted += '\\';
    if (C == '$')
      Quoted += '$';
    Quoted += C;
  }
  return Quoted;
}

size_t endOfFirstRule(const std::string &Text) {
  size_t End = Text.find('\n');
  while (End != std::string::npos && End > 0 && Text[End - 1] == '\\')
    End = Text.find('\n', End + 1);
  return std::min(End, Text.size());
}

} // namespace

int writeDependencyFile(const Words &Compiler, const Command &Line,
                        const Argument &Source, const Words &Inlined,
                        Scratch &Files) {
  Request Requested = requestOf(Line);
  if (Requested.Mode.empty())
    return 0;
  const auto IsGcc = [&] {
    return askCompiler(Compiler, Line, Source.Language, Files).isGcc();
  };
  const bool IsAfterSource =
      Line.Output.empty() || (Requested.IsForwarded && IsGcc());
  const fs::path Target =
      IsAfterSource
          ? fs::path(Source.Text[0]).filename().replace_extension(".o")
          : fs::path(Line.Output);
  if (!Requested.HasTarget)
    Requested.Flags = Requested.Flags + Words{"-MQ", Target};
  if (Requested.Path.empty()) {
    Requested.Path = fs::path(Target).replace_extension(".d");
    // GCC names the side files of a.out after it.
    if (Line.Output.empty() && Line.Until == Goal::Link && IsGcc() &&
        (Line.inputCount() > 1 || Requested.Path != "a.d"))
      Requested.Path.insert(0, "a-");
  }

  const std::string Draft = Files.makeFolder() / "rules.d";
  if (const int Status =
          run(Compiler + flagsWithoutSideFiles(Line) + Requested.Flags +
                  Words{"-w", Requested.Mode, "-MF", Draft, "-x",
                        Source.Language, Source.Text[0]},
              Files))
    return Status;

  std::string Text = readFile(Draft).value_or("");
  for (const std::string &Path : Inlined) {
    Text.insert(endOfFirstRule(Text), " \\\n " + quotedForMake(Path));
    if (Requested.WantsPhonyRules)
      Text += quotedForMake(Path) + ":\n";
  }
  writeFile(Requested.Path, Text);
  return 0;
}

} // namespace stencilc::driver::cc
