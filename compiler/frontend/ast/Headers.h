// Makes Clang read the user's files as the build's compiler will. A test such
// as `#if __GNUC__ >= 5` in a user's header must take the branch that the build
// takes, while the standard headers must see Clang as itself.
#ifndef STENCILC_FRONTEND_AST_HEADERS_H
#define STENCILC_FRONTEND_AST_HEADERS_H

#include "frontend/Dialect.h"

#include "clang/Basic/SourceLocation.h"

namespace clang {
class Preprocessor;
class PreprocessorOptions;
} // namespace clang

namespace stencilc::frontend {

/// The folder that holds Clang's built-in headers, under `include`.
const char *clangResources();

/// Whether `At` is in a header of C, C++, POSIX, OpenMP, MPI or the compiler,
/// or in one that those include. These mean the same under every compiler,
/// whatever they test. Any other system header may not.
bool isInStandardHeader(const clang::SourceManager &SM,
                        clang::SourceLocation At);

/// Defines what `poseAsCompiler` needs.
void addIdentityMacros(const Dialect &Build, clang::PreprocessorOptions &Into);

/// Outside the standard headers, gives `__GNUC__`, `__clang__` and their like
/// the values that the build's compiler has. Inside, they keep Clang's, since
/// Clang cannot parse what those headers write for GCC.
void poseAsCompiler(clang::Preprocessor &PP);

} // namespace stencilc::frontend

#endif
