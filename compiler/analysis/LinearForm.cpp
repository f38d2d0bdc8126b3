#include "analysis/LinearForm.h"

#include "analysis/StoppingRule.h"
#include "ir/Printer.h"
#include "ir/Text.h"

#include <algorithm>
#include <span>

namespace stencilc::analysis {

using namespace ir;

Result<LinearForm> extractLinearForm(const Region &R,
                                     const std::vector<Expr> &Assumptions,
                                     bool Steady) {
  const Result<SymbolicGrid> Built = buildSymbolicGrid(R);
  if (const auto *Why = std::get_if<NotApplicable>(&Built))
    return *Why;
  for (const CarriedScalar &Scalar : R.Carried)
    if (Scalar.Next->Variation & WithReduced)
      return NotApplicable{
          cat("'", Scalar.Name, "' needs every step's reduction")};
  for (const Access &Element : controlLoadsOf(R))
    if (isWritten(R, Element.Buffer))
      return NotApplicable{cat("the loop's control reads '",
                               R.Buffers[Element.Buffer].Name, "'")};
  const auto &Grid = std::get<SymbolicGrid>(Built);
  const ExecutionTrace Trace = recordTrace(Grid);
  Result<LinearForm> Outcome = findTimeLevels(Grid, Trace);
  auto *Form = std::get_if<LinearForm>(&Outcome);
  if (!Form)
    return Outcome;
  Form->Stages = R.Stages;
  Form->Assumptions = Assumptions;

  unsigned OfWeights = 0;
  for (const Tap &T : Form->Taps)
    OfWeights |= variation(R, T.Weight);
  const unsigned OfSource = Form->Source ? variation(R, Form->Source) : 0;
  if ((OfWeights | OfSource) & (WithStep | WithCarried))
    return NotApplicable{"its weights or its source change with time"};
  Form->WeightsVary = OfWeights & WithAnyAxis;
  Form->SourceVaries = OfSource & WithAnyAxis;

  if (Steady && !Form->Storage.TimeDependent.empty())
    return NotApplicable{
        "boundary values that change with time allow no steady state"};
  if (Steady)
    return Outcome;
  const Result<std::optional<int>> Change = findTestedChange(Grid, Trace);
  if (const auto *Why = std::get_if<NotApplicable>(&Change))
    return *Why;
  Form->Change = std::get<std::optional<int>>(Change);
  return Outcome;
}

std::optional<NotApplicable> whyNotFft(const LinearForm &Form) {
  if (Form.WeightsVary)
    return NotApplicable{"its weights vary from point to point"};
  const LevelStorage &Storage = Form.Storage;
  if (Storage.Previous && !Storage.TimeDependent.empty())
    return NotApplicable{
        "at second order in time, past boundary values never decay"};
  if (Form.Axes == 1 && !Storage.Previous)
    return std::nullopt;
  for (const Tap &T : Form.Taps)
    for (int Axis = 0; Axis < Form.Axes; ++Axis)
      if (std::abs(T.Offset[Axis]) > 1 &&
          Storage.Boundaries[Axis][0] != BoundaryCondition::Periodic)
        return NotApplicable{
            "no transform suits a radius above 1 unless the axis is periodic"};
  return std::nullopt;
}

std::optional<NotApplicable> whyNotChebyshev(const LinearForm &Form) {
  if (!Form.Storage.TimeDependent.empty())
    return NotApplicable{"its boundary values change with time"};
  if (Form.Storage.DirichletBuffers.size() > 2)
    return NotApplicable{"its levels pass through more than two arrays"};
  // In a swapped array, a cell that a mask leaves unwritten keeps the older
  // level. That gives a tap of age 1 under a Select, which is not second order.
  for (const Tap &T : Form.Taps)
    if (T.Age > 0 && !(Form.WeightsVary && T.Weight->Kind == Op::Select))
      return NotApplicable{"it is of second order in time"};
  return std::nullopt;
}

std::optional<NotApplicable> whyStopCouldMove(const Region &R,
                                              const LinearForm &Form) {
  constexpr const char *Test = "the loop's own code may stop it on its values";
  if (!R.HostMayStop)
    return std::nullopt;
  if (R.Buffers[Form.Storage.Current].Element == Type::F32)
    return NotApplicable{
        cat(Test, ", and in float their rounding decides when")};
  if (!Form.Storage.TimeDependent.empty())
    return NotApplicable{
        cat(Test, ", and its boundary values change with time")};
  if (!R.Steps && !Form.Change)
    return NotApplicable{
        cat(Test, ", and it may run until their rounding decides")};
  return std::nullopt;
}

static std::string printWeight(const Region &R, Expr Weight) {
  return ir::print(R, rewrite(Weight, [](Expr N) {
                     return valueOfLeaf(N) ? valueOfLeaf(N) : N;
                   }));
}

std::string print(const Region &R, const LinearForm &Form) {
  const LevelStorage &Storage = Form.Storage;
  std::ostringstream Out;
  for (const Tap &T : Form.Taps)
    Out << "  tap (" << join(std::span(T.Offset).first(Form.Axes)) << ") age "
        << T.Age << " weight " << printWeight(R, T.Weight) << '\n';
  if (Form.Source)
    Out << "  source " << printWeight(R, Form.Source) << '\n';
  for (int Axis = 0; Axis < Form.Axes; ++Axis) {
    Out << "  boundaries x" << Axis;
    for (const int High : {0, 1})
      Out << ' ' << nameOf(Storage.Boundaries[Axis][High])
          << (Storage.Ghosts[Axis][High] ? " (ghosts)" : "");
    Out << '\n';
  }
  for (const std::vector<BoundaryStore> &OfSweep : Storage.TimeDependent)
    for (const BoundaryStore &Writer : OfSweep)
      Out << "  time-dependent Dirichlet values from stage " << Writer.Stage
          << " lag " << Writer.Lag << '\n';
  Out << "  level in " << R.Buffers[Storage.Current].Name;
  if (Storage.Previous)
    Out << " previous in " << R.Buffers[*Storage.Previous].Name;
  Out << " sweeps " << Storage.Sweeps << " warm-up " << Storage.WarmUp
      << " cool-down " << Storage.CoolDown << '\n';
  if (Form.Change)
    Out << "  largest change in " << R.Reductions[*Form.Change].Name << '\n';
  return Out.str();
}

} // namespace stencilc::analysis
