// A record of what the preprocessor saw, which Clang's AST does not keep:
// pragmas, conditionals, uses of macros, and the position of every token. It
// tells which pragmas stand before a statement, and which bytes of the file a
// statement covers.
#ifndef STENCILC_FRONTEND_AST_DIRECTIVES_H
#define STENCILC_FRONTEND_AST_DIRECTIVES_H

#include "frontend/ast/Extensions.h"
#include "frontend/ast/FlatText.h"
#include "frontend/ast/Headers.h"
#include "frontend/ast/Parse.h"

#include "clang/Basic/SourceLocation.h"

#include <set>

namespace clang {
class IdentifierInfo;
class MacroInfo;
class Preprocessor;
} // namespace clang

namespace stencilc::frontend {

struct Pragma {
  std::string Name; ///< "stencil", "scop", "endscop", "omp" or "acc".
  /// OpenMP's directive names count as clauses, and each token between a
  /// clause's parentheses is an argument.
  std::vector<Clause> Clauses;
  clang::SourceRange Range;
  /// The index of the next token in `Directives::Tokens`.
  size_t NextToken = 0;
};

/// The expression of an `#if` or `#elif` that was evaluated.
struct Condition {
  std::string Text;
  bool IsTrue = false;
  std::set<const clang::IdentifierInfo *> Expanded;
  /// It names a macro that some file defines.
  bool NamesFilesMacro = false;
};

struct Conditional {
  /// Each `#if`, `#elif` and `#else`, then the `#endif`.
  std::vector<clang::SourceLocation> Lines;
  std::set<const clang::IdentifierInfo *> Tested;
  std::vector<Condition> Evaluated;
};

struct MacroUse {
  clang::SourceLocation Where; ///< In a file.
  const clang::IdentifierInfo *Name = nullptr;
};

struct Directives {
  clang::Preprocessor *PP = nullptr;
  std::vector<clang::SourceLocation> Tokens; ///< As the parser got them.
  std::map<clang::SourceLocation, size_t> TokenNumber;
  std::vector<Pragma> Pragmas;
  std::vector<Clause> Misspelt; ///< The names of pragmas that look like ours.
  /// Those outside the standard headers.
  std::vector<Conditional> Conditionals;
  std::vector<MacroUse> Expansions; ///< Outside standard headers.
  /// Each `#define` and `#undef` in a branch that was skipped.
  std::vector<MacroUse> SkippedDefinitions;
  /// The macros as they are at the top of the main file.
  std::map<const clang::IdentifierInfo *, const clang::MacroInfo *> Initial;
  std::vector<std::string> Files;
  bool BadPragma = false;
  bool OpenMP = false;  ///< The user's flags turn its pragmas on.
  bool OpenACC = false; ///< The same for OpenACC.
  /// The flags turn on at least OpenMP's `simd` directive.
  bool OpenMPSimd = false;
  Extensions Extended;
  FlatText Flat;
};

/// Makes the preprocessor fill `Into` as it runs.
void record(clang::Preprocessor &PP, Directives &Into);

bool holdsOnlyPragmas(const Directives &D, const Conditional &C);
/// Whether the compiler or its command line defines it, and not a file.
bool isPredefined(const Directives &D, const clang::MacroInfo &Macro);
ir::Location locate(const Directives &D, clang::SourceLocation At);
/// The offset of the text that `At` was expanded from, if in `D.Flat`.
std::optional<size_t> offsetOf(const Directives &D, clang::SourceLocation At);
/// The same, or else the offset of the `#include` that leads to it.
size_t offsetOrInclusion(const Directives &D, clang::SourceLocation At);
/// The text of the tokens in `Range`, and of the semicolon after a statement
/// that needs one, if they are all of what it expands to.
std::optional<TextSite> siteOf(const Directives &D, clang::SourceRange Range,
                               bool TakeSemicolon);
/// The pragmas just before the token at `At`.
std::vector<const Pragma *> pragmasBefore(const Directives &D,
                                          clang::SourceLocation At);
/// The edits that replace our own pragmas by comments, since a compiler would
/// warn of them.
std::vector<Edit> hidePragmas(const Directives &D);

} // namespace stencilc::frontend

#endif
