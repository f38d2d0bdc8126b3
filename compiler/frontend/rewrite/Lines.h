// Building and laying out the lines of C that are added to the user's file.
#ifndef STENCILC_FRONTEND_REWRITE_LINES_H
#define STENCILC_FRONTEND_REWRITE_LINES_H

#include <string>
#include <vector>

namespace stencilc::frontend {

/// Lines of C, without their newlines.
using Lines = std::vector<std::string>;

void append(Lines &Text, const Lines &More);
Lines indented(Lines Text, const std::string &Margin = "  ");

/// One arm of an `if` chain. The final `else` has no test.
struct Branch {
  std::string Test;
  Lines Body;
};

/// `if (a) { ... } else if (b) { ... } else { ... }`, one statement a line.
Lines ifChain(const std::vector<Branch> &Branches);
/// `if (Test) { Body }`, or nothing if the body is empty.
Lines onlyIf(const std::string &Test, const Lines &Body);

/// The text as a string literal.
std::string stringLiteral(const std::string &Text);

/// The text with each long line broken, at its outermost operators if it is
/// code and with backslashes if it is a directive.
std::string breakLongLines(const std::string &Text);

} // namespace stencilc::frontend

#endif
