#include "passes/BoundSums.h"

#include "analysis/Convexity.h"
#include "analysis/Demand.h"
#include "analysis/Reductions.h"
#include "analysis/RunAhead.h"
#include "ir/Conditions.h"
#include "ir/Errno.h"
#include "ir/Obstacles.h"
#include "ir/Text.h"
#include "stencilc/region.h"

#include <algorithm>
#include <set>
#include <utility>

namespace stencilc::passes {

using namespace ir;

/// The runtime evaluates the test for the least and the greatest value of each
/// sum, in every combination.
constexpr size_t MostBoundedSums = 6;

static std::set<int> reductionsUnder(const std::vector<Expr> &Roots) {
  std::set<int> Numbers;
  for (Expr N : nodesOf(Roots))
    if (N->Kind == Op::Reduced)
      Numbers.insert(N->Number);
  return Numbers;
}

static bool isRealSum(const Reduction &F) {
  return F.Kind == Reduction::Operator::Sum && isReal(F.ValueType);
}

static bool addsToAny(const Stage &S, const std::set<int> &Numbers) {
  return std::ranges::any_of(S.ReductionUpdates,
                             [&](const ReductionUpdate &Term) {
                               return Numbers.contains(Term.Reduction);
                             });
}

/// Whether the stages [First, End) give the same results when they run twice:
/// none stores to an array that it, or one before it, loads.
static bool canRunTwice(const Region &R, int First, int End) {
  std::set<std::pair<int, int64_t>> Loaded;
  for (int Number = First; Number < End; ++Number) {
    for (const Access &Element : loadsOf(R.Stages[Number]))
      Loaded.emplace(Element.Buffer, Element.StepOffset);
    for (const Store &Assignment : R.Stages[Number].Stores)
      if (Loaded.contains(
              {Assignment.Element.Buffer, Assignment.Element.StepOffset}))
        return false;
  }
  return true;
}

static Expr magnitudeOf(Expr E) {
  return call(E->ValueType == Type::F32 ? "fabsf" : "fabs", {E}, E->ValueType);
}

/// Describes a Checked sum, and adds the sum of its magnitudes if that differs.
static Sum boundSum(Region &R, int Number) {
  Sum Bounded{passes::Sum::Order::Checked, Number};
  const Reduction Original = R.Reductions[Number];
  bool HasOneSign = isNeverNegative(Original.Initial);
  for (const Stage &S : R.Stages) {
    int Terms = 0;
    for (const ReductionUpdate &Term : S.ReductionUpdates)
      if (Term.Reduction == Number) {
        ++Terms;
        HasOneSign = HasOneSign && isNeverNegative(Term.Value);
      }
    Bounded.Terms = std::max(Bounded.Terms, Terms);
  }
  if (HasOneSign)
    return Bounded;
  Bounded.Magnitude = R.Reductions.size();
  R.Reductions.push_back({cat("|", Original.Name, "|"), Original.ValueType,
                          Original.Kind, magnitudeOf(Original.Initial)});
  R.Reductions.back().IsBound = true;
  for (Stage &S : R.Stages)
    for (const ReductionUpdate &Term : std::vector(S.ReductionUpdates))
      if (Term.Reduction == Number)
        S.ReductionUpdates.push_back(
            {Bounded.Magnitude, magnitudeOf(Term.Value), Term.Condition});
  return Bounded;
}

static bool hostMayTestSums(const Region &R) {
  return R.HostMayStop || R.CalleeMayStop;
}

/// The sums that the loop carries into later steps, where they may stop it.
static std::set<int> findCarriedSums(const Region &R) {
  const bool MayStop =
      hostMayTestSums(R) ||
      std::ranges::any_of(R.SyncPoints, [](const SyncPoint &P) {
        return P.When->Variation & (WithReduced | WithCarried);
      });
  std::vector<Expr> Carried;
  for (const CarriedScalar &C : R.Carried)
    if (MayStop)
      Carried.push_back(C.Next);
  return reductionsUnder(Carried);
}

/// The next values of the carried scalars that a test may come to read.
static std::vector<Expr> findTestedScalars(const Region &R, Expr Stops) {
  std::vector<Expr> Values = {Stops};
  std::set<int64_t> Seen;
  for (size_t Known = 0; std::exchange(Known, Values.size()) < Values.size();) {
    // A running total reads the scalar that it starts from.
    std::vector<Expr> Roots = Values;
    for (const int Number : reductionsUnder(Values))
      Roots.push_back(R.Reductions[Number].Initial);
    std::vector<Expr> Reads = nodesOf(Roots);
    for (int Number = 0; hostMayTestSums(R) && Number < std::ssize(R.Carried);
         ++Number)
      Reads.push_back(carried(Number, R.Carried[Number].ValueType));
    for (Expr N : Reads)
      if (N->Kind == Op::Carried && Seen.insert(N->Number).second)
        Values.push_back(R.Carried[N->Number].Next);
  }
  Values.erase(Values.begin());
  return Values;
}

/// Lets tiles take in any order the sums that a step alone takes in the
/// source's. They leave out the steps that pass such a sum on to a later test.
static void boundForTiles(Region &R, Expr Stops, const std::set<int> &InOrder,
                          Sums &Planned) {
  const std::vector<Expr> Passed = findTestedScalars(R, Stops);
  Planned.InOrder = analysis::whenReads(Passed, InOrder);
  if (!Stops || constantOf(Planned.InOrder) == 1)
    return;
  const std::set<int> InTest = reductionsUnder({Stops});
  size_t Bounded = std::ranges::count_if(Planned.Each, &Sum::Terms);
  for (const int Number : InOrder) {
    if (!InTest.contains(Number))
      continue;
    // In the other steps, what is passed on does not change with the sum.
    Expr Test = Stops;
    for (Expr Value : Passed)
      if (reductionsUnder({Value}) == std::set{Number})
        Test = rewrite(Test, [&](Expr N) {
          return N == Value ? carried(0, N->ValueType) : N;
        });
    if (++Bounded > MostBoundedSums ||
        R.Reductions.size() == STENCILC_MAX_REDUCTIONS ||
        !analysis::isFalseBetween(asCondition(Test), Number)) {
      Planned.InOrder =
          anyOf(Planned.InOrder, analysis::whenReads({Stops}, {Number}));
      continue;
    }
    Planned.Each[Number] = boundSum(R, Number);
    Planned.Each[Number].Taken = Sum::Order::Source;
    Planned.Each.resize(R.Reductions.size());
  }
}

/// Every sum that the user's code can see has the source's order.
static Result<Sums> keepSourceOrder(Region &R) {
  Sums Planned{std::vector<Sum>(R.Reductions.size())};
  std::set<int> InOrder;
  for (size_t Number = 0; Number < R.Reductions.size(); ++Number) {
    const Reduction &F = R.Reductions[Number];
    if (F.Regrouped)
      return NotApplicable{
          cat("'exact' cannot keep the rounding of the sum '", F.Name, "'"),
          Obstacle::RegroupedSum};
    if (!isRealSum(F))
      continue;
    Planned.Each[Number].Taken = passes::Sum::Order::Source;
    InOrder.insert(Number);
  }
  if (InOrder.empty())
    return Planned;
  const analysis::Demand Asked = analysis::findDemand(R);
  if (constantOf(Asked.Kept) == 1 || analysis::controlWaits(R))
    Planned.InOrder = Asked.Tested;
  else
    boundForTiles(R, analysis::stopCondition(R), InOrder, Planned);
  Planned.InOrder = anyOf(Planned.InOrder, Asked.Kept);
  return Planned;
}

Result<Sums> boundSums(Region &R, const Freedoms &Allowed) {
  if (Allowed.Exact)
    return keepSourceOrder(R);
  Sums Planned{std::vector<Sum>(R.Reductions.size())};
  if (Allowed.Relaxed || Allowed.Steady)
    return Planned;

  auto Ordered = [&](std::set<int> Numbers) {
    std::erase_if(Numbers, [&](int Number) {
      return !isRealSum(R.Reductions[Number]) || R.Reductions[Number].AnyOrder;
    });
    return Numbers;
  };
  auto IsRegrouped = [&](int Number) { return R.Reductions[Number].Regrouped; };
  Expr Stops = analysis::stopCondition(R);
  const std::set<int> InTest = reductionsUnder({Stops});
  std::set<int> Checked = Ordered(InTest);
  std::set<int> InOrder = Ordered(findCarriedSums(R));
  for (const int Number : Ordered(reductionsUnder(R.ExitValues)))
    if (hostMayTestSums(R) && IsRegrouped(Number))
      Planned.LastRunsAsWritten = true;
    else if (hostMayTestSums(R))
      InOrder.insert(Number);
  std::erase_if(Checked, [&](int Number) { return InOrder.contains(Number); });

  const bool AsWritten = std::ranges::any_of(Checked, IsRegrouped);
  int First = R.Stages.size(), End = 0;
  for (int Number = 0; Number < std::ssize(R.Stages); ++Number) {
    if (AsWritten || addsToAny(R.Stages[Number], Checked))
      First = std::min(First, Number);
    if (addsToAny(R.Stages[Number], InTest))
      End = Number + 1;
  }
  if (!Checked.empty() && Checked.size() <= MostBoundedSums &&
      R.Reductions.size() + Checked.size() <= STENCILC_MAX_REDUCTIONS &&
      R.Exchanges.empty() && !(AsWritten && Allowed.Mpi) &&
      canRunTwice(R, First, End) &&
      std::ranges::all_of(Checked, [&](int Number) {
        return analysis::isFalseBetween(asCondition(Stops), Number);
      })) {
    for (const int Number : Checked)
      Planned.Each[Number] = boundSum(R, Number);
    Planned.Each.resize(R.Reductions.size());
    Planned.FirstStage = First;
    Planned.EndStage = End;
    Planned.DoubtRunsAsWritten = AsWritten;
  } else {
    InOrder.merge(Checked);
  }

  for (const int Number : InOrder) {
    if (IsRegrouped(Number))
      return NotApplicable{cat("the loop stops on the sum '",
                               R.Reductions[Number].Name,
                               "', whose rounding only 'relaxed' may change"),
                           Obstacle::RegroupedSum};
    Planned.Each[Number].Taken = passes::Sum::Order::Source;
  }
  if (!InOrder.empty() && !analysis::controlWaits(R))
    boundForTiles(R, Stops, InOrder, Planned);
  return Planned;
}

} // namespace stencilc::passes
