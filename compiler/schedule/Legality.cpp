#include "schedule/Legality.h"

#include "analysis/Relations.h"
#include "ir/Text.h"

#include <map>

namespace stencilc::schedule {

using ir::cat;

static std::string heightOf(const Face &F, int Stage, const char *Step,
                            const char *Point) {
  std::string H = cat(F.Shift[Stage], " + ", F.PerStep, Step);
  for (int Axis = 0; Axis < ir::MaxAxes; ++Axis)
    if (F.PerAxis[Axis])
      H += cat(" + ", F.PerAxis[Axis], " * floor(", Point, Axis, " / ",
               F.Cell[Axis], ")");
  return H;
}

std::optional<ir::NotApplicable>
checkLegality(const ir::Region &R, const analysis::Dependences &Found,
              const Face &F) {
  try {
    std::map<std::pair<int, int>, isl::map> Falls;
    for (size_t Number = 0; Number < Found.All.size(); ++Number) {
      const analysis::Dependence &D = Found.All[Number];
      isl::map &Falling = Falls[{D.From, D.To}];
      if (Falling.is_null())
        Falling = isl::map(Found.Exact->Context.get(),
                           cat("{ ", analysis::pairSpace(R.Axes), " : ",
                               heightOf(F, D.To, "u", "y"), " < ",
                               heightOf(F, D.From, "t", "x"), " }"));
      if (!Found.Exact->Pairs[Number].is_disjoint(Falling))
        return ir::NotApplicable{cat(
            "a dependence from line ", R.Stages[D.From].Where.Line, " to line ",
            R.Stages[D.To].Where.Line, " runs against the tiles' faces")};
    }
  } catch (const isl::exception &Error) {
    return ir::NotApplicable{
        cat("isl could not check the tiling: ", Error.what())};
  }
  return std::nullopt;
}

} // namespace stencilc::schedule
