#include "frontend/rewrite/Splice.h"

#include "frontend/rewrite/Lines.h"
#include "ir/Text.h"

#include <algorithm>
#include <optional>
#include <tuple>

namespace stencilc::frontend {

static size_t startOfLine(std::string_view Text, size_t At) {
  return Text.substr(0, At).rfind('\n') + 1;
}

static bool isLineEnd(std::string_view Text, size_t At) {
  return Text.substr(At).starts_with('\n') ||
         Text.substr(At).starts_with("\r\n");
}

std::string marginAt(std::string_view Text, size_t At) {
  const std::string_view Line = Text.substr(startOfLine(Text, At));
  return std::string(Line.substr(0, Line.find_first_not_of(" \t")));
}

/// Whether a comment may hold a spliced line, which could move its end.
static bool maySpliceLines(std::string_view Comment) {
  for (size_t At = Comment.find('\\'); At != std::string_view::npos;
       At = Comment.find('\\', At + 1))
    if (const size_t Next = Comment.find_first_not_of(" \t\r", At + 1);
        Next == std::string_view::npos || Comment[Next] == '\n')
      return true;
  return Comment.find("?\?/") != std::string_view::npos;
}

size_t skipComments(std::string_view Text, size_t At) {
  for (;;) {
    At = std::min(Text.find_first_not_of(" \t", At), Text.size());
    const std::string_view Rest = Text.substr(At);
    std::string_view Comment;
    if (Rest.starts_with("//"))
      Comment = Rest.substr(0, Rest.find_first_of("\r\n"));
    else if (Rest.starts_with("/*") &&
             Rest.find("*/", 2) != std::string_view::npos)
      Comment = Rest.substr(0, Rest.find("*/", 2) + 2);
    if (Comment.empty() || maySpliceLines(Comment))
      return At;
    At += Comment.size();
  }
}

namespace {

/// An edit, or one half of a wrapper.
struct Insertion {
  /// At one offset, what ends comes before what starts.
  enum class Form { Close, Open, Replace };
  size_t Offset = 0;
  Form Kind = Form::Replace;
  /// Orders the halves of nested wrappers that meet at one offset.
  std::pair<int64_t, int64_t> Nesting;
  size_t Length = 0;
  std::string Text;
  unsigned Line = 0; ///< Of the user's text at Offset.
};

/// A comment at the end of a statement's last line stays on that line.
Insertion closingHalf(std::string_view Text, const Wrapper &Round,
                      int64_t Number) {
  const size_t Next = skipComments(Text, Round.End);
  const size_t At = isLineEnd(Text, Next) ? Next : Round.End;
  const unsigned Passed =
      std::ranges::count(Text.substr(Round.End, At - Round.End), '\n');
  return {At,
          Insertion::Form::Close,
          {-static_cast<int64_t>(Round.Begin), -Number},
          0,
          ir::join(Round.After, "\n"),
          Round.EndLine + Passed};
}

/// What must precede the text at `At` when it is moved to a new line. Code
/// keeps its column, which diagnostics and `std::source_location` show.
std::string paddingFor(std::string_view Text, size_t At) {
  const size_t Start = startOfLine(Text, At);
  const size_t Code = Text.find_first_not_of("{}(); \t", At);
  if (Code != std::string_view::npos &&
      isLineEnd(Text, skipComments(Text, Code)))
    return marginAt(Text, At);
  std::string Padding(Text.substr(Start, At - Start));
  std::ranges::replace_if(Padding, [](char C) { return C != '\t'; }, ' ');
  return Padding;
}

class Splicer {
public:
  Splicer(std::string_view Text, size_t Start) : Text(Text), Done(Start) {}

  void add(const Insertion &Next) {
    copyUpTo(Next.Offset);
    if (Next.Kind == Insertion::Form::Replace) {
      resumeUserText();
      Output += Next.Text;
      Done += Next.Length;
      return;
    }
    Output.erase(Output.find_last_not_of(" \t") + 1);
    if (!Output.ends_with('\n'))
      Output += Text.substr(Done).starts_with("\r\n") ? "\r\n" : "\n";
    Output += breakLongLines(Next.Text);
    PendingLine = Next.Line;
  }

  std::string finish() {
    copyUpTo(Text.size());
    return std::move(Output);
  }

private:
  void copyUpTo(size_t End) {
    // After generated lines, blanks alone do not need a line of their own.
    if (PendingLine && Text.find_first_not_of(" \t", Done) >= End) {
      Done = End;
      return;
    }
    if (PendingLine && isLineEnd(Text, Done)) {
      Done = Text.find('\n', Done) + 1;
      ++*PendingLine;
      return copyUpTo(End);
    }
    resumeUserText();
    Output += Text.substr(Done, End - Done);
    Done = End;
  }

  void resumeUserText() {
    if (PendingLine)
      Output += ir::cat(
          "#line ", *PendingLine, "\n",
          Done == startOfLine(Text, Done) ? "" : paddingFor(Text, Done));
    PendingLine.reset();
  }

  std::string_view Text;
  size_t Done;
  std::string Output;
  /// Set after generated lines: the number of the user's line at `Done`.
  std::optional<unsigned> PendingLine;
};

} // namespace

std::string splice(std::string_view Text, size_t Start,
                   const std::vector<Edit> &Edits,
                   const std::vector<Wrapper> &Wrappers) {
  std::vector<Insertion> All;
  All.reserve(Edits.size() + 2 * Wrappers.size());
  for (const Edit &Each : Edits)
    All.push_back(
        {Each.Offset, Insertion::Form::Replace, {}, Each.Length, Each.Text});
  for (int64_t Number = 0; Number < std::ssize(Wrappers); ++Number) {
    const Wrapper &Round = Wrappers[Number];
    if (!Round.Before.empty())
      All.push_back({Round.Begin,
                     Insertion::Form::Open,
                     {-static_cast<int64_t>(Round.End), Number},
                     0,
                     ir::join(Round.Before, "\n"),
                     Round.BeginLine});
    if (!Round.After.empty())
      All.push_back(closingHalf(Text, Round, Number));
  }
  std::ranges::stable_sort(All, {}, [](const Insertion &Each) {
    return std::tuple(Each.Offset, Each.Kind, Each.Nesting);
  });
  Splicer Result(Text, Start);
  for (const Insertion &Each : All)
    Result.add(Each);
  return Result.finish();
}

} // namespace stencilc::frontend
