// The text that call sites are added to: the main file, with each of the user's
// headers in the place of the `#include` that read it. Every offset in the
// front end is into this text, so a loop in a header is rewritten like any
// other.
//
//   #include "solver.h"   =>   #line 1 "solver.h"
//   int main() {               inline void solve() { ... }
//                              #line 1 "main.cpp"
//
//                              int main() {
//
// `rewrite` puts the directives back, up to the first header that it changes.
#ifndef STENCILC_FRONTEND_AST_FLATTEXT_H
#define STENCILC_FRONTEND_AST_FLATTEXT_H

#include "frontend/Frontend.h"

#include "clang/Basic/SourceLocation.h"

namespace clang {
class Preprocessor;
} // namespace clang

namespace stencilc::frontend {

class FlatText {
public:
  /// Makes the preprocessor report its inclusions.
  void record(clang::Preprocessor &PP);
  /// To be called when the preprocessor has finished.
  void build(const clang::SourceManager &SM, const Dialect &Build);

  /// The offset of a place in a file, if that file is in the text.
  std::optional<size_t> offsetOf(clang::FileID File, size_t InFile) const;
  clang::SourceLocation locationOf(size_t Offset) const;

  std::string Text;
  /// The edits that restore the main file's own directives, in order.
  std::vector<Edit> Includes;

private:
  class Recorder;

  /// A directive that the text leaves out.
  struct Directive {
    size_t Begin = 0, End = 0;
    clang::FileID Entered{}; ///< Invalid if it reads nothing.
    /// It names a header that lies beside the file which holds it.
    bool IsBeside = false;
  };

  /// `DropsDot` says that `__FILE__` there lacks the "./" that Clang gives it.
  void append(const clang::SourceManager &SM, clang::FileID File,
              bool DropsDot);

  std::map<clang::FileID, std::vector<Directive>> Directives;
  /// Where each stretch of a file starts in the text, and the reverse.
  std::map<std::pair<clang::FileID, size_t>, size_t> Offsets;
  std::map<size_t, clang::SourceLocation> Locations;
};

} // namespace stencilc::frontend

#endif
