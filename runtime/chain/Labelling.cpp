#include "chain/Labelling.h"

namespace stencilc::runtime::chain {

Range Tasks::band(int Number) const {
  const auto Edge = [&](int K) { return Axis.Lo + Axis.size() * K / Bands; };
  return {Number == 0 ? -Unbounded : Edge(Number),
          Number + 1 == Bands ? Unbounded : Edge(Number + 1)};
}

int Tasks::after(int A, int B, Int X) const {
  if (A == B || phaseOf(A) != phaseOf(B))
    return std::max(A, B);
  if (A >= Bands)
    return last();
  // Every seam follows every band, so the nearest will do.
  const Int Within = std::clamp(X, Axis.Lo, Axis.Hi) - Axis.Lo;
  return Bands + (Within * Bands + Axis.size() / 2) / Axis.size() % Bands;
}

size_t Labelling::placeAfter(Int X) const {
  return std::ranges::upper_bound(Steps, X, {}, &Step::Start) - Steps.begin();
}

size_t Labelling::splitAt(Int X) {
  const size_t After = placeAfter(X);
  if (After && Steps[After - 1].Start == X)
    return After - 1;
  Steps.insert(Steps.begin() + After,
               {X, After ? Steps[After - 1].Value : Label{}});
  return After;
}

void Labelling::raise(const Piece &Least, const Tasks &Order) {
  if (Least.Points.empty())
    return;
  const size_t First = splitAt(Least.Points.Lo), End = splitAt(Least.Points.Hi);
  for (size_t At = First; At < End; ++At) {
    Label &Old = Steps[At].Value;
    Old = Old.Task < 0
              ? Least.Value
              : Label{Order.after(Old.Task, Least.Value.Task, Steps[At].Start),
                      std::max(Old.Shift, Least.Value.Shift)};
  }
  const auto Repeats =
      std::ranges::unique(Steps.begin() + (First ? First - 1 : 0),
                          Steps.begin() + End + 1, {}, &Step::Value);
  Steps.erase(Repeats.begin(), Repeats.end());
}

/// Labels `To` so that all of it comes no earlier than any of `From`.
static Piece afterAllOf(const Piece &From, Range To) {
  return {To, {From.Value.Task, From.Points.Hi - 1 + From.Value.Shift - To.Lo}};
}

Piece pointsAccessing(const Piece &Elements, const AffinePart &Access) {
  const auto &[Accessed, Value] = Elements;
  if (Access.Slope == 1)
    return {Accessed + -Access.Shift, {Value.Task, Value.Shift + Access.Shift}};
  // A reflection is its own inverse.
  return afterAllOf(Elements,
                    Access.Slope == -1
                        ? AffinePart{Accessed, -1, Access.Shift}.image()
                        : Access.Points);
}

Piece elementsAccessed(const Piece &Points, const AffinePart &Access) {
  const Range Image =
      AffinePart{Points.Points, Access.Slope, Access.Shift}.image();
  if (Access.Slope == 1)
    return {Image, {Points.Value.Task, Points.Value.Shift - Access.Shift}};
  return afterAllOf(Points, Image);
}

} // namespace stencilc::runtime::chain
