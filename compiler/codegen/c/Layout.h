// Breaking C into lines.
#ifndef STENCILC_CODEGEN_C_LAYOUT_H
#define STENCILC_CODEGEN_C_LAYOUT_H

#include <string>
#include <vector>

namespace stencilc::codegen {

/// Text with the places where a line may end (Oppen, TOPLAS 1980).
struct Phrase {
  enum class Form {
    Word,
    Joined,  ///< The parts, with nothing between them.
    Aligned, ///< The parts with spaces, or on further lines under the first.
    Hanging, ///< The same, but further lines are only indented.
    /// The parts in braces: on one line if they fit, and else one on each line.
    Braced,
  };
  Form Kind = Form::Word;
  std::string Text{};
  std::vector<Phrase> Parts{};
  size_t Width = 0; ///< On one line.

  Phrase(std::string Word) : Text(std::move(Word)), Width(Text.size()) {}
  Phrase(const char *Word) : Phrase(std::string(Word)) {}
  Phrase(Form Kind, std::vector<Phrase> Parts);
};

template <typename... Phrases>
Phrase phrase(Phrase::Form Kind, Phrases &&...Each) {
  std::vector<Phrase> Parts;
  (Parts.emplace_back(std::forward<Phrases>(Each)), ...);
  return {Kind, std::move(Parts)};
}

template <typename... Phrases> Phrase joined(Phrases &&...Each) {
  return phrase(Phrase::Form::Joined, std::forward<Phrases>(Each)...);
}

/// The parts with a comma after all but the last.
Phrase separated(Phrase::Form Kind, std::vector<Phrase> Parts);

/// Appends the phrase as lines of at most 100 columns where it allows that, and
/// of at most 120 in any case. It ends the last line.
void layOut(const Phrase &Statement, size_t Indent, std::string &Out);

/// Appends a C comment, wrapped to the same width. Whatever `Text` holds stays
/// inside the comment.
void layOutComment(const std::string &Text, size_t Indent, std::string &Out);

} // namespace stencilc::codegen

#endif
