#include "driver/Command.h"

#include "driver/OptionTable.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Allocator.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/Error.h>
#include <llvm/Support/StringSaver.h>

namespace stencilc::driver {
namespace {

using llvm::StringRef;

std::string sourceLanguage(StringRef Path, StringRef ForcedLanguage,
                           bool IsCxxDriver) {
  if (ForcedLanguage != "none")
    return matches(ForcedLanguage, "c c++") ? ForcedLanguage.str() : "";
  const std::string ByName = languageOf(Path.str());
  return IsCxxDriver && ByName == "c" ? "c++" : ByName;
}

Goal goalOf(StringRef Stop) {
  if (Stop == "-c")
    return Goal::Object;
  return Stop == "-S" ? Goal::Assembly : Goal::Inspect;
}

/// Gives each option of a `-Wp,` list a word of its own.
Words splitPreprocessorList(StringRef List) {
  Words Parts, Split;
  for (StringRef Part : llvm::split(List, ','))
    Parts.push_back(Part.str());
  // The value of the last option may be in the next list.
  const size_t Count = Parts.size();
  Parts.emplace_back();
  for (std::span<const std::string> Rest = Parts; Rest.size() > 1;) {
    const size_t First = Parts.size() - Rest.size();
    // Unlike the compiler, the preprocessor takes a file after these two.
    if (matches(Rest[0], "-MD -MMD"))
      Rest = Rest.subspan(2);
    else
      takeArgument(Rest);
    const size_t End = std::min(Count, Parts.size() - Rest.size());
    Split.push_back(
        "-Wp," + llvm::join(Parts.begin() + First, Parts.begin() + End, ","));
  }
  return Split;
}

/// The arguments as they stand, but for the lists of `-Wp,` and Clang's `--`.
std::vector<Argument> argumentsOf(const Words &Line) {
  std::vector<Argument> Arguments;
  for (std::span<const std::string> Rest = Line; !Rest.empty();)
    if (StringRef List = Rest[0]; List.consume_front("-Wp,")) {
      Rest = Rest.subspan(1);
      for (const std::string &Word : splitPreprocessorList(List)) {
        std::span One(&Word, 1);
        Arguments.push_back(takeArgument(One));
      }
    } else if (List == "--") {
      Rest = Rest.subspan(1);
    } else {
      Arguments.push_back(takeArgument(Rest));
    }
  return Arguments;
}

} // namespace

bool Argument::isInputFile() const {
  return (Kind == ArgumentKind::Source || Kind == ArgumentKind::OtherInput) &&
         !Text[0].starts_with("-l");
}

Words Command::all() const {
  Words Line;
  for (const Argument &A : Arguments)
    llvm::append_range(Line, A.Text);
  return Line;
}

Words Command::with(ArgumentKind Kind) const {
  Words Line;
  for (const Argument &A : Arguments)
    if (A.Kind == Kind)
      llvm::append_range(Line, A.Text);
  return Line;
}

bool Command::has(const std::string &Flag) const {
  return llvm::any_of(Arguments,
                      [&](const Argument &A) { return A.Text[0] == Flag; });
}

size_t Command::inputCount() const {
  return std::ranges::count_if(Arguments, &Argument::isInputFile);
}

void Command::append(const Words &Flags) {
  if (llvm::is_contained(Typed, "--"))
    Typed = all();
  llvm::append_range(Typed, Flags);
  llvm::append_range(Arguments, argumentsOf(Flags));
}

void Command::remove(ArgumentKind Kind) {
  if (std::erase_if(Arguments,
                    [&](const Argument &A) { return A.Kind == Kind; }))
    Typed = all();
}

bool matches(std::string_view Word, std::string_view Patterns) {
  return llvm::any_of(llvm::split(Patterns, ' '), [&](StringRef Pattern) {
    return Pattern.consume_back("*") ? StringRef(Word).starts_with(Pattern)
                                     : Pattern == StringRef(Word);
  });
}

std::string valueOf(const Words &Flag, std::string_view Name) {
  return Flag.size() > 1 ? Flag[1]
                         : StringRef(Flag[0]).substr(Name.size()).str();
}

Words splitWords(const std::string &Text) {
  llvm::BumpPtrAllocator Memory;
  llvm::StringSaver Saver(Memory);
  llvm::SmallVector<const char *> Pointers;
  llvm::cl::TokenizeGNUCommandLine(Text, Saver, Pointers);
  return {Pointers.begin(), Pointers.end()};
}

Words expandResponseFiles(const Words &Line) {
  llvm::SmallVector<const char *> Pointers;
  for (const std::string &Word : Line)
    Pointers.push_back(Word.c_str());
  llvm::BumpPtrAllocator Memory;
  llvm::cl::ExpansionContext Context(Memory, llvm::cl::TokenizeGNUCommandLine);
  if (llvm::Error Failure = Context.expandResponseFiles(Pointers))
    throw FatalError(llvm::toString(std::move(Failure)));
  return {Pointers.begin(), Pointers.end()};
}

Command parseCommand(const Words &Line, bool IsCxxDriver) {
  Command Parsed;
  std::string ForcedLanguage = "none";
  for (Argument &A : argumentsOf(expandResponseFiles(Line))) {
    StringRef Word = A.Text[0];
    if (Word == "-Xstencilc" || Word.consume_front("-Xstencilc=")) {
      Parsed.StencilcOptions.push_back(A.Text.size() > 1 ? A.Text[1]
                                                         : Word.str());
      continue;
    }
    if (A.Kind == ArgumentKind::Output) {
      Parsed.Output = valueOf(A.Text, "-o");
    } else if (A.Kind == ArgumentKind::Language) {
      ForcedLanguage = valueOf(A.Text, "-x");
    } else if (A.Kind == ArgumentKind::Stop) {
      Parsed.Until = std::min(Parsed.Until, goalOf(Word));
    } else if (A.isInputFile()) {
      A.ForcedLanguage = ForcedLanguage;
      if (Word != "-")
        A.Language = sourceLanguage(Word, ForcedLanguage, IsCxxDriver);
      if (!A.Language.empty())
        A.Kind = ArgumentKind::Source;
    }
    Parsed.Arguments.push_back(std::move(A));
  }
  Parsed.Typed = Parsed.StencilcOptions.empty() ? Line : Parsed.all();
  return Parsed;
}

} // namespace stencilc::driver
