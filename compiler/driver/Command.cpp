#include "driver/Command.h"

#include "driver/Files.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Allocator.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/Error.h>
#include <llvm/Support/StringSaver.h>

namespace stencilc::driver {
namespace {

using llvm::StringRef;

/// The flags of GCC and Clang whose value may be the next word.
bool takesValue(StringRef Flag) {
  return matches(
      Flag,
      "-o -x -D -U -I -A -B -F -L -l -T -e -u -z -MF -MT -MQ -MJ -include "
      "-imacros -iquote -isystem -idirafter -iprefix -iwithprefix "
      "-iwithprefixbefore -isysroot -imultilib -imultiarch -include-pch "
      "-ivfsoverlay -cxx-isystem -isystem-after -iwithsysroot -Xassembler "
      "-Xlinker -Xpreprocessor -Xclang -Xanalyzer -Xopenmp-target -mllvm "
      "-aux-info -dumpbase -dumpbase-ext -dumpdir -wrapper -specs -target "
      "-arch -rpath -resource-dir -working-directory --param --sysroot "
      "--config --output --language --include --imacros --include-directory "
      "--define-macro --undefine-macro --library-directory --std "
      "--serialize-diagnostics -serialize-diagnostics -Xstencilc --specs "
      "-fdebug-compilation-dir -gcc-toolchain");
}

ArgumentKind kindOf(StringRef Word) {
  if (Word == "-" || !Word.starts_with("-") || Word.starts_with("-l"))
    return ArgumentKind::OtherInput;
  if (Word.starts_with("-o") || Word == "--output" ||
      Word.starts_with("--output="))
    return ArgumentKind::Output;
  if (Word.starts_with("-x") || Word.starts_with("--language"))
    return ArgumentKind::Language;
  if (matches(Word, "-c -S -E -M -MM -fsyntax-only -### --compile --assemble "
                    "--preprocess --analyze --precompile"))
    return ArgumentKind::Stop;
  if (Word.starts_with("-M") || Word.starts_with("-Wp,-M"))
    return ArgumentKind::Dependency;
  if (Word.starts_with("-L") || Word.starts_with("-Wl,") ||
      matches(Word, "-Xlinker -shared -rdynamic -r -s -T -e -u -z -rpath"))
    return ArgumentKind::LinkerFlag;
  return ArgumentKind::Flag;
}

std::string sourceLanguage(StringRef Path, StringRef ForcedLanguage,
                           bool IsCxxDriver) {
  if (ForcedLanguage != "none")
    return matches(ForcedLanguage, "c c++") ? ForcedLanguage.str() : "";
  const std::string ByName = languageOf(Path.str());
  return IsCxxDriver && ByName == "c" ? "c++" : ByName;
}

Goal goalOf(StringRef Stop) {
  if (matches(Stop, "-c --compile"))
    return Goal::Object;
  return matches(Stop, "-S --assemble") ? Goal::Assembly : Goal::Inspect;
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

Words splitPreprocessorLists(const Words &Line) {
  Words Split;
  for (const std::string &Word : Line) {
    if (!Word.starts_with("-Wp,")) {
      Split.push_back(Word);
      continue;
    }
    bool IsValue = false;
    for (StringRef Part : llvm::split(StringRef(Word).drop_front(4), ',')) {
      if (!IsValue)
        Split.emplace_back("-Wp");
      Split.back() += "," + Part.str();
      IsValue = !IsValue && (takesValue(Part) || matches(Part, "-MD -MMD"));
    }
  }
  return Split;
}

} // namespace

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
  return llvm::count_if(Arguments, [](const Argument &A) {
    return (A.Kind == ArgumentKind::Source ||
            A.Kind == ArgumentKind::OtherInput) &&
           !A.Text[0].starts_with("-l");
  });
}

bool matches(std::string_view Word, std::string_view Patterns) {
  return llvm::any_of(llvm::split(Patterns, ' '), [&](StringRef Pattern) {
    return Pattern.consume_back("*") ? StringRef(Word).starts_with(Pattern)
                                     : Pattern == StringRef(Word);
  });
}

std::string valueOf(const Words &Flag, std::string_view Name) {
  if (Flag.size() > 1)
    return Flag[1];
  const StringRef Word = Flag[0];
  return (Word.starts_with("--") ? Word.split('=').second
                                 : Word.substr(Name.size()))
      .str();
}

Words splitWords(const std::string &Text) {
  llvm::BumpPtrAllocator Memory;
  llvm::StringSaver Saver(Memory);
  llvm::SmallVector<const char *> Pointers;
  llvm::cl::TokenizeGNUCommandLine(Text, Saver, Pointers);
  return {Pointers.begin(), Pointers.end()};
}

Command parseCommand(const Words &Line, bool IsCxxDriver) {
  const Words Expanded = splitPreprocessorLists(expandResponseFiles(Line));
  Command Parsed;
  std::string ForcedLanguage = "none";
  for (size_t I = 0; I < Expanded.size(); I++) {
    StringRef Word = Expanded[I];
    Argument A{kindOf(Word), {Word.str()}};
    if (takesValue(Word)) {
      // If the flag were passed on without a value, it would take as its value
      // the next word that we append.
      if (++I == Expanded.size())
        throw FatalError("'" + Word.str() + "' needs a value");
      A.Text.push_back(Expanded[I]);
    }
    if (Word == "-Xstencilc" || Word.consume_front("-Xstencilc=")) {
      Parsed.StencilcOptions.push_back(A.Text.size() > 1 ? A.Text[1]
                                                         : Word.str());
      continue;
    }
    if (A.Kind == ArgumentKind::Output) {
      Parsed.Output = valueOf(A.Text, Word.take_front(2));
    } else if (A.Kind == ArgumentKind::Language) {
      ForcedLanguage = valueOf(A.Text, Word.take_front(2));
    } else if (A.Kind == ArgumentKind::Stop) {
      Parsed.Until = std::min(Parsed.Until, goalOf(Word));
    } else if (A.Kind == ArgumentKind::OtherInput && !Word.starts_with("-")) {
      A.ForcedLanguage = ForcedLanguage;
      A.Language = sourceLanguage(Word, ForcedLanguage, IsCxxDriver);
      if (!A.Language.empty())
        A.Kind = ArgumentKind::Source;
    }
    Parsed.Arguments.push_back(std::move(A));
  }
  return Parsed;
}

} // namespace stencilc::driver
