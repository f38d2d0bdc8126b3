#include "frontend/rewrite/Instantiations.h"

#include "frontend/rewrite/Lines.h"
#include "frontend/rewrite/Splice.h"
#include "ir/Text.h"

#include <algorithm>

namespace stencilc::frontend {

/// Removes the elements that start in the span, and returns them.
template <typename Element>
static std::vector<Element> takeWithin(const Instantiation &Body,
                                       std::vector<Element> &List,
                                       size_t Element::*Start) {
  const auto Inside =
      std::ranges::stable_partition(List, [&](const Element &Each) {
        return Each.*Start < Body.Begin || Each.*Start >= Body.End;
      });
  std::vector<Element> Taken(Inside.begin(), Inside.end());
  List.erase(Inside.begin(), Inside.end());
  return Taken;
}

/// Compilers take `if constexpr` before C++17 too, with a warning.
static std::string withoutWarnings(const std::string &Line) {
  std::string Text = "#pragma GCC diagnostic push\n";
  for (const char *Warning :
       {"pragmas", "unknown-warning-option", "c++17-extensions", "pedantic"})
    Text += ir::cat("#pragma GCC diagnostic ignored \"-W", Warning, "\"\n");
  return Text + breakLongLines(Line) + "#pragma GCC diagnostic pop\n";
}

static Edit copiesOf(std::string_view Text, const Instantiation &Any,
                     const std::map<std::string, std::vector<Wrapper>> &ByTest,
                     const std::vector<Edit> &Edits,
                     const std::vector<Wrapper> &Common) {
  const auto Copy = [&](const std::vector<Wrapper> &Own) {
    std::vector<Wrapper> All = Common;
    All.insert(All.end(), Own.begin(), Own.end());
    return ir::cat("#line ", Any.Line, "\n",
                   splice(Text.substr(0, Any.End), Any.Begin, Edits, All),
                   "\n");
  };
  Lines Untested;
  for (const auto &[Test, Own] : ByTest)
    Untested.push_back("!(" + Test + ")");
  std::string Copies =
      "{ /* stencilc: a copy of the body for each instantiation. */\n" +
      withoutWarnings("if constexpr (" + ir::join(Untested, " && ") + ") {") +
      Copy({});
  for (const auto &[Test, Own] : ByTest)
    Copies += (Test == ByTest.rbegin()->first
                   ? std::string("} else {\n")
                   : withoutWarnings("} else if constexpr (" + Test + ") {")) +
              Copy(Own);
  return {Any.Begin, Any.End - Any.Begin,
          ir::cat(Copies, "}\n#line ", Any.EndLine, "\n}")};
}

void copyTemplateBodies(std::string_view Text,
                        std::vector<const MarkedLoop *> Loops,
                        std::vector<Edit> &Edits,
                        std::vector<Wrapper> &Wrappers) {
  // A lambda's body starts after that of the function round it, and its copies
  // must be made first.
  std::ranges::stable_sort(Loops, std::greater(), [](const MarkedLoop *Loop) {
    return Loop->Instance->Begin;
  });
  for (auto Loop = Loops.begin(); Loop != Loops.end();) {
    const Instantiation &First = *(*Loop)->Instance;
    std::map<std::string, std::vector<Wrapper>> ByTest;
    for (; Loop != Loops.end() && (*Loop)->Instance->Begin == First.Begin;
         ++Loop)
      std::ranges::copy((*Loop)->Wrappers,
                        std::back_inserter(ByTest[(*Loop)->Instance->Test]));
    const std::vector Inner = takeWithin(First, Edits, &Edit::Offset);
    Edits.push_back(copiesOf(Text, First, ByTest, Inner,
                             takeWithin(First, Wrappers, &Wrapper::Begin)));
  }
}

} // namespace stencilc::frontend
