// One translation unit as Clang parsed it, behind an interface that is free of
// Clang, so that no other folder needs Clang's headers. Loops and functions are
// lowered to trees on demand.
#ifndef STENCILC_FRONTEND_AST_PARSE_H
#define STENCILC_FRONTEND_AST_PARSE_H

#include "frontend/Frontend.h"
#include "frontend/source/Tree.h"

#include <map>
#include <memory>

namespace stencilc::frontend {

/// What the files of one parse share. Like a linker, it joins their global
/// variables and functions by name.
struct Linker {
  Program Trees;
  std::map<std::string, Variable *> Globals; ///< By the linker's name.
  /// The main file's static variables and functions. In its object they hide
  /// other files' symbols of the same name.
  std::set<std::string> StaticInMain;
  /// Defines a function from whichever file has it, given its name for the
  /// linker.
  std::function<void(const std::string &, Function &)> Define;
  struct Symbol {
    std::string Name;
    bool IsInMain = false;
  };
  /// The symbol of each lowered function that a linker could replace.
  std::map<const Function *, Symbol> Symbols;
  /// By the `SourceLoop::Loop` of each text that lies in a template.
  std::map<const Node *, Instantiation> Instantiations;
};

/// A loop of the main file, whether it is marked or not.
struct FoundLoop {
  enum class Mark { Stencil, Scop, None };
  Mark By = Mark::None;
  ir::Location Where;
  std::vector<Clause> Clauses;
  Span Text;
  bool IsInPattern = false; ///< It is in a template, and in no instantiation.
  std::function<SourceLoop()> Lower;
};

/// The text between Pluto's markers.
struct Scop {
  ir::Location Where;
  Span Text;
};

/// A macro that lowered code depends on, as it was at the top of the file.
struct MacroInput {
  std::string Name; ///< With its arguments, if it takes any and has a `Value`.
  bool Defined = false;
  std::optional<std::string> Value; ///< If it can be compared as text.
  /// One of the user's files defines it, and `Value` is its value at the end of
  /// the main file.
  bool IsInText = false;
  bool IsCondition = false; ///< `Name` is an expression that held in an `#if`.
};

class TranslationUnit {
public:
  virtual ~TranslationUnit() = default;
  virtual bool hasParsed() const = 0;
  virtual bool isCxx() const = 0;
  /// Fills all but the loops and the inlined files.
  virtual void describe(ParsedFile &Into) = 0;
  /// In the order of the source, outer loops first.
  virtual std::vector<FoundLoop> loops() = 0;
  virtual std::vector<Scop> scops() = 0;
  /// Returns a callback that lowers this file's strong definition of the
  /// function with that name for the linker; empty if there is none.
  virtual std::function<void(Function &)>
  definitionOf(const std::string &LinkName) = 0;
  /// The file and the user's headers that it includes.
  virtual std::vector<std::string> files() = 0;
  virtual std::vector<MacroInput> macroInputs() = 0;
};

std::unique_ptr<TranslationUnit> parseUnit(const Source &From, bool IsMain,
                                           const Request &Input,
                                           Linker &Shared);

} // namespace stencilc::frontend

#endif
