// The search for a model: the loop as a whole, in variants if need be, and
// failing that its sweeps one by one.
#include "frontend/model/Model.h"

#include "frontend/eval/Budget.h"
#include "frontend/model/Recurrences.h"
#include "ir/Text.h"

#include <algorithm>

namespace stencilc::frontend {
namespace {

constexpr int MaxRetries = 200;
/// Modes that could be left as tests multiply the variants only this far.
constexpr size_t MaxOptionalSplits = 3;
constexpr size_t MaxSplits = 5;
constexpr size_t MaxVariants = 16;
constexpr size_t MaxSeparateSweeps = 128;
/// No larger radius gets a variant after one whose stage loads more elements.
constexpr size_t MaxLoadsToGrow = 256;
/// For the loop as a whole, and for its sweeps one by one: about two seconds
/// and one.
constexpr int64_t WholeBudget = 12'000'000, SweepsBudget = 5'000'000;

constexpr std::array<UnrollLimits, 3> Unrollings = {
    {{}, {32, 32, 64}, {2, 2, 2}}};

class Search {
public:
  Search(Symbols &Table, const std::function<void(const Model &)> &Check)
      : Table(Table), Check(Check) {}

  Model asTimeLoop(const Node &Statement) {
    const Node &Loop = *Statement.Children.back();
    if (!Statement.Place || !Loop.Children[1]->Place)
      refuse("macro-statement", Loop.Where,
             "the loop or its body is no whole statement of this file");
    return model(Loop, *Statement.Place, *Loop.Children[1]->Place);
  }

  /// Adds a model for each statement under `Code` that has one of its own.
  void sweepBySweep(const Node &Code, std::vector<Model> &Into) {
    if (Code.Structural) {
      for (const Node *Child : Code.Children)
        sweepBySweep(*Child, Into);
      return;
    }
    if (!Code.Place || !Code.Place->TypeName.empty())
      return;
    if (Into.size() > MaxSeparateSweeps)
      throw FatalRefusal{refusal(
          "limit", Code.Where,
          ir::cat("a step has more than ", MaxSeparateSweeps, " sweeps"))};
    for (const bool Repeats : {false, true}) {
      try {
        if (Repeats && !isLoop(Code))
          return;
        Model Made =
            Repeats ? asTimeLoop(Code) : model(Code, *Code.Place, *Code.Place);
        if (!Repeats || isTimeLoop(Made)) {
          Into.push_back(std::move(Made));
          return;
        }
      } catch (const ir::RejectReason &) {
        continue; // The refusal of the whole loop stands for this one.
      }
    }
  }

  /// Leaves the sweeps their share, whatever the whole loop took.
  void renewBudget() { Budget = std::max(Budget, SweepsBudget); }

private:
  static bool isLarge(const ir::Region &R) {
    return std::ranges::any_of(R.Stages, [](const ir::Stage &Each) {
      return ir::loadsOf(Each).size() > MaxLoadsToGrow;
    });
  }

  static bool isLoop(const Node &Code) {
    return Code.Kind == Node::Form::Block && !Code.Children.empty() &&
           Code.Children.back()->Kind == Node::Form::Loop;
  }

  /// A loop over rows would pass for a time loop that keeps every level.
  static bool isTimeLoop(const Model &Made) {
    const ir::Region &R = Made.Variants[0].Region;
    return std::ranges::any_of(R.Stages, [&](const ir::Stage &Each) {
      return std::ranges::any_of(Each.Stores, [&](const ir::Store &Store) {
        return !R.Buffers[Store.Element.Buffer].StepStride;
      });
    });
  }

  Model model(const Node &Code, const Site &Whole, const Site &Body) {
    std::optional<ir::RejectReason> First;
    for (const UnrollLimits &Limits : Unrollings) {
      Model Made{Whole, Body, {}};
      Assumptions Given;
      Given.Unroll = Limits;
      try {
        addVariants(Code, Given, {}, Made);
        Check(Made);
        return Made;
      } catch (const ir::RejectReason &Why) {
        First = First.value_or(Why);
      }
    }
    throw *First;
  }

  void addVariants(const Node &Code, Assumptions Given, const Path &Conditions,
                   Model &Into) {
    for (int Attempt = 0;
         Attempt < MaxRetries && Into.Variants.size() < MaxVariants;
         ++Attempt) {
      try {
        const BudgetScope Scope(Budget);
        Variant Made =
            buildVariant(Code, Into.Whole.Text, Given,
                         Conditions.size() < MaxOptionalSplits, Table);
        Made.Conditions = Conditions;
        Into.Variants.push_back(std::move(Made));
        return;
      } catch (const Retry &) {
        continue;
      } catch (const OutOfBudget &) {
        refuse("limit", Code.Where, "the loop is too large to analyse");
      } catch (const Specialise &Split) {
        return specialise(Code, Given, Conditions, Split, Into);
      }
    }
    refuse("limit", Code.Where, "the loop has too many modes or arrays");
  }

  /// A value for which there is no model runs as written.
  void specialise(const Node &Code, const Assumptions &Given,
                  const Path &Conditions, const Specialise &Split,
                  Model &Into) {
    if (Conditions.size() == MaxSplits || Given.Constant.contains(Split.What) ||
        Given.Tests.contains(Split.What))
      throw Split.Why;
    const size_t Known = Into.Variants.size();
    std::optional<ir::RejectReason> First;
    for (Expr Value : Split.Values.empty()
                          ? Path{Split.What, negation(Split.What)}
                          : Split.Values) {
      Assumptions Narrower = Given;
      Path Tests = Conditions;
      if (Split.Values.empty()) {
        Narrower.Tests[Value] = true;
        Narrower.Tests[negation(Value)] = false;
        Tests.push_back(Value);
      } else {
        Narrower.Constant[Split.What] = Value;
        Tests.push_back(ir::binary(Op::Equal, Split.What, Value));
      }
      try {
        addVariants(Code, Narrower, Tests, Into);
        if (!Split.Values.empty() && isLarge(Into.Variants.back().Region))
          break;
      } catch (const ir::RejectReason &Why) {
        First = First.value_or(Why);
      }
    }
    if (Into.Variants.size() == Known)
      throw First.value_or(Split.Why);
  }

  Symbols &Table;
  const std::function<void(const Model &)> &Check;
  int64_t Budget = WholeBudget;
};

} // namespace

LoopModel modelLoop(const Node &Loop, Symbols &Table,
                    const std::function<void(const Model &)> &Check) {
  Search Finder(Table, Check);
  LoopModel Found;
  try {
    try {
      if (Loop.Kind == Node::Form::Fatal)
        throw FatalRefusal{refusal(Loop.Text, Loop.Where, Loop.Cause)};
      if (Loop.Kind == Node::Form::Opaque)
        refuse(Loop.Text, Loop.Where, Loop.Cause);
      Found.Sites.push_back(Finder.asTimeLoop(Loop));
      return Found;
    } catch (const ir::RejectReason &Why) {
      Found.Why = Why;
    }
    Finder.renewBudget();
    if (Loop.Kind != Node::Form::Opaque)
      Finder.sweepBySweep(*Loop.Children.back()->Children[1], Found.Sites);
  } catch (const FatalRefusal &Fatal) {
    return {{}, Fatal.Why};
  }
  for (Model &Site : Found.Sites)
    for (Variant &Each : Site.Variants) {
      const Node &Whole = *Loop.Children.back();
      Each.Region.HostMayStop |= Whole.DataExits > 0 || Whole.InStoppingLoop;
      Each.Region.CalleeMayStop |= Whole.CallsMayExit;
    }
  // Edge updates are not worth a call of their own.
  int Axes = 0;
  for (const Model &Each : Found.Sites)
    Axes = std::max(Axes, Each.Variants[0].Region.Axes);
  std::erase_if(Found.Sites, [&](const Model &Each) {
    const ir::Region &R = Each.Variants[0].Region;
    return R.Axes < Axes;
  });
  const bool HasStencil =
      std::ranges::any_of(Found.Sites, [](const Model &Each) {
        return std::ranges::any_of(Each.Variants[0].Region.Stages,
                                   [](const ir::Stage &Stage) {
                                     return ir::loadsOf(Stage).size() > 1;
                                   });
      });
  if (!HasStencil)
    Found.Sites.clear();
  return Found;
}

} // namespace stencilc::frontend
