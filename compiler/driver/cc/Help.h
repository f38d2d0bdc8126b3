// The text of `stencil-cc --help`.
#ifndef STENCILC_DRIVER_CC_HELP_H
#define STENCILC_DRIVER_CC_HELP_H

namespace stencilc::driver::cc {

/// It follows the compiler's own help, which build systems may read.
constexpr const char *Help = R"(
stencil-cc and stencil-c++ stand in for the compiler whose options are above.
They optimise the loops marked with #pragma stencil, and link the runtime that
those need. A program with no such loop is linked as the compiler links it.

  -Xstencilc OPTION   Pass an option to stencilc, such as --explain or --quiet;
                      '-Xstencilc --help' lists them all
  --launch=N          Take the next N words as the compiler

  STENCILC_CC         The compiler of stencil-cc; the default is cc
  STENCILC_CXX        The compiler of stencil-c++; the default is c++
  STENCILC_RUNTIME    The prefix of a runtime that was built for another target

A program links FFTW if it has a loop whose steps can be skipped.
FFTW is under the GNU General Public License (GPL), which then applies when you
distribute that program. '-Xstencilc --explain' says whether a loop needs FFTW,
and with '-Xstencilc --no-fast-forward' none does.
)";

} // namespace stencilc::driver::cc

#endif
