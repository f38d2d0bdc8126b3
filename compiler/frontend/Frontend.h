// The front end turns source text into regions, and afterwards adds call sites
// to the user's text. Each marked loop passes through these folders:
//
//   ast/      lowers Clang's AST to a small tree (source/Tree.h)
//   eval/     executes one step of it symbolically, which gives a trace
//   model/    finds the buffers, stages and guards of a region in the trace
//   chains/   divides a loop that cannot be one region
//   rewrite/  writes the call site, through which the loop calls the region
#ifndef STENCILC_FRONTEND_FRONTEND_H
#define STENCILC_FRONTEND_FRONTEND_H

#include "frontend/Dialect.h"
#include "frontend/source/Instantiation.h"
#include "ir/Diagnostic.h"
#include "ir/PassDumps.h"
#include "ir/Region.h"

#include <functional>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

namespace stencilc::frontend {

struct Source {
  std::string Path; ///< As diagnostics, `#line` and `__FILE__` are to show it.
  /// For Clang's driver, without the compiler's name, inputs or outputs.
  std::vector<std::string> Flags{};
  std::string Directory{}; ///< Of relative paths; empty for the current one.
  Dialect Meaning{};
  /// Tells it from the program's other sources, where `Path` may not.
  std::string Key{};
  std::string Unreadable{}; ///< Why it must not be parsed, if it must not.

  const std::string &key() const { return Key.empty() ? Path : Key; }
};

/// Keeps what Clang has parsed, so that several requests parse a source once.
struct ParseCache;
std::shared_ptr<ParseCache> makeParseCache();

struct MarkedLoop;

/// For --suggest: a loop that is taken to be the only one with a pragma.
struct Supposition {
  ir::Location Where; ///< Of its keyword. If it is blank, no loop is marked.
  /// It is dropped unless it is one region, whose steps depend on each other.
  bool IsDoubtful = false;
};

struct Request {
  Source Main;
  /// Other sources, whose functions may be inlined. They are parsed only when a
  /// loop calls a function that `Main` does not define. A `with(FILE, ...)`
  /// clause adds to them, with Main's flags and relative to Main's folder.
  std::vector<Source> Further{};
  bool ColorDiagnostics = false;
  std::optional<Supposition> Supposed{};
  /// The symbols that the linker is told to replace. They are not inlined.
  std::set<std::string> Replaced{};
  /// If set, it takes the place of `Further` and of the clauses. It gives the
  /// sources of the linked program that may define a function, by its names in
  /// the source and for the linker.
  std::function<std::vector<Source>(const std::string &, const std::string &)>
      Definers{};
  bool IsShared = false; ///< That program is a shared library.
  std::shared_ptr<ParseCache> Parsed{};
  /// The operations that searches for chains have spent in vain. The requests
  /// for one program share it, so that they share one limit.
  std::shared_ptr<int64_t> Wasted = std::make_shared<int64_t>();
  ir::PassDumps Dumps{};
  /// The linkage names of functions of `Main` that a marked loop of another
  /// source calls; see `ParsedFile::Callees`. Each gives an entry of
  /// `ParsedFile::Loops`, though it has no pragma.
  std::set<std::string> Callees{};
  /// The `ParsedFile::CalleeClauses` of the sources that name `Callees`.
  std::set<std::string> CalleeClauses{};
  /// Is asked about each call site before it is kept, so that one which the
  /// back end refuses can be divided.
  std::function<std::optional<ir::RejectReason>(const MarkedLoop &)> Reviewer{};
};

/// `name` or `name(argument, ...)`. An argument is its tokens' text without the
/// spaces, as in "partial-diamond". Macros that stand for numbers are expanded,
/// and a string literal loses its quotes.
struct Clause {
  std::string Name;
  std::vector<std::string> Arguments{};
  ir::Location Where{};
};

/// Replaces `Length` bytes of the main file. An offset beyond its end appends.
struct Edit {
  size_t Offset = 0;
  size_t Length = 0;
  std::string Text{};

  auto operator<=>(const Edit &) const = default;
};

/// Lines to put before and after the bytes [Begin, End) of the main file.
struct Wrapper {
  size_t Begin = 0, End = 0;
  /// The values of `__LINE__` there, which the user's text must keep.
  unsigned BeginLine = 0, EndLine = 0;
  std::vector<std::string> Before{}, After{};
};

/// A function that a further source defines.
struct ForeignFunction {
  std::string Home; ///< That source's `Source::key`.
  std::string LinkName;

  auto operator<=>(const ForeignFunction &) const = default;
};

/// A marked loop, or a chain of one: see chains/Chains.h.
struct MarkedLoop {
  ir::Location Where; ///< Of the loop's keyword.
  std::vector<Clause> Clauses{};
  /// Its place among the file's marked loops, from 1. Generated names hold it.
  size_t Number = 0;
  /// Usually one. There are several when the loop has versions for values known
  /// only at run time. The call site names them all, so each needs an entry.
  /// Empty if the loop is refused, or divided into chains.
  std::vector<ir::Region> Regions{};
  std::optional<ir::RejectReason> Refused{};
  /// Set if it is divided into chains: why it could not be one region.
  std::optional<ir::RejectReason> Split{};
  /// What else keeps it from being one region, besides `Refused` or `Split`, in
  /// the order of the source. None is a consequence of another.
  std::vector<ir::RejectReason> FurtherObstacles{};
  enum class Form {
    Loop,
    Callee, ///< One of `Request::Callees`. Only its chains have regions.
    Chain,
  } Kind = Form::Loop;
  /// Its chains, as indices in `ParsedFile::Loops`. Loops that call the same
  /// function share that function's.
  std::vector<size_t> Chains{};
  /// The functions of other sources that may hold further chains of it.
  std::set<ForeignFunction> Callees{};
  std::string LinkName{}; ///< Of a `Form::Callee`.
  /// Why each loop nest that is in none of its chains stays as written.
  std::vector<ir::RejectReason> Unmodelled{};
  /// Of a chain: where it ends, and why, unless its block ends there.
  unsigned LastLine = 0;
  std::optional<ir::RejectReason> Barrier{};
  /// Edits to further sources, by key, so that the call sites can
  /// reach their static variables. Without it the loop runs as written.
  std::map<std::string, std::set<Edit>> Exports{};
  std::optional<Instantiation> Instance{}; ///< If it is in a template.
  /// C expressions that each call site tests first. Unless all hold, the loop
  /// runs as written.
  std::set<std::string> Preconditions{};
  // What `rewrite` adds if the loop is accepted: changes within the user's
  // text, declarations before it, and definitions after it.
  std::vector<Edit> Edits{};
  std::vector<Wrapper> Wrappers{};
  std::set<std::string> Declarations{}, Definitions{};
};

struct ParsedFile {
  /// Clang rejected the file, or a pragma is malformed. There are no loops.
  bool Failed = false;
  /// Whether the cause is one of our pragmas, which no compiler would report.
  bool BadPragma = false;
  std::string Diagnostics; ///< The errors, as Clang prints them.
  std::string Path;
  /// The main file's bytes, with the user's headers in them: ast/FlatText.h.
  std::string Text;
  std::vector<Edit> Includes; ///< The edits that take the headers out again.
  /// Tells this compilation from the others of a program: the path, the tokens
  /// and the flags. Comments and white space have no part in it.
  std::string Identity;
  bool IsCxx = false;
  /// A marked loop reaches a function that the main file does not define.
  bool NeedsOtherSources = false;
  std::vector<MarkedLoop> Loops; ///< In the order of the source.
  /// The pragmas that mark no loop.
  std::vector<ir::RejectReason> IdlePragmas;
  /// The functions of further sources whose bodies may hold chains: a source's
  /// `Source::key`, and their linkage names. That source should be parsed as
  /// `Request::Main` with them as `Request::Callees`, which may name yet more.
  std::map<std::string, std::set<std::string>> Callees;
  /// The clauses that bind the chains in every callee, such as "exact": those
  /// which forbid something, of any marked loop.
  std::set<std::string> CalleeClauses;
  /// The macros that the user's files or flags leave defined, except those with
  /// reserved names. They must be undefined before kernels are appended.
  std::vector<std::string> Macros;
  /// The further sources that were inlined from, and their own headers.
  std::vector<std::string> InlinedFiles;
  /// The main file's own headers, and every further source.
  std::vector<std::string> Inputs;
  /// The edits that `rewrite` always makes, to hide our pragmas from the
  /// compiler.
  std::vector<Edit> Edits;
  /// C text that fails to compile if the target has changed, or a predefined
  /// macro that a region depends on.
  std::string MacroChecks;
  /// The same for the macros that the user's files define. It must follow their
  /// text.
  std::string DefinitionChecks;
  /// With `Request::Definers`: the `MacroChecks` of each source that was
  /// inlined from, by its key. Its own compiler and flags must pass them.
  std::map<std::string, std::string> FurtherChecks;
};

/// The passes of `parse` that `Request::Dumps` can name, in order.
std::vector<std::string> passNames();

ParsedFile parse(const Request &Input);

/// The user's text with call sites in the loops `Loops[i]` where `Accepted[i]`.
/// It keeps every line's number and file name, ends with a newline, and
/// declares the entries and `stencilc_leave` itself, with C linkage.
std::string rewrite(const ParsedFile &File, const std::vector<bool> &Accepted);

} // namespace stencilc::frontend

#endif
