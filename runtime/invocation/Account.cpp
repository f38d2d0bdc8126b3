#include "invocation/Account.h"

#include <utility>

namespace stencilc::runtime {

/// The points that one step updates, `Step` steps after the one with `Domains`.
static double pointsInStep(const stencilc_region &Region,
                           std::span<const Box> Domains, Int Step) {
  double Points = 0;
  for (size_t Stage = 0; Stage < Domains.size(); ++Stage) {
    Box Moved = Domains[Stage];
    for (int Axis = 0; Axis < MaxAxes; ++Axis) {
      Moved.lo[Axis] += Step * Region.stages[Stage].lo_per_step[Axis];
      Moved.hi[Axis] += Step * Region.stages[Stage].hi_per_step[Axis];
    }
    Points += pointsIn(Moved);
  }
  return Points;
}

Account::Account(const stencilc_region &Region,
                 const stencilc_value *Parameters)
    : Region(Region) {
  if (!settings().Summary)
    return;
  const stencilc_block Block = {Parameters, nullptr, nullptr, nullptr, 0};
  const bool IsOneStep =
      Parameters && Region.control.steps && Region.control.steps(&Block) == 1;
  Stay.begin(Region.file, Region.line,
             IsOneStep ? Visit::Form::OneStep : Visit::Form::Loop);
}

void Account::noteDomains(std::span<const Box> Current, Int StepsLeft) {
  Domains = Current;
  Limit = StepsLeft;
  if (Unsized)
    UpdatesAsWritten += pointsInStep(Region, Domains, 0) *
                        static_cast<double>(std::exchange(Unsized, 0));
}

/// Returns the updates of the turn that ends.
double Account::countAsWritten(Int Countdown) {
  // A team keeps its countdown elsewhere, so only the limit is known of it.
  const Int Steps =
      std::min(std::exchange(Granted, 0) - std::max(0LL, Countdown - 1),
               std::exchange(Limit, Unbounded));
  if (Steps <= 0 || Steps == Unbounded)
    return 0;
  if (Domains.empty())
    Unsized += Steps;
  const double Updates =
      pointsInStep(Region, Domains, Steps / 2) * static_cast<double>(Steps);
  UpdatesAsWritten += Updates;
  return Updates;
}

std::array<Int, MaxAxes> Account::gridSizes() const {
  std::array<Int, MaxAxes> Sizes{};
  const auto Largest = std::ranges::max_element(
      Domains, {}, [](const Box &Each) { return pointsIn(Each); });
  for (int Axis = 0; Axis < Region.axes && !Domains.empty(); ++Axis)
    Sizes[Axis] = Largest->hi[Axis] - Largest->lo[Axis];
  return Sizes;
}

void Account::endTurn(Int Countdown) {
  const double Updates = countAsWritten(Countdown);
  if (settings().Summary)
    Stay.endTurn(Updates);
}

void Account::noteResult(const Invocation *Current, Int Countdown) {
  const char *Why = std::exchange(Reason, nullptr);
  if (Current && Current->log().Updates > OptimizedUpdates) {
    const double Before =
        std::exchange(OptimizedUpdates, Current->log().Updates);
    if (settings().Summary)
      Stay.noteBatch(Current->strategySoFar(), OptimizedUpdates - Before);
  } else if (Why) {
    Granted = std::max(1LL, Countdown);
    if (settings().Summary)
      Stay.noteAsWritten(Why, Current ? Current->log().LimitLine : 0,
                         gridSizes());
  }
}

void Account::close(Invocation *Current, Int Countdown) {
  const double Updates = countAsWritten(Countdown);
  if (Current)
    Current->finish(UpdatesAsWritten);
  if (settings().Summary)
    Stay.end(Updates,
             Current && Current->hasRun() ? Current->strategySoFar() : nullptr);
}

} // namespace stencilc::runtime
