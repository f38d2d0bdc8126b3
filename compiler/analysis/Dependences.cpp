#include "analysis/Dependences.h"

#include "analysis/Relations.h"
#include "ir/Affine.h"
#include "ir/Text.h"

#include <algorithm>
#include <set>

namespace stencilc::analysis {

using namespace ir;

std::string pairSpace(int Axes) {
  std::string From = "[t", To = "[u";
  for (int Axis = 0; Axis < Axes; ++Axis) {
    From += cat(", x", Axis);
    To += cat(", y", Axis);
  }
  return cat(From, "] -> ", To, "]");
}

namespace {

constexpr unsigned long MostIslOperations = 30'000'000;

struct Touch {
  int Stage = 0;
  Access Element;
  bool Writes = false;
};

std::vector<Touch> touchesOfWrittenBuffers(const Region &R) {
  std::vector<Touch> All;
  for (int Stage = 0; Stage < std::ssize(R.Stages); ++Stage) {
    for (const Store &Assignment : R.Stages[Stage].Stores)
      All.push_back({Stage, Assignment.Element, true});
    for (const Access &Element : loadsOf(R.Stages[Stage]))
      if (isWritten(R, Element.Buffer))
        All.push_back({Stage, Element, false});
  }
  return All;
}

/// The first wrapped read sets the ring. One with another period then has
/// unbounded distances, which leaves the axis without faces.
std::optional<Ring> findRing(const std::vector<Touch> &Touches, int Axis) {
  std::optional<Ring> Found;
  int64_t Radius = 0;
  for (const Touch &T : Touches) {
    const Index &At = T.Element.At[Axis];
    Radius = std::max(Radius, std::abs(At.Offset));
    if (!Found && At.Kind == Index::Form::Wrapped)
      Found = Ring{At.Lo, At.Hi};
  }
  if (Found)
    Found->LeastPoints = 4 * Radius + 1;
  return Found;
}

/// Each size or other invariant is a parameter, named by its number.
using TermNumbers = std::map<Expr, size_t, ById>;

/// The constraints of one relation, in isl's notation. The source is the point
/// x in step t, and the target the point z in step u, which is y once unrolled.
class RelationText {
public:
  RelationText(const Region &R, TermNumbers &Terms) : R(R), Terms(Terms) {}

  template <typename... Parts> void require(const Parts &...Each) {
    Constraints.push_back(cat("(", Each..., ")"));
  }

  void requireInStage(const Stage &S, const char *Step, const char *Point) {
    for (int Axis = 0; Axis < R.Axes && !S.Points; ++Axis) {
      const auto &[Lo, Hi] = S.Domain[Axis];
      require(text(Lo.Start), " + ", Lo.PerStep, Step, " <= ", Point, Axis,
              " < ", text(Hi.Start), " + ", Hi.PerStep, Step);
    }
    for (const Congruence &C : S.Congruences) {
      std::string Sum = cat(text(C.Constant), " + ", C.PerStep, Step);
      for (int Axis = 0; Axis < R.Axes; ++Axis)
        Sum += cat(" + ", C.PerAxis[Axis], Point, Axis);
      require("(", Sum, ") mod ", C.Modulus, " = 0");
    }
  }

  /// The access at `Point` falls on coordinate `Place`.
  void requireIndex(const Index &At, const std::string &Point,
                    const std::string &Place) {
    const std::string X = cat(Point, " + ", At.Offset);
    if (At.Kind == Index::Form::Plain)
      return require(Place, " = ", X);
    const std::string Lo = text(At.Lo);
    if (At.Kind == Index::Form::Fixed)
      return require(Place, " = ", Lo);
    const std::string Hi = text(At.Hi);
    const bool Wraps = At.Kind == Index::Form::Wrapped;
    require("(", X, " < ", Lo, " and ", Place, " = ",
            Wraps ? cat(X, " + ", Hi, " - ", Lo) : Lo, ") or (", Lo, " <= ", X,
            " < ", Hi, " and ", Place, " = ", X, ") or (", X, " >= ", Lo,
            " and ", X, " >= ", Hi, " and ", Place, " = ",
            Wraps ? cat(X, " - ", Hi, " + ", Lo) : cat(Hi, " - 1"), ")");
  }

  /// `Apart` steps after the source, the target's buffer has the same storage.
  void requireSameElement(const Touch &A, const Touch &B, int Apart,
                          int Cycle) {
    const Buffer &Shape = R.Buffers[A.Element.Buffer];
    if (Cycle > 1)
      require("(u - t) mod ", Cycle, " = ", Apart);
    if (Shape.StepStride)
      require("t + ", A.Element.StepOffset, " = u + ", B.Element.StepOffset);
    for (int Axis = 0; Axis < R.Axes; ++Axis) {
      const Index &From = A.Element.At[Axis], &To = B.Element.At[Axis];
      if (Shape.ItemStride && A.Stage == B.Stage)
        require("x", Axis, " = z", Axis);
      if (Shape.Stride[Axis] && A.Writes)
        requireIndex(To, cat("z", Axis), cat("x", Axis, " + ", From.Offset));
      else if (Shape.Stride[Axis])
        requireIndex(From, cat("x", Axis), cat("z", Axis, " + ", To.Offset));
    }
  }

  /// The target comes later in the same loop nest.
  void requireLaterInStage(const Stage &S) {
    std::vector<std::string> Cases;
    std::string Same = "u = t";
    for (int Place = 0; Place < R.Axes; ++Place) {
      const int Axis = S.Points ? Place : S.Order[Place].Axis;
      const char *Later = S.Points                    ? " != z"
                          : S.Order[Place].Descending ? " > z"
                                                      : " < z";
      Cases.push_back(cat("(", Same, " and x", Axis, Later, Axis, ")"));
      Same += cat(" and x", Axis, " = z", Axis);
    }
    require(join(Cases, " or "));
  }

  /// Moves the target by a period where that brings it near the source.
  void unroll(int Axis, const std::optional<Ring> &Round) {
    const std::string Y = cat("y", Axis), Z = cat("z", Axis);
    if (!Round)
      return require(Y, " = ", Z);
    const std::string Period =
        cat("(", text(Round->Hi), " - ", text(Round->Lo), ")");
    const std::string Apart = cat(Z, " - x", Axis);
    const int64_t Near = Round->LeastPoints / 2;
    require(Period, " >= ", Round->LeastPoints);
    require(text(Round->Lo), " <= x", Axis, ", ", Z, " < ", text(Round->Hi));
    require("(", Apart, " < ", -Near, " and ", Y, " = ", Z, " + ", Period,
            ") or (", -Near, " <= ", Apart, " <= ", Near, " and ", Y, " = ", Z,
            ") or (", Apart, " > ", Near, " and ", Y, " = ", Z, " - ", Period,
            ")");
  }

  const std::vector<std::string> &constraints() const { return Constraints; }

private:
  std::string text(Expr E) {
    const Affine Form = toAffine(E);
    std::string Text = cat("(", Form.Constant);
    for (const auto &[Term, Coefficient] : Form.Terms)
      Text += cat(" + ", Coefficient, "p",
                  Terms.try_emplace(Term, Terms.size()).first->second);
    return Text + ")";
  }

  const Region &R;
  TermNumbers &Terms;
  std::vector<std::string> Constraints;
};

std::optional<int64_t> boundOf(const isl::val &Value) {
  constexpr long Farthest = 1 << 20;
  if (!Value.is_int() || Value.abs().gt(Farthest))
    return std::nullopt;
  return Value.get_num_si();
}

class Finder {
public:
  Finder(const Region &R, Dependences &Found, Relations &Exact)
      : R(R), Found(Found), Exact(Exact) {}

  void relate(const Touch &A, const Touch &B) {
    int Cycle = 1, Apart = -1;
    while (storageAt(R, B.Element.Buffer, Cycle) != B.Element.Buffer)
      ++Cycle;
    for (int Steps = 0; Steps < Cycle; ++Steps)
      if (storageAt(R, B.Element.Buffer, Steps) == A.Element.Buffer)
        Apart = Steps;
    if (Apart < 0 || !(A.Writes || B.Writes))
      return;
    RelationText Later(R, Terms);
    Later.require("t >= 0");
    Later.requireInStage(R.Stages[A.Stage], "t", "x");
    Later.requireInStage(R.Stages[B.Stage], "u", "z");
    Later.requireSameElement(A, B, Apart, Cycle);
    if (A.Stage == B.Stage && Apart == 0) {
      RelationText Carried = Later;
      Carried.requireLaterInStage(R.Stages[A.Stage]);
      for (int Axis = 0; Axis < R.Axes; ++Axis)
        Carried.unroll(Axis, std::nullopt);
      add(A, B, Carried);
    }
    Later.require(A.Stage < B.Stage ? "u >= t" : "u > t");
    for (int Axis = 0; Axis < R.Axes; ++Axis)
      Later.unroll(Axis, Found.Rings[Axis]);
    add(A, B, Later);
  }

private:
  /// Parsing is most of isl's work, and relations share most constraints.
  const isl::map &parse(const std::string &Constraint) {
    isl::map &Known = Parsed[Constraint];
    if (!Known.is_null())
      return Known;
    std::set<std::string> Sizes;
    for (size_t At = Constraint.find('p'); At != Constraint.npos;
         At = Constraint.find('p', At + 1))
      Sizes.insert(cat('p', std::stoi(Constraint.substr(At + 1))));
    std::string From = "t", To = "u", Stored;
    for (int Axis = 0; Axis < R.Axes; ++Axis) {
      From += cat(", x", Axis);
      To += cat(", y", Axis);
      Stored += cat(Axis ? ", z" : "z", Axis);
    }
    return Known =
               isl::map(Exact.Context.get(),
                        cat("[", join(std::vector(Sizes.begin(), Sizes.end())),
                            "] -> { [", From, "] -> [[", To, "] -> [", Stored,
                            "]] : ", Constraint, " }"));
  }

  void add(const Touch &A, const Touch &B, const RelationText &Relation) {
    const std::vector<std::string> &Parts = Relation.constraints();
    if (!Seen.insert(cat(A.Stage, ' ', B.Stage, A.Writes, join(Parts))).second)
      return;
    isl::map Whole = parse(Parts[0]);
    for (const std::string &Part : Parts)
      Whole = Whole.intersect(parse(Part));
    const isl::map Pairs = Whole.range_factor_domain().project_out_all_params();
    const isl::set Distances = Pairs.deltas();
    if (Distances.is_empty())
      return;
    Dependence D{A.Stage, B.Stage, !A.Writes,
                 boundOf(Distances.dim_min_val(0)).value_or(1)};
    for (int Axis = 0; Axis < R.Axes; ++Axis)
      D.Distance[Axis] = {boundOf(Distances.dim_min_val(1 + Axis)),
                          boundOf(Distances.dim_max_val(1 + Axis))};
    Found.All.push_back(D);
    Exact.Pairs.push_back(Pairs);
  }

  const Region &R;
  Dependences &Found;
  Relations &Exact;
  TermNumbers Terms;
  std::map<std::string, isl::map> Parsed;
  std::set<std::string> Seen;
};

} // namespace

Result<Dependences> findDependences(const Region &R) {
  const auto Exact = std::make_shared<Relations>();
  isl_ctx_set_max_operations(Exact->Context.get(), MostIslOperations);
  Dependences Found{.All = {}, .Exact = Exact};
  const std::vector<Touch> Touches = touchesOfWrittenBuffers(R);
  for (int Axis = 0; Axis < R.Axes; ++Axis)
    Found.Rings[Axis] = findRing(Touches, Axis);
  try {
    Finder Search(R, Found, *Exact);
    for (const Touch &A : Touches)
      for (const Touch &B : Touches)
        Search.relate(A, B);
  } catch (const isl::exception &Error) {
    return NotApplicable{
        cat("isl could not find the dependences: ", Error.what())};
  }
  return Found;
}

} // namespace stencilc::analysis
