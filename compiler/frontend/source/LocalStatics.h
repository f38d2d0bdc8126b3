// A function's static variable may share its name with others in its file. Its
// `Variable::GlobalName` is therefore the name, `@`, and the offset at which
// its declaration ends. A second name for it can be declared there.
#ifndef STENCILC_FRONTEND_SOURCE_LOCALSTATICS_H
#define STENCILC_FRONTEND_SOURCE_LOCALSTATICS_H

#include "frontend/source/Tree.h"

namespace stencilc::frontend {

inline void setDeclarationEnd(Variable &Var, const std::string &File,
                              size_t End) {
  Var.GlobalName = Var.Name + "@" + std::to_string(End);
  Var.StaticIn = File;
}

inline std::optional<size_t> declarationEndOf(const Variable &Var) {
  if (Var.StaticIn.empty() || !Var.GlobalName.starts_with(Var.Name + "@"))
    return std::nullopt;
  return std::stoul(Var.GlobalName.substr(Var.Name.size() + 1));
}

} // namespace stencilc::frontend

#endif
