#include "codegen/c/Layout.h"

#include <algorithm>
#include <sstream>
#include <utility>

namespace stencilc::codegen {

static constexpr size_t Wanted = 100, Widest = 120, Deepest = 56, Short = 8;

Phrase::Phrase(Form Kind, std::vector<Phrase> Parts)
    : Kind(Kind), Parts(std::move(Parts)) {
  for (const Phrase &Part : this->Parts)
    Width += Part.Width + (Kind != Form::Joined);
  Width += Kind == Form::Braced ? 1 : 0;
  Width -= Kind == Form::Aligned || Kind == Form::Hanging ? Width > 0 : 0;
}

Phrase separated(Phrase::Form Kind, std::vector<Phrase> Parts) {
  for (size_t Number = 0; Number + 1 < Parts.size(); ++Number)
    Parts[Number] = joined(std::move(Parts[Number]), ",");
  return {Kind, std::move(Parts)};
}

namespace {

class LineBreaker {
public:
  LineBreaker(size_t Indent, std::string &Out) : Out(Out) { startLine(Indent); }

  /// `After` columns of text must follow on the same line.
  void write(const Phrase &P, size_t After) {
    if (P.Kind == Phrase::Form::Word)
      writeWord(P.Text);
    else if (P.Kind == Phrase::Form::Joined)
      writeJoined(P.Parts, After);
    else if (P.Kind == Phrase::Form::Braced)
      writeBraced(P, After);
    else
      fill(P, After);
  }

private:
  void startLine(size_t Wish) {
    Column = Indent = std::min(Wish, Deepest);
    Out.append(Indent, ' ');
  }

  void breakLine(size_t Wish) {
    Out += '\n';
    startLine(Wish);
  }

  void writeWord(const std::string &Word) {
    if (Column + Word.size() > Widest && Column > Indent)
      breakLine(std::min(Indent + 4, Widest - std::min(Widest, Word.size())));
    Out += Word;
    Column += Word.size();
  }

  void writeJoined(const std::vector<Phrase> &Parts, size_t After) {
    for (auto Part = Parts.begin(); Part != Parts.end(); ++Part) {
      size_t Following = 0;
      auto Next = Part + 1;
      for (; Next != Parts.end() && Next->Kind == Phrase::Form::Word; ++Next)
        Following += Next->Width;
      write(*Part, Following + (Next == Parts.end() ? After : 0));
    }
  }

  void writeBraced(const Phrase &P, size_t After) {
    const bool Fits = Column + P.Width + After <= Wanted;
    const bool HasOnlyNumbers = std::ranges::all_of(
        P.Parts, [](const Phrase &Part) { return Part.Width <= Short; });
    writeWord("{");
    if (Fits || HasOnlyNumbers) {
      fill(P, After + 1);
    } else {
      const size_t Outer = Indent;
      for (const Phrase &Part : P.Parts) {
        breakLine(Outer + 2);
        write(Part, 0);
      }
      breakLine(Outer);
    }
    writeWord("}");
  }

  void fill(const Phrase &P, size_t After) {
    const size_t Under = P.Kind == Phrase::Form::Hanging || Column > Deepest
                             ? Indent + 4
                             : Column;
    bool PreviousBroke = false;
    for (const Phrase &Part : P.Parts) {
      const size_t Following = &Part == &P.Parts.back() ? After : 0;
      const bool Fits = Column + 1 + Part.Width + Following <= Wanted;
      if (&Part != &P.Parts.front()) {
        // A short start stays beside a part that must be broken anyway.
        const bool BreaksAnyway =
            Under + Part.Width + Following > Wanted && Column <= Under + Short;
        if ((Fits || BreaksAnyway) && !PreviousBroke)
          writeWord(" ");
        else
          breakLine(Under);
      }
      PreviousBroke = Column + Part.Width + Following > Wanted;
      write(Part, Following);
    }
  }

  std::string &Out;
  size_t Column = 0, Indent = 0;
};

} // namespace

void layOut(const Phrase &Statement, size_t Indent, std::string &Out) {
  LineBreaker(Indent, Out).write(Statement, 0);
  Out += '\n';
}

/// Separates a `*` from a `/`, since together they would open or close a
/// comment. A backslash or a trigraph could join two lines, but the next line
/// starts with its margin, so the two characters still do not meet.
static std::string defused(const std::string &Word) {
  std::string Result;
  for (const unsigned char Byte : Word) {
    const char Last = Result.empty() ? ' ' : Result.back();
    if ((Last == '*' && Byte == '/') || (Last == '/' && Byte == '*') ||
        (Last == '?' && Byte == '?'))
      Result += ' ';
    Result += Byte < ' ' || Byte > '~' ? '.' : static_cast<char>(Byte);
  }
  return Result;
}

void layOutComment(const std::string &Text, size_t Indent, std::string &Out) {
  constexpr size_t LongestWord = Widest - Deepest - 6;
  const std::string Margin(std::min(Indent, Deepest), ' ');
  const size_t Longest = LongestWord + Deepest - Margin.size();
  std::string Line = Margin + "/*";
  const auto Break = [&] {
    Out += Line + '\n';
    Line = Margin + " *";
  };
  std::istringstream Paragraphs(Text);
  bool IsFirst = true;
  for (std::string Paragraph; std::getline(Paragraphs, Paragraph);) {
    if (!std::exchange(IsFirst, false))
      Break();
    std::istringstream Words(Paragraph);
    for (std::string Word; Words >> Word;)
      for (Word = defused(Word); !Word.empty(); Word.erase(0, Longest)) {
        if (Line.size() + Word.size() + 4 > Wanted &&
            Line.size() > Margin.size() + 2)
          Break();
        Line += ' ' + Word.substr(0, Longest);
      }
  }
  Out += Line + " */\n";
}

} // namespace stencilc::codegen
