#include "analysis/LinearForm.h"

#include "analysis/Increments.h"
#include "analysis/Restated.h"
#include "analysis/StoppingRule.h"
#include "ir/Text.h"

#include <algorithm>

namespace stencilc::analysis {

using namespace ir;

static Result<LinearForm> formOf(const Restated &Step, bool Steady) {
  const Region &R = Step.Region;
  const Result<ModelGrid> Built = buildModel(R, Step.Mirrors);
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
  const auto &Model = std::get<ModelGrid>(Built);
  const History Run = recordHistory(Model);
  Result<LinearForm> Found = findLevels(Model, Run);
  auto *Form = std::get_if<LinearForm>(&Found);
  if (!Form)
    return Found;
  Form->Stages = R.Stages;
  Form->Requires = Step.Requires;

  unsigned OfWeights = 0;
  for (const Tap &T : Form->Taps)
    OfWeights |= variation(R, T.Weight);
  const unsigned OfSource = Form->Source ? variation(R, Form->Source) : 0;
  if ((OfWeights | OfSource) & (WithStep | WithCarried))
    return NotApplicable{"its weights or its source change with time"};
  Form->WeightsVary = OfWeights & WithAnyAxis;
  Form->SourceVaries = OfSource & WithAnyAxis;

  if (Steady && !Form->Storage.Driven.empty())
    return NotApplicable{"walls that change with time have no steady state"};
  if (Steady)
    return Found;
  const Result<std::optional<int>> Change = findTestedChange(Model, Run);
  if (const auto *Why = std::get_if<NotApplicable>(&Change))
    return *Why;
  Form->Change = std::get<std::optional<int>>(Change);
  return Found;
}

Result<LinearForm> extractLinearForm(const Region &R, bool Steady) {
  Restated Step{foldIncrements(R)};
  Result<LinearForm> AsWritten = formOf(Step, Steady);
  const auto *Known = std::get_if<LinearForm>(&AsWritten);
  if (Known && !Known->WeightsVary)
    return AsWritten;
  assumeWholeCopies(Step);
  dropPartialSums(Step);
  inlineFluxes(Step);
  Restated Patched = Step;
  absorbPatches(Patched);
  for (Restated *Each : {&Step, &Patched}) {
    straightenEdges(*Each);
    Result<LinearForm> Other = formOf(*Each, Steady);
    if (const auto *Form = std::get_if<LinearForm>(&Other);
        Form && !(Known && Form->WeightsVary))
      return Other;
  }
  return AsWritten;
}

std::optional<NotApplicable> fftObstacle(const LinearForm &Form) {
  if (Form.WeightsVary)
    return NotApplicable{"its weights vary from point to point"};
  const LevelStorage &Storage = Form.Storage;
  if (Storage.Previous && !Storage.Driven.empty())
    return NotApplicable{"at second order no mode forgets a driven wall"};
  if (Form.Axes == 1 && !Storage.Previous)
    return std::nullopt;
  for (const Tap &T : Form.Taps)
    for (int Axis = 0; Axis < Form.Axes; ++Axis)
      if (std::abs(T.Offset[Axis]) > 1 &&
          Storage.Walls[Axis][0] != Wall::Periodic)
        return NotApplicable{
            "no transform suits a radius above 1 between walls"};
  return std::nullopt;
}

std::optional<NotApplicable> chebyshevObstacle(const LinearForm &Form) {
  if (!Form.Storage.Driven.empty())
    return NotApplicable{"its walls change with time"};
  if (Form.Storage.WallBuffers.size() > 2)
    return NotApplicable{"its levels pass through more than two arrays"};
  // A cell that a mask leaves unwritten shows as a choice of the older level.
  for (const Tap &T : Form.Taps)
    if (T.Age > 0 && !(Form.WeightsVary && T.Weight->Kind == Op::Select))
      return NotApplicable{"it is of second order in time"};
  return std::nullopt;
}

std::optional<NotApplicable> sameStopObstacle(const Region &R,
                                              const LinearForm &Form) {
  constexpr const char *Test = "the loop's own code may stop it on its values";
  if (!R.HostMayStop)
    return std::nullopt;
  if (R.Buffers[Form.Storage.Current].Element == Type::F32)
    return NotApplicable{
        cat(Test, ", and in float their rounding decides when")};
  if (!Form.Storage.Driven.empty())
    return NotApplicable{cat(Test, ", and its walls change with time")};
  if (!R.Steps && !Form.Change)
    return NotApplicable{
        cat(Test, ", and it may run until their rounding decides")};
  return std::nullopt;
}

} // namespace stencilc::analysis
