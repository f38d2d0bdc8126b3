// A compiler's command line, split into inputs, outputs and flags.
#ifndef STENCILC_DRIVER_COMMAND_H
#define STENCILC_DRIVER_COMMAND_H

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
  LinkerFlag,
};

/// A flag with its value, or an input.
struct Argument {
  ArgumentKind Kind = ArgumentKind::Flag;
  Words Text;
  std::string Language{};       ///< For a source: "c" or "c++".
  std::string ForcedLanguage{}; ///< For an input: the last -x, or "none".
};

/// The last phase that the command runs. `Inspect` makes no code, as with -E.
enum class Goal { Inspect, Assembly, Object, Link };

struct Command {
  std::vector<Argument> Arguments;
  Words StencilcOptions; ///< Those after -Xstencilc.
  Goal Until = Goal::Link;
  std::string Output;

  Words all() const;
  Words with(ArgumentKind Kind) const;
  bool has(const std::string &Flag) const;
  size_t inputCount() const;
};

/// Whether `Word` matches one of the space-separated patterns. A pattern that
/// ends in `*` is a prefix.
bool matches(std::string_view Word, std::string_view Patterns);

/// The value of a flag in any spelling: `-o FILE`, `-oFILE` or `--output=FILE`,
/// where `Name` is "-o".
std::string valueOf(const Words &Flag, std::string_view Name);

/// Splits text at white space, with the quoting of response files.
Words splitWords(const std::string &Text);

/// Expands response files, and gives each option of a `-Wp,` list an argument
/// of its own. `IsCxxDriver` says that a .c file holds C++.
Command parseCommand(const Words &Line, bool IsCxxDriver);

} // namespace stencilc::driver

#endif
