// How the build's compiler and its flags read a source file. The front end
// parses with Clang, and must give the code the meaning that the build will.
#ifndef STENCILC_FRONTEND_DIALECT_H
#define STENCILC_FRONTEND_DIALECT_H

#include <map>
#include <optional>
#include <string>
#include <vector>

namespace stencilc::frontend {

struct Dialect {
  /// The compiler's predefined macros; none if the compiler is not known.
  std::map<std::string, std::string> Predefined{};
  bool OpenMP = false;
  bool OpenMPSimd = false;
  bool OpenACC = false;
  /// -ffast-math is in force, with its reassociation and its reciprocals.
  bool FastMath = false;
  /// The flags that change types or arithmetic. Inlined code is compiled with
  /// its caller's, so the two must agree.
  std::vector<std::string> Arithmetic{};
  /// A flag that is not modelled, and why. It leaves every loop as written.
  std::optional<std::string> NotApplicable{};

  bool operator==(const Dialect &) const = default;
};

} // namespace stencilc::frontend

#endif
