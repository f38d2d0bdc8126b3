#include "frontend/rewrite/LoopTimer.h"

#include "frontend/rewrite/Lines.h"
#include "frontend/rewrite/Splice.h"
#include "ir/Text.h"

namespace stencilc::frontend {

void addLoopTimer(const TextSite &Whole, const ParsedFile &File,
                  MarkedLoop &Into) {
  Into.Declarations.insert("void *stencilc_begin_loop(const char *, int), "
                           "stencilc_end_loop(void **);\n");
  const std::string Margin = marginAt(File.Text, Whole.FirstToken);
  const Lines Before = {
      ir::cat("{ /* stencilc: loop ", Into.Number,
              " is divided into chains. This times it on request. */"),
      ir::cat("  void *stencilc_timer", Into.Number,
              " __attribute__((__cleanup__(stencilc_end_loop), __unused__)) ="),
      ir::cat("    stencilc_begin_loop(__FILE__, ", Into.Where.Line, ");")};
  Into.Wrappers.push_back(
      {Whole.Text.Begin, Whole.Text.End, Whole.Line, Whole.EndLine,
       indented(Before, Margin),
       indented({"} /* stencilc: the end of that loop. */"}, Margin)});
}

} // namespace stencilc::frontend
