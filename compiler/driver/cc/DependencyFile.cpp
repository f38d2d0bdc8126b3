#include "driver/cc/DependencyFile.h"

#include "driver/Files.h"

#include <llvm/ADT/StringRef.h>

namespace stencilc::driver::cc {
namespace {

namespace fs = std::filesystem;

struct Request {
  Words Flags;
  std::string Mode; ///< -M or -MM; empty if no file is asked for.
  std::string Path;
  bool HasTarget = false;
  bool WantsPhonyRules = false;
};

Request requestOf(const Command &Line) {
  Request Asked;
  for (const Argument &A : Line.Arguments) {
    llvm::StringRef Flag = A.Text[0];
    if (A.Is != Role::Dependency || Flag.starts_with("-MJ"))
      continue;
    if (Flag.consume_front("-Wp,") && Flag.contains(',')) {
      const auto [Name, Value] = Flag.split(',');
      if (Name == "-MT" || Name == "-MQ") {
        Asked.Flags = Asked.Flags + Words{Name.str(), Value.str()};
        Asked.HasTarget = true;
        continue;
      }
      Asked.Path = Value;
      Flag = Name;
    }
    if (Flag == "-MD" || Flag == "-MMD") {
      Asked.Mode = Flag.drop_back();
    } else if (Flag.consume_front("-MF")) {
      if (A.Text.size() > 1 || !Flag.empty())
        Asked.Path = Flag.empty() ? A.Text[1] : Flag.str();
    } else {
      Asked.HasTarget |= Flag.starts_with("-MT") || Flag.starts_with("-MQ");
      Asked.WantsPhonyRules |= Flag == "-MP";
      Asked.Flags = Asked.Flags + A.Text;
    }
  }
  return Asked;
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
  Request Asked = requestOf(Line);
  if (Asked.Mode.empty())
    return 0;
  const fs::path Target =
      Line.Output.empty()
          ? fs::path(Source.Text[0]).filename().replace_extension(".o")
          : fs::path(Line.Output);
  if (!Asked.HasTarget)
    Asked.Flags = Asked.Flags + Words{"-MQ", Target};
  if (Asked.Path.empty())
    Asked.Path = fs::path(Target).replace_extension(".d");

  const std::string Draft = Files.makeFolder() / "rules.d";
  if (const int Status = run(Compiler + Line.with(Role::Flag) + Asked.Flags +
                                 Words{"-w", Asked.Mode, "-MF", Draft, "-x",
                                       Source.Language, Source.Text[0]},
                             Files))
    return Status;

  std::string Text = readFile(Draft).value_or("");
  for (const std::string &Path : Inlined) {
    Text.insert(endOfFirstRule(Text), " \\\n " + quotedForMake(Path));
    if (Asked.WantsPhonyRules)
      Text += quotedForMake(Path) + ":\n";
  }
  writeFile(Asked.Path, Text);
  return 0;
}

} // namespace stencilc::driver::cc
