// The attributes and pragmas that the front end accepts. Any other could give
// the code a meaning that the tree does not have, as `scalar_storage_order`
// does, so it is refused.
#ifndef STENCILC_FRONTEND_AST_EXTENSIONS_H
#define STENCILC_FRONTEND_AST_EXTENSIONS_H

#include "ir/Diagnostic.h"

#include "llvm/ADT/StringExtras.h"

#include <optional>
#include <vector>

namespace clang {
class Attr;
class Decl;
class Token;
} // namespace clang

namespace stencilc::frontend {

struct Directives;

/// `Words` are separated by single spaces.
inline bool isOneOf(llvm::StringRef Name, llvm::StringRef Words) {
  return llvm::is_contained(llvm::split(Words, ' '), Name);
}

bool isModelled(const clang::Attr &Attribute);
/// Names the first of the declaration's attributes that is not modelled.
std::optional<std::string> unmodelledAttribute(const clang::Decl &D);

/// An extension that only GCC knows leaves no trace in Clang's AST. It is found
/// in the tokens instead, and taken to apply to the whole file.
class Extensions {
public:
  /// `Text` follows the word `pragma`.
  void notePragma(llvm::StringRef Text, const ir::Location &Where);
  /// For each token that the parser gets.
  void noteToken(const clang::Token &T, const Directives &Preprocessed);

  std::optional<ir::RejectReason> Refused;
  bool ForbidsContraction = false;

private:
  void noteOptimization(llvm::StringRef Options, const ir::Location &Where);
  void noteAttribute(const clang::Token &Name, const Directives &Preprocessed);
  void refuseFile(const std::string &What, const ir::Location &Where);

  enum class Syntax { None, Gnu, Standard } Inside = Syntax::None;
  int Depth = 0; ///< Of the brackets and parentheses in the attribute list.
  bool AfterBracket = false;
  std::string Scope, Attribute; ///< Of the attribute being read.
};

} // namespace stencilc::frontend

#endif
