#include "frontend/rewrite/Lines.h"

#include "ir/Text.h"

#include "llvm/Support/raw_ostream.h"

#include <algorithm>
#include <optional>
#include <string_view>

namespace stencilc::frontend {

/// Code is broken at this width where it can be. That leaves room under the
/// limit of 120 columns for a long name that cannot be broken.
constexpr size_t PreferredWidth = 104;
constexpr size_t MaxDirectiveWidth = 120;

void append(Lines &Text, const Lines &More) {
  Text.insert(Text.end(), More.begin(), More.end());
}

Lines indented(Lines Text, const std::string &Margin) {
  for (std::string &Line : Text)
    Line.insert(0, Margin);
  return Text;
}

Lines ifChain(const std::vector<Branch> &Branches) {
  Lines Text;
  for (const auto &[Test, Body] : Branches) {
    Text.push_back(ir::cat(Text.empty() ? "" : "} else ",
                           Test.empty() ? "" : "if (" + Test + ") ", "{"));
    append(Text, indented(Body));
  }
  Text.emplace_back("}");
  return Text;
}

Lines onlyIf(const std::string &Test, const Lines &Body) {
  return Body.empty() ? Lines() : ifChain({{Test, Body}});
}

std::string stringLiteral(const std::string &Text) {
  std::string Literal = "\"";
  llvm::raw_string_ostream Out(Literal);
  // A question mark could start a trigraph.
  for (const char &C : Text)
    C == '?' ? Out << "\\?" : Out.write_escaped({&C, 1});
  return Literal + "\"";
}

/// How bad it is to break a line between these two parts of it.
static int breakPenalty(std::string_view Left, std::string_view Right) {
  if (Left.ends_with(';') || Left.ends_with(','))
    return 0;
  if (Left.ends_with("&&") || Right.starts_with("? "))
    return 1;
  if (Right.starts_with(": "))
    return 2;
  return Left.ends_with(" =") ? 3 : 8;
}

/// The blank at which to break a line of code: of those within `Width`, the
/// last that is least deeply nested. If there is none, the first beyond it.
static std::optional<size_t> findBreak(std::string_view Line, size_t Width) {
  std::optional<size_t> Best;
  int Depth = 0, LeastCost = 0;
  for (size_t At = 0; At < Line.size() && (At <= Width || !Best); ++At) {
    if (Line[At] == '"') {
      for (++At; At < Line.size() && Line[At] != '"'; ++At)
        At += Line[At] == '\\';
    } else if (Line.substr(At).starts_with("/*")) {
      At = std::min(Line.find("*/", At), Line.size());
    } else if (Line[At] == ' ' && At + 2 < Line.size()) {
      const int Cost = 2 * Depth + (At < Width / 4 ? 6 : 0) +
                       breakPenalty(Line.substr(0, At), Line.substr(At + 1));
      if (!Best || Cost <= LeastCost) {
        Best = At;
        LeastCost = Cost;
      }
    } else {
      Depth += (Line[At] == '(' || Line[At] == '[') -
               (Line[At] == ')' || Line[At] == ']');
    }
  }
  return Best;
}

static std::string breakCode(std::string_view Line) {
  constexpr size_t TabWidth = 8, NarrowestText = 40;
  const std::string Margin(Line.substr(0, Line.find_first_not_of(" \t")));
  const size_t Used =
      Margin.size() + (TabWidth - 1) * std::ranges::count(Margin, '\t');
  size_t Width =
      PreferredWidth - std::min(Used, PreferredWidth - NarrowestText);
  Line.remove_prefix(Margin.size());
  std::string Text = Margin;
  for (bool IsFirst = true; Line.size() > Width; IsFirst = false) {
    const std::optional<size_t> At = findBreak(Line, Width);
    if (!At)
      break;
    Text += ir::cat(Line.substr(0, *At), "\n", Margin, "    ");
    Line.remove_prefix(*At + 1);
    Width -= IsFirst ? 4 : 0;
  }
  return Text.append(Line);
}

static std::string breakDirective(std::string_view Line) {
  std::string Text;
  for (; Line.size() > MaxDirectiveWidth; Line.remove_prefix(PreferredWidth))
    Text.append(Line.substr(0, PreferredWidth)).append("\\\n");
  return Text.append(Line);
}

std::string breakLongLines(const std::string &Text) {
  std::istringstream Input(Text);
  std::string Broken;
  for (std::string Line; std::getline(Input, Line); Broken += '\n')
    Broken += Line.starts_with('#') ? breakDirective(Line) : breakCode(Line);
  return Broken;
}

} // namespace stencilc::frontend
