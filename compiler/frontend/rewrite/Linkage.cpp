#include "frontend/rewrite/Linkage.h"

#include "frontend/rewrite/Spelling.h"
#include "ir/Text.h"

namespace stencilc::frontend {

using ir::cat;

/// Names the symbol's address, which is null if nothing defines it. Unlike a
/// weak declaration, it leaves the user's own references strong.
static std::string weakReference(const std::string &Symbol, MarkedLoop &Into) {
  std::string Name = uniqueName("stencilc_symbol", Symbol);
  // GCC objects to the type if this file defines the symbol.
  Into.Declarations.insert(cat(
      "#pragma GCC diagnostic push\n#if __GNUC__ >= 8 && !defined __clang__\n"
      "#pragma GCC diagnostic ignored \"-Wattribute-alias\"\n#endif\n"
      "static void ",
      Name, "(void) __attribute__((__weakref__(\"", Symbol,
      "\")));\n#pragma GCC diagnostic pop\n"));
  return Name;
}

void requireUnwrapped(const std::string &Symbol, MarkedLoop &Into) {
  Into.Preconditions.insert("!" + weakReference("__wrap_" + Symbol, Into));
}

void requireInSameModule(const std::string &Symbol, MarkedLoop &Into) {
  // A module's code lies between its ELF header and its zeroed data.
  Into.Declarations.insert(
      "extern const char __ehdr_start[]\n"
      "    __attribute__((__weak__, __visibility__(\"hidden\")));\n"
      "static int stencilc_in_module(void (*stencilc_code)(void)) {\n"
      "  static char stencilc_data;\n"
      "  const __UINTPTR_TYPE__ stencilc_at = "
      "(__UINTPTR_TYPE__)stencilc_code;\n"
      "  return (__UINTPTR_TYPE__)__ehdr_start < stencilc_at &&\n"
      "         stencilc_at < (__UINTPTR_TYPE__)&stencilc_data;\n"
      "}\n");
  Into.Preconditions.insert(
      cat("stencilc_in_module(", weakReference(Symbol, Into), ")"));
}

std::string codeAddress(const std::string &Symbol, MarkedLoop &Into) {
  Into.Declarations.insert(
      "static char *stencilc_code_at(void (*stencilc_code)(void)) {\n"
      "  return (char *)(stencilc_code ? (__UINTPTR_TYPE__)stencilc_code : "
      "1);\n"
      "}\n");
  return cat("stencilc_code_at(", weakReference(Symbol, Into), ")");
}

} // namespace stencilc::frontend
