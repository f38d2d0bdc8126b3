// A compiler's command line, split into inputs, outputs and flags.
#ifndef STENCILC_DRIVER_COMMAND_H
#define STENCILC_DRIVER_COMMAND_H

#include "driver/Files.h"

#include <string>
#include <vector>

namespace stencilc::driver {

using Words = std::vector<std::string>;

inline Words operator+(Words First, const Words &Second) {
  First.insert(First.end(), Second.begin(), Second.end());
  return First;
}

enum class ArgumentKind {
  Flag, ///< For the preprocessor or the compiler, or unknown.
  Source,
  OtherInput, ///< An object, a library, or a source in another language.
  Output,
  Language, ///< -x
  Stop,     ///< -c and its like.
  Dependency,
  DatabaseEntry, ///< -MJ, which writes down the command itself.
  LinkerFlag,
};

/// A flag with its value, or an input.
struct Argument {
  ArgumentKind Kind = ArgumentKind::Flag;
  Words Text;
  std::string Language{};       ///< For a source: "c" or "c++".
  std::string ForcedLanguage{}; ///< For an input: the last -x, or "none".

  /// Whether it names a file to compile or link, as `-l` does not.
  bool isInputFile() const;
};

/// The last phase that the command runs. `Inspect` makes no code, as with -E.
enum class Goal { Inspect, Assembly, Object, Link };

struct Command {
  std::vector<Argument> Arguments;
  /// The words for the compiler as the user gave them, response files included.
  Words Typed;
  Words StencilcOptions; ///< Those after -Xstencilc.
  Goal Until = Goal::Link;
  std::string Output;

  Words all() const;
  Words with(ArgumentKind Kind) const;
  bool has(const std::string &Flag) const;
  size_t inputCount() const;
  void append(const Words &Flags);
  void remove(ArgumentKind Kind);
};

/// The command ends with an option that needs a value.
struct MissingValue : FatalError {
  using FatalError::FatalError;
};

/// Whether `Word` matches one of the space-separated patterns. A pattern that
/// ends in `*` is a prefix.
bool matches(std::string_view Word, std::string_view Patterns);

/// The value of a flag in either spelling, `-o FILE` or `-oFILE`, where
/// `Name` is "-o".
std::string valueOf(const Words &Flag, std::string_view Name);

/// Splits text at white space, with the quoting of response files.
Words splitWords(const std::string &Text);

/// Replaces each `@FILE` by the words in that file.
Words expandResponseFiles(const Words &Line);

/// Expands response files, and gives each option of a `-Wp,` list an argument
/// of its own. `IsCxxDriver` says that a .c file holds C++.
Command parseCommand(const Words &Line, bool IsCxxDriver);

} // namespace stencilc::driver

#endif
