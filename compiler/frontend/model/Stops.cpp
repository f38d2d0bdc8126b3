#include "frontend/model/Stops.h"

#include <algorithm>

namespace stencilc::frontend {
namespace {

using Moment = ir::SyncPoint::Moment;

class StopFinder {
public:
  StopFinder(const std::vector<bool> &Skipped, bool Repeats, Modelling &With)
      : Skipped(Skipped), Repeats(Repeats), Step(With.Step), Time(With.Time),
        Table(With.Table), Out(With.Out) {}

  void run() {
    for (const Halt &Each : Step.Halts) {
      const bool IsLast = Each.Stamp == Step.Effects.size() &&
                          !Each.PrecedesStages &&
                          (Each.Unit < 0 || !Skipped[Each.Unit]);
      addSyncPoint(Each, IsLast ? Moment::AfterStages : Moment::BeforeStages);
      if (IsLast)
        Late.push_back(&Each);
    }
    if (!Repeats)
      Counts.emplace_back(1);
    for (Expr Test : Repeats ? conjunctsOf(Step.Continues) : Path())
      if (ir::constantOf(Test).value_or(0) == 0)
        addSyncPoint(
            {{negation(Test)},
             0,
             -1,
             refusal("control-flow", Out.Region.Where, "the loop's test"),
             true,
             {}},
            Moment::AfterStages);
    Out.Where = Out.Region.Where;
    if (Counts.empty())
      return;
    Polynomial Least = Counts[0];
    for (const Polynomial &Count : Counts)
      Least = lesser(Least, Count);
    Out.Region.Steps = Out.fromParameters(greater(Least, 1).expr());
  }

  std::vector<const Halt *> Late;
  /// Some code or test that could end the loop is left to the user's loop.
  bool HasHiddenExit = false;
  int DataStops = 0; ///< The exits that the region tests reductions for.

private:
  /// The number of steps up to the first after which `Continues` fails, if it
  /// compares a counter with a bound.
  std::optional<Polynomial> stepsWhile(Expr Continues) {
    Expander Expand(Table);
    const auto Found = Expand.relation(Continues);
    const auto Slope =
        Found ? Found->Value.coefficient(ir::step()).constant() : 0;
    if (!Slope || *Slope == 0 || Found->Kind == Op::Equal)
      return std::nullopt;
    Polynomial Slack = Found->Value.with(ir::step(), 0);
    if (depends(Table, Slack) & ~OnCell ||
        (Found->Kind == Op::NotEqual ? std::abs(*Slope) != 1 : *Slope > 0))
      return std::nullopt;
    if (Found->Kind == Op::NotEqual) {
      Slack = Slack * -*Slope - 1;
      Expand.Facts.push_back(Slack + 1);
    }
    for (const Polynomial &Fact : Expand.Facts)
      Out.require(Fact, {}, "counter-range");
    return divided(Slack + 2 * std::abs(*Slope), std::abs(*Slope));
  }

  /// A test that the entry cannot evaluate in time is taken to hold.
  void addSyncPoint(const Halt &Source, Moment At) {
    Out.Where = Source.Why.Where;
    std::vector<Expr> Tests;
    bool IsWhole = true;
    for (Expr Whole : Source.When)
      for (Expr Test : conjunctsOf(Time.resolve(Whole))) {
        const std::vector<Expr> Parts = ir::nodesOf({Test});
        const bool IsLate = std::ranges::any_of(Parts, [&](Expr Part) {
          const Symbol *Carried = Table.symbol(Part, Symbol::Form::Carried);
          return (Carried &&
                  Table.depends(Step.Next.at(Carried->Root)) & OnUnknown) ||
                 (At == Moment::BeforeStages &&
                  (foldOf(Part) || (Part->Kind == Op::Lookup &&
                                    Time.isWritten(Part->Operands[0]))));
        });
        if (!IsLate && !(Table.depends(Test) & OnUnknown))
          Tests.push_back(Test);
        else
          IsWhole = false;
      }
    HasHiddenExit |= !Source.Leaves || !IsWhole;
    DataStops +=
        Source.Leaves && IsWhole && std::ranges::any_of(Tests, [&](Expr Test) {
          return Table.depends(Test) & (OnFold | OnRead);
        });
    if (Tests.empty() && At == Moment::BeforeStages)
      refuse(Source.Why);
    Expr When = Tests.empty() ? ir::integer(1, Type::I32) : allOf(Tests);
    if (Source.Leaves && Repeats)
      if (const auto Count = stepsWhile(negation(When))) {
        Counts.push_back(*Count - (At == Moment::BeforeStages));
        if (At == Moment::AfterStages)
          return;
        // Steps stops short of it, unless it comes at once.
        When = substitute(When, ir::step(), ir::integer(0));
      }
    Out.Region.SyncPoints.push_back(
        {At, Out.scalar(When), Source.Why.Where, Source.Why.Cause});
  }

  const std::vector<bool> &Skipped;
  bool Repeats;
  const Trace &Step;
  Recurrences &Time;
  Symbols &Table;
  Translator &Out;
  std::vector<Polynomial> Counts; ///< Each bounds the number of steps.
};

} // namespace

std::vector<const Halt *>
addStops(const Node &Code, const std::vector<bool> &Skipped, Modelling &With) {
  StopFinder Finder(Skipped, Code.Kind == Node::Form::Loop, With);
  Finder.run();
  With.Out.Region.HostMayStop =
      Code.InStoppingLoop ||
      (Finder.HasHiddenExit && Code.DataExits > Finder.DataStops);
  With.Out.Region.CalleeMayStop = Finder.HasHiddenExit && Code.CallsMayExit;
  return std::move(Finder.Late);
}

} // namespace stencilc::frontend
