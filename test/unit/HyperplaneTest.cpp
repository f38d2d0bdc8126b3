// Checks derived hyperplanes without isl, by running regions on small grids.
#include "Regions.h"

#include "ir/Verifier.h"
#include "schedule/Cone.h"

#include <algorithm>
#include <cmath>
#include <gtest/gtest.h>
#include <map>
#include <random>

namespace stencilc::test {
namespace {

using namespace ir;
using schedule::axisNormal;
using schedule::Hyperplane;
using schedule::Hyperplanes;

using GridPoint = std::array<int64_t, MaxAxes>;

struct StatementInstance {
  int Stage = 0;
  int64_t Step = 0;
  GridPoint X{};
};

/// Runs a region whose only size is `N`, and records for each element who
/// accesses it, in order.
class AccessTrace {
public:
  AccessTrace(const Region &R, int64_t N) : R(R), N(N) {
    for (int64_t Step = 0; Step < 5; ++Step)
      for (int Stage = 0; Stage < std::ssize(R.Stages); ++Stage)
        visit({Stage, Step}, 0);
  }

  /// Whether h falls between no two accesses to an element of which one is a
  /// store. Along a wrapped axis the later point is taken at its nearest image.
  bool admits(const Hyperplane &H) const {
    for (const auto &[Element, Accessors] : ByElement)
      for (size_t Later = 0; Later < Accessors.size(); ++Later)
        for (size_t Earlier = 0; Earlier < Later; ++Earlier) {
          const auto &[From, FromStores] = Accessors[Earlier];
          const auto &[To, ToStores] = Accessors[Later];
          if ((FromStores || ToStores) &&
              heightOf(H, nearestImage(To, From)) < heightOf(H, From))
            return false;
        }
    return true;
  }

private:
  int64_t evaluate(Expr E) const {
    return *constantOf(rewrite(E, [&](Expr Part) {
      return Part->Kind == Op::Parameter ? integer(N) : Part;
    }));
  }

  void visit(StatementInstance I, int Depth) {
    const Stage &S = R.Stages[I.Stage];
    if (Depth == R.Axes)
      return execute(I);
    const auto [Axis, Descending] = S.Order[Depth];
    const auto &[Lo, Hi] = S.Domain[Axis];
    // A list is taken to hold every point.
    const int64_t First =
        S.Points ? 0 : evaluate(Lo.Start) + Lo.PerStep * I.Step;
    const int64_t End = S.Points ? N : evaluate(Hi.Start) + Hi.PerStep * I.Step;
    for (int64_t Count = 0; Count < End - First; ++Count) {
      I.X[Axis] = Descending ? End - 1 - Count : First + Count;
      visit(I, Depth + 1);
    }
  }

  void execute(const StatementInstance &I) {
    const Stage &S = R.Stages[I.Stage];
    for (const Congruence &C : S.Congruences) {
      int64_t Sum = evaluate(C.Constant) + C.PerStep * I.Step;
      for (int Axis = 0; Axis < R.Axes; ++Axis)
        Sum += C.PerAxis[Axis] * I.X[Axis];
      if (Sum % C.Modulus != 0)
        return;
    }
    for (const Access &Element : loadsOf(S))
      record(I, Element, false);
    for (const Store &Assignment : S.Stores)
      record(I, Assignment.Element, true);
  }

  int64_t locate(const Index &At, int64_t Counter) const {
    const int64_t X = Counter + At.Offset;
    switch (At.Kind) {
    case Index::Form::Plain:
      return X;
    case Index::Form::Clamped:
      return std::clamp<int64_t>(X, 0, N - 1);
    case Index::Form::Wrapped:
      return (X + N) % N;
    case Index::Form::Mirrored:
      return N - 1 - std::abs(N - 1 - std::abs(X));
    default:
      return evaluate(At.Lo);
    }
  }

  void record(const StatementInstance &I, const Access &Element, bool Stores) {
    const Buffer &B = R.Buffers[Element.Buffer];
    GridPoint Place{};
    for (int Axis = 0; Axis < R.Axes; ++Axis) {
      Wraps[Axis] |= Element.At[Axis].Kind == Index::Form::Wrapped;
      if (B.Stride[Axis])
        Place[Axis] = locate(Element.At[Axis], I.X[Axis]);
    }
    ByElement[{storageAt(R, Element.Buffer, I.Step),
               B.StepStride ? I.Step + Element.StepOffset : 0, Place}]
        .emplace_back(I, Stores);
  }

  StatementInstance nearestImage(StatementInstance To,
                                 const StatementInstance &From) const {
    for (int Axis = 0; Axis < R.Axes; ++Axis)
      if (const int64_t Apart = To.X[Axis] - From.X[Axis];
          Wraps[Axis] && 2 * std::abs(Apart) > N)
        To.X[Axis] -= Apart > 0 ? N : -N;
    return To;
  }

  static int64_t heightOf(const Hyperplane &H, const StatementInstance &I) {
    int64_t Height = H.Slope * I.Step + H.Shift[I.Stage];
    for (int Axis = 0; Axis < MaxAxes; ++Axis)
      Height += H.Normal[Axis] *
                std::floor(static_cast<double>(I.X[Axis]) / H.Divisor[Axis]);
    return Height;
  }

  const Region &R;
  int64_t N;
  std::array<bool, MaxAxes> Wraps{};
  std::map<std::tuple<int, int64_t, GridPoint>,
           std::vector<std::pair<StatementInstance, bool>>>
      ByElement;
};

analysis::Dependences dependencesOf(const Region &R) {
  EXPECT_FALSE(verify(R));
  return std::get<analysis::Dependences>(analysis::findDependences(R));
}

Hyperplanes hyperplanesOf(const Region &R) {
  return schedule::findHyperplanes(R, dependencesOf(R));
}

/// Expects `Count` hyperplanes, which are legal, and would not be with a lesser
/// slope or shift.
void expectTight(const Region &R, size_t Count) {
  const Hyperplanes All = hyperplanesOf(R);
  SCOPED_TRACE(print(All));
  EXPECT_EQ(All.Legal.size(), Count);
  const AccessTrace Trace(R, R.Axes == 3 ? 9 : 14);
  for (const Hyperplane &H : All.Legal) {
    EXPECT_TRUE(Trace.admits(H));
    Hyperplane Flatter = H;
    EXPECT_TRUE(--Flatter.Slope == 0 || !Trace.admits(Flatter));
    for (size_t Stage = 0; Stage < H.Shift.size(); ++Stage) {
      Hyperplane Earlier = H;
      EXPECT_TRUE(--Earlier.Shift[Stage] < 0 || !Trace.admits(Earlier));
    }
  }
}

TEST(Hyperplanes, TheSlopeIsTheRadius) {
  for (const int Radius : {1, 3}) {
    const Hyperplanes All = hyperplanesOf(sumOf(2, star(2, Radius)));
    EXPECT_EQ(All.find(axisNormal(0, 1))->Slope, Radius);
    EXPECT_EQ(All.find(axisNormal(1, -1))->Slope, Radius);
  }
}

TEST(Hyperplanes, AntiDependencesMakeAOneSidedStencilSymmetric) {
  const Hyperplanes All = hyperplanesOf(sumOf(1, {{0, 0, 0}, {2, 0, 0}}));
  EXPECT_EQ(print(All.Legal), "  hyperplane 2*t + x0 shifts 0\n"
                              "  hyperplane 2*t - x0 shifts 0\n");
}

TEST(Hyperplanes, TheEmbeddingServesStarsAndNotBoxes) {
  const Hyperplanes Star = hyperplanesOf(sumOf(3, star(3, 4)));
  EXPECT_EQ(Star.find({1, -1, 0})->Slope, 1);
  EXPECT_EQ(Star.find({1, -1, 0})->Divisor, (std::array{4, 4, 1}));
  const Region Box = sumOf(2, {{2, 2, 0}, {-2, -2, 0}});
  EXPECT_NE(hyperplanesOf(Box).whyNot({1, 1, 0})->Cause.find("not a star"),
            std::string::npos);
  EXPECT_FALSE(AccessTrace(Box, 9).admits({1, {1, 1, 0}, {2, 2, 1}, {0}}));
}

TEST(Hyperplanes, AreTightForEachBoundaryCondition) {
  for (const auto Edges : {Index::Form::Plain, Index::Form::Clamped,
                           Index::Form::Wrapped, Index::Form::Mirrored}) {
    expectTight(sumOf(1, star(1, 3), false, Edges), 2);
    expectTight(sumOf(2, star(2, 2), false, Edges),
                Edges == Index::Form::Wrapped ? 4 : 8);
    expectTight(sumOf(3, star(3, 1), false, Edges), 6);
  }
}

TEST(Hyperplanes, FollowTheLoopsOfASweepInPlace) {
  Region R = sumOf(2, star(2, 1), true);
  expectTight(R, 2);
  R.Stages[0].Order[1].Descending = true;
  expectTight(R, 2);
  EXPECT_TRUE(hyperplanesOf(R).find(axisNormal(1, -1)));
  expectTight(sumOf(2, {{-1, 1, 0}, {0, -1, 0}, {1, 0, 0}}, true), 1);
}

TEST(Hyperplanes, ShiftTheSecondColourOfRedBlack) {
  Region R = sumOf(2, star(2, 1), true);
  R.Stages.push_back(R.Stages[0]);
  for (const int Colour : {0, 1})
    R.Stages[Colour].Congruences = {{{1, 1, 0}, 0, integer(Colour), 2}};
  expectTight(R, 4);
  EXPECT_EQ(hyperplanesOf(R).Legal[0].Shift, (std::vector{0, 1}));
}

TEST(Hyperplanes, NameWhatRulesOutANormal) {
  Region R = sumOf(1, star(1, 1));
  R.Stages[0].Where.Line = 7;
  R.Stages[0].Stores[0].Value =
      load({0, {Index{Index::Form::Fixed, 0, integer(0)}}}, Type::F64);
  EXPECT_EQ(hyperplanesOf(R).whyNot(axisNormal(0, 1))->Cause,
            "the sweep at line 7 depends on points at any distance");
  EXPECT_EQ(hyperplanesOf(sumOf(1, {{300, 0, 0}})).Missing[0].Why.Cause,
            "a step reaches more than 256 points");
}

/// Up to four stages on a rotation of three arrays, a fourth array, and one
/// that is indexed by time.
Region randomRegion(std::mt19937 &Random) {
  const auto Below = [&](int Count) { return int(Random() % Count); };
  Region R = sumOf(1 + Below(2), {{}}, true);
  R.Buffers.resize(5, R.Buffers[0]);
  for (int Buffer = 0; Buffer < 3; ++Buffer)
    R.Buffers[Buffer].Successor = (Buffer + 1) % 3;
  R.Buffers[4].StepStride = integer(1 << 20);
  R.Stages.resize(1 + Below(4), R.Stages[0]);
  const auto Edges =
      std::array{Index::Form::Plain, Index::Form::Clamped, Index::Form::Wrapped,
                 Index::Form::Mirrored}[Below(4)];
  Expr N = parameter(0, Type::I64);
  for (Stage &S : R.Stages) {
    Expr Sum = real(1);
    for (int Loads = Below(4); Loads > 0; --Loads) {
      Access Element{.Buffer = Below(5), .StepOffset = -Below(2)};
      for (int Axis = 0; Axis < R.Axes; ++Axis)
        Element.At[Axis] = {Edges, Below(5) - 2, integer(0), N};
      Sum = binary(Op::Add, Sum, load(Element, Type::F64));
    }
    S.Stores = {{Access{.Buffer = Below(5), .StepOffset = Below(2)}, Sum}};
    const int Axis = Below(R.Axes);
    Range &Extent = S.Domain[Axis];
    switch (Below(8)) {
    case 0:
      S.Congruences = {{{1, R.Axes - 1, 0}, Below(2), integer(Below(2)), 2}};
      break;
    case 1:
      S.Points = PointList{N, {item(), item(), item()}};
      break;
    case 2:
      Extent = {{integer(2), 1}, {plus(N, -1), -Below(2)}};
      break;
    case 3:
      Extent.Lo.Start = plus(N, -1);
      break;
    case 4:
      S.Order[Axis].Descending = true;
      break;
    default:
      break;
    }
  }
  return R;
}

TEST(Hyperplanes, OfRandomRegionsFallAlongNoDependence) {
  std::mt19937 Random(1);
  int Checked = 0;
  for (int Trial = 0; Trial < 120; ++Trial) {
    const Region R = randomRegion(Random);
    const analysis::Dependences Deps = dependencesOf(R);
    std::vector<Hyperplane> Legal = schedule::findHyperplanes(R, Deps).Legal;
    if (R.Axes == 2 && !Deps.Periodic[0])
      for (const Hyperplane &H :
           schedule::solveHyperplanes(R, Deps, {{0, 1}, {2, 3, 1}}).Legal)
        Legal.push_back(H);
    const AccessTrace Trace(R, 9 + Trial % 2);
    for (const Hyperplane &H : Legal)
      EXPECT_TRUE(Trace.admits(H))
          << "trial " << Trial << schedule::print(std::vector{H});
    Checked += Legal.size();
  }
  EXPECT_GT(Checked, 250);
}

} // namespace
} // namespace stencilc::test
