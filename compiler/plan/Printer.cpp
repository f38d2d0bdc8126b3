#include "plan/Printer.h"

#include "ir/Text.h"
#include "plan/Findings.h"
#include "tiling/Strategy.h"

namespace stencilc::plan {

static void printShape(std::ostream &Out, const KernelShape &Shape) {
  constexpr std::array Forms = {"scalar", "simd", "skewed", "vector"};
  Out << " kernel " << Forms[static_cast<int>(Shape.Kind)];
  if (!Shape.Inside.Lo.empty())
    Out << " peeled";
  if (Shape.NarrowSize)
    Out << " narrowed to " << Shape.NarrowSize;
  if (Shape.UsesVectorLibrary)
    Out << " with libmvec";
  if (Shape.Jam.RowsFor32 > 1)
    Out << " rows " << Shape.Jam.Rows << " or " << Shape.Jam.RowsFor32;
  Out << " operations " << Shape.Operations << " accesses " << Shape.Accesses;
}

std::string print(const Plan &P) {
  const Findings &Analyses = *P.Analyses;
  std::ostringstream Out;
  Out << "strategies";
  for (const auto &[Subject, Excluded] : P.Applicable)
    if (!Excluded)
      Out << ' ' << Subject->Name;
  Out << '\n';
  Out << schedule::print(Analyses.Hyperplanes.Legal);
  if (Analyses.Exchanges)
    Out << print(P.Region, *Analyses.Exchanges);
  for (size_t Stage = 0; Stage < Analyses.Shapes.size(); ++Stage) {
    Out << "  stage " << Stage << " parallel";
    for (int Axis = 0; Axis < P.Region.Axes; ++Axis)
      if (Analyses.Stages[Stage].along(Axis))
        Out << " x" << Axis;
    printShape(Out, Analyses.Shapes[Stage]);
    Out << '\n';
  }
  for (const FusedLoop &Loop : Analyses.FusedLoops) {
    Out << "  fused loop";
    for (int Stage = Loop.FirstStage;
         const auto &[IsInLoop, Lag] : Loop.Stages) {
      Out << (IsInLoop ? " stage " : " past ") << Stage++;
      if (std::ranges::max(Lag) > 0)
        for (int Axis = 0; Axis < P.Region.Axes; ++Axis)
          Out << (Axis ? "," : " lag ") << Lag[Axis];
    }
    printShape(Out, Loop.Shape);
    Out << '\n';
  }
  if (Analyses.Divisions.Count)
    Out << "  inverted divisions " << Analyses.Divisions.Count << '\n';
  if (Analyses.Linear)
    Out << "  linear with " << Analyses.Linear->Taps.size() << " weights\n";
  return Out.str();
}

} // namespace stencilc::plan
