#include "schedule/Exchanges.h"

#include "analysis/DistanceSets.h"
#include "ir/Affine.h"
#include "ir/Text.h"
#include "schedule/Cone.h"

#include <algorithm>
#include <set>

namespace stencilc::schedule {

using namespace ir;

/// In a sample, different pointers are at least this far apart.
constexpr int64_t SampleSpacing = int64_t{1} << 40;

/// The value of an address or a size in some step, for sample values of the
/// parameters. A table of rows counts as its first row.
static std::optional<int64_t> sampleOf(Expr E, int64_t Step) {
  constexpr int64_t SampleSize = 100;
  return constantOf(rewrite(E, [&](Expr N) {
    const bool IsPointer = N->ValueType == Type::Pointer;
    if (N->Kind == Op::Step)
      return integer(Step);
    if (N->Kind == Op::Parameter && IsPointer)
      return integer((N->Number + 1) * SampleSpacing);
    if (N->Kind == Op::Parameter && isInteger(N->ValueType))
      return integer(SampleSize, N->ValueType);
    if (N->Kind == Op::Indirect || (N->Kind == Op::Convert && IsPointer))
      return N->Operands[0];
    return N;
  }));
}

static bool hasRows(const Buffer &B) { return B.Stride[0] && !B.StepStride; }

/// The buffers that start nearest to the field in a step. Several do if they
/// are the members of an array of structs.
static std::vector<int> buffersNearField(const Region &R, const Exchange &Call,
                                         int64_t Step) {
  const std::optional<int64_t> Field = sampleOf(Call.Field, Step);
  std::vector<int64_t> Gaps(R.Buffers.size(), SampleSpacing);
  for (size_t Number = 0; Number < Gaps.size(); ++Number)
    if (const auto Base =
            sampleOf(R.Buffers[storageAt(R, Number, Step)].Base, Step);
        Base && Field && hasRows(R.Buffers[Number]))
      Gaps[Number] = std::abs(*Base - *Field);
  const int64_t Limit = std::min(std::ranges::min(Gaps) +
                                     sampleOf(Call.RowBytes, Step).value_or(1),
                                 SampleSpacing / 2);
  std::vector<int> Near;
  for (int Number = 0; Number < std::ssize(Gaps); ++Number)
    if (Gaps[Number] < Limit)
      Near.push_back(Number);
  return Near;
}

/// A wrong guess costs only speed, since the runtime checks it. Without any
/// clue, the field may be each of the written arrays.
static std::vector<int> guessBuffers(const Region &R, const Exchange &Call) {
  std::set<int> Guessed;
  for (int Step = 0; Step < rotationPeriod(R) && !R.Buffers.empty(); ++Step)
    for (const int Number : buffersNearField(R, Call, Step))
      Guessed.insert(Number);
  if (Guessed.empty())
    for (int Number = 0; Number < std::ssize(R.Buffers); ++Number)
      if (hasRows(R.Buffers[Number]) && isWritten(R, Number))
        Guessed.insert(Number);
  return {Guessed.begin(), Guessed.end()};
}

/// A sparse stage, whose points may lie anywhere, that copies buffers in place.
static Stage copyInPlace(const Region &R, const std::vector<int> &Buffers) {
  Stage Copy{.Where = R.Where,
             .Points = PointList{integer(1), {item(), item(), item()}}};
  for (const int Number : Buffers)
    Copy.Stores.push_back(
        {Access{Number}, load({Number}, R.Buffers[Number].Element)});
  return Copy;
}

static bool isConditional(const Stage &S) {
  return !S.Stores.empty() && S.ReductionUpdates.empty() &&
         std::ranges::all_of(S.Stores, &Store::Condition);
}

/// Whether a stage looks like a boundary condition that only the first or the
/// last rank applies, as `if (rank == 0) u[0][j] = u[1][j]` does. Only one that
/// reads another row can make a hyperplane steeper.
static bool looksLikeBoundaryUpdate(const Stage &S) {
  const auto &[Lo, Hi] = S.Domain[0];
  if (S.Points || !isConditional(S) || !constantDifference(Hi.Start, Lo.Start))
    return false;
  return std::ranges::any_of(loadsOf(S), [&](const Access &Load) {
    return Load.At[0] != S.Stores[0].Element.At[0];
  });
}

static bool wrapsAlong(const Region &R, const Stage &S, int Axis) {
  return std::ranges::any_of(loadsOf(S), [&](const Access &Load) {
    return Load.At[Axis].Kind == Index::Form::Wrapped &&
           isWritten(R, Load.Buffer);
  });
}

static std::vector<Hyperplane>
solveAlongAxes(const Region &Operations, const analysis::Dependences &Deps) {
  std::vector<Hyperplane> Legal;
  for (int Axis = 0; Axis < Operations.Axes; ++Axis)
    if (std::ranges::none_of(Operations.Stages, [&](const Stage &S) {
          return wrapsAlong(Operations, S, Axis);
        }))
      std::ranges::copy(solveHyperplanes(Operations, Deps, {{Axis}}).Legal,
                        std::back_inserter(Legal));
  return Legal;
}

/// The hyperplanes if no operation of one set depends on any of the other.
static std::vector<Hyperplane> solveWithout(const Region &Operations,
                                            const analysis::Dependences &Deps,
                                            const std::set<int> &Some,
                                            const std::set<int> &Others) {
  const auto Exact = std::make_shared<analysis::DistanceSets>();
  Exact->Context = Deps.Exact->Context;
  analysis::Dependences Rest{.All = {}, .Exact = Exact};
  for (size_t Number = 0; Number < Deps.All.size(); ++Number)
    if (const analysis::Dependence &D = Deps.All[Number];
        !(Some.contains(D.From) && Others.contains(D.To)) &&
        !(Some.contains(D.To) && Others.contains(D.From))) {
      Rest.All.push_back(D);
      Exact->Each.push_back(Deps.Exact->Each[Number]);
    }
  return solveAlongAxes(Operations, Rest);
}

Result<ExchangeSchedule> scheduleExchanges(const Region &R) {
  ExchangeSchedule Schedule;
  ExchangeTiling AtBoundary;
  Region Operations = R;
  Operations.Stages.clear();
  std::set<int> Copies, BoundaryUpdates;
  for (int Number = 0; Number <= std::ssize(R.Stages); ++Number) {
    for (const Exchange &Call : R.Exchanges)
      if (Call.Place == Number) {
        Copies.insert(Operations.Stages.size());
        Schedule.Buffers.push_back(guessBuffers(R, Call));
        Operations.Stages.push_back(copyInPlace(R, Schedule.Buffers.back()));
      }
    if (Number == std::ssize(R.Stages))
      break;
    Stage &S = Operations.Stages.emplace_back(R.Stages[Number]);
    if (isConditional(S) && wrapsAlong(R, S, 0)) {
      Schedule.IdleStages.push_back(Number);
      S.Stores.clear();
    } else if (looksLikeBoundaryUpdate(S)) {
      BoundaryUpdates.insert(Operations.Stages.size() - 1);
      AtBoundary.BoundaryStages.push_back(Number);
    }
  }
  const Result<analysis::Dependences> Analyzed = analysis::findDependences(
      Operations, {.UnrollsPeriods = false, .AssumesRows = true});
  if (const auto *Why = std::get_if<NotApplicable>(&Analyzed))
    return *Why;
  const auto &Deps = std::get<analysis::Dependences>(Analyzed);
  const ExchangeTiling General{.Legal = solveAlongAxes(Operations, Deps)};
  if (!BoundaryUpdates.empty()) {
    AtBoundary.Legal = solveWithout(Operations, Deps, Copies, BoundaryUpdates);
    // It has fewer hyperplanes only if isl has run out of its budget.
    if (AtBoundary.Legal.size() >= General.Legal.size() &&
        print(AtBoundary.Legal) != print(General.Legal))
      Schedule.Tilings.push_back(AtBoundary);
  }
  Schedule.Tilings.push_back(General);
  return Schedule;
}

std::string print(const Region &R, const ExchangeSchedule &Schedule) {
  std::string Text;
  for (size_t Number = 0; Number < Schedule.Buffers.size(); ++Number) {
    Text += cat("  exchange ", Number, " before stage ",
                R.Exchanges[Number].Place, " assumed of");
    for (const int Buffer : Schedule.Buffers[Number])
      Text += cat(' ', R.Buffers[Buffer].Name);
    Text += '\n';
  }
  if (!Schedule.IdleStages.empty())
    Text += cat("  assumed not to run: stage ", join(Schedule.IdleStages, " "),
                '\n');
  for (const auto &[BoundaryStages, Legal] : Schedule.Tilings) {
    if (!BoundaryStages.empty())
      Text += cat("  if no exchanged row is accessed by stage ",
                  join(BoundaryStages, " "), '\n');
    else if (Schedule.Tilings.size() > 1)
      Text += "  otherwise\n";
    Text += print(Legal);
  }
  return Text;
}

} // namespace stencilc::schedule
