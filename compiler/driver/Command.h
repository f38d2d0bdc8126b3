// A compiler's command line, split into inputs, outputs and flags.
#ifndef STENCILC_DRIVER_COMMAND_H
#define STENCILC_DRIVER_COMMAND_H

#include <string>
#include <vector>

namespace stencilc::driver {

using Words = std::vector<std::string>;

inline Words operator+(Words Front, const Words &Back) {
  Front.insert(Front.end(), Back.begin(), Back.end());
  return Front;
}

enum class Role {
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
  Role Is = Role::Flag;
  Words Text;
  std::string Language{}; ///< Of a Source: "c" or "c++".
  std::string Forced{};   ///< Of an input: the -x in force, or "none".
};

/// The last thing that the command does.
enum class Goal { Inspect, Assembly, Object, Link };

struct Command {
  std::vector<Argument> Arguments;
  Words StencilcOptions; ///< Those after -Xstencilc.
  Goal Until = Goal::Link;
  std::string Output;

  Words all() const;
  Words with(Role Wanted) const;
  bool has(const std::string &Flag) const;
  size_t inputCount() const;
};

/// Whether `Word` matches one of the patterns, which spaces separate. A pattern
/// that ends in `*` matches every word that it starts.
bool matches(std::string_view Word, std::string_view Patterns);

/// Of `-o FILE`, `-oFILE` or `--output=FILE`, where `Name` is "-o".
std::string valueOf(const Words &Flag, std::string_view Name);

/// Splits text at white space, with the quoting of response files.
Words splitWords(const std::string &Text);

/// Expands response files, and gives each option of a `-Wp,` list an argument
/// of its own. `IsCxxDriver` says that a .c file holds C++.
Command parseCommand(const Words &Line, bool IsCxxDriver);

} // namespace stencilc::driver

#endif
