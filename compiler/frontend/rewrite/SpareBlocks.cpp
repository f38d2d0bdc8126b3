#include "frontend/rewrite/SpareBlocks.h"

#include "ir/Text.h"

namespace stencilc::frontend {

Lines declareSpares(const CallSiteModel &CallSite, MarkedLoop &Into) {
  std::set<std::string> Text;
  for (const Version &Chosen : CallSite.Versions)
    for (const Spare &Each : Chosen.Spares)
      Text.insert("struct stencilc_block_kept " + Each.Var->Spelling +
                  " __attribute__((__cleanup__(stencilc_release))) = "
                  "{0, 0, 0, 0};");
  if (!Text.empty())
    Into.Declarations.insert(
        "struct stencilc_block_kept { char *stencilc_first, *stencilc_last, "
        "*stencilc_limit; int stencilc_is_vector; };\n"
        "int stencilc_reserve(void *, unsigned long long, int), "
        "stencilc_block_holds(void *, unsigned long long);\n"
        "void stencilc_release(void *);\n");
  return {Text.begin(), Text.end()};
}

Lines reserveSpares(const Version &Chosen, Speller &Names) {
  const auto Typed = [&](Expr Leaf) {
    return ir::cat("(", ir::spelling(Leaf->ValueType), ")", Names.value(Leaf));
  };
  Lines Tests;
  for (const Spare &Each : Chosen.Spares) {
    const std::string Bytes =
        "(unsigned long long)" + spell(Each.Bytes, Typed, Each.Where);
    Tests.push_back(ir::cat("stencilc_reserve(&", Each.Var->Spelling, ", ",
                            Bytes, Each.IsVector ? ", 1)" : ", 0)"));
    if (Each.TradesWith)
      Tests.push_back(ir::cat("stencilc_block_holds(",
                              Names.value(Each.TradesWith), ", ", Bytes, ")"));
  }
  return Tests;
}

} // namespace stencilc::frontend
