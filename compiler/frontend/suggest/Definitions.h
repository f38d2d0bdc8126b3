// Which functions of a project a call reaches. A folder may hold several
// programs or several variants of one, so a name may have many definitions.
#ifndef STENCILC_FRONTEND_SUGGEST_DEFINITIONS_H
#define STENCILC_FRONTEND_SUGGEST_DEFINITIONS_H

#include "frontend/suggest/Outline.h"

#include <map>

namespace stencilc::frontend::outline {

struct Definition {
  size_t File = 0;
  const Function *Code = nullptr;
};

class Definitions {
public:
  explicit Definitions(const std::vector<File> &Files);

  /// The definitions that the file `Caller` may mean, the likeliest first: its
  /// own, then those that belong to no other program, in the nearest folder.
  std::vector<Definition> named(const std::string &LinkName,
                                size_t Caller) const;
  /// The likeliest definition, or one of each possible target of an indirect
  /// call.
  std::vector<Definition> calledBy(const Call &Site, size_t Caller) const;

private:
  const std::vector<File> &Files;
  std::multimap<std::string, Definition> ByName;
  std::map<std::string, std::set<std::string>> BySignature;
  std::set<size_t> Programs; ///< The files that define `main`.
};

/// How many leading folders two paths share.
size_t sharedFolders(const std::string &A, const std::string &B);

} // namespace stencilc::frontend::outline

#endif
