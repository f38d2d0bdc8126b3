#include "schedule/Exchanges.h"

#include "ir/Text.h"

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

Result<ExchangeSchedule> scheduleExchanges(const Region &R) {
  ExchangeSchedule Schedule;
  Region Operations = R;
  for (const Exchange &Call : R.Exchanges) {
    const size_t Place = Call.Place + Schedule.Buffers.size();
    Schedule.Buffers.push_back(guessBuffers(R, Call));
    Operations.Stages.insert(Operations.Stages.begin() + Place,
                             copyInPlace(R, Schedule.Buffers.back()));
  }
  const Result<analysis::Dependences> Analyzed =
      analysis::findDependences(Operations);
  if (const auto *Why = std::get_if<NotApplicable>(&Analyzed))
    return *Why;
  const auto &Deps = std::get<analysis::Dependences>(Analyzed);
  Schedule.Planes = findHyperplanes(Operations, Deps);
  Schedule.Periodic = Deps.Periodic;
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
  return Text + print(Schedule.Planes.Legal);
}

} // namespace stencilc::schedule
