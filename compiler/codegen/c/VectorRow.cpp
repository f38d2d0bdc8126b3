#include "codegen/c/VectorRow.h"

#include <algorithm>
#include <utility>

namespace stencilc::codegen {

using namespace ir;

namespace {

/// The loads of one row of an array, at offsets from Least to Most. Three
/// registers hold the vectors behind, at and ahead of the point, and shuffles
/// of them replace loads that would cross cache lines.
struct Window {
  Access Middle;
  std::vector<Expr> Loads{};
  int64_t Least = 0, Most = 0;
};

class RowWriter {
public:
  RowWriter(Writer &Out, const VectorEmitter &Outer, const Region &R,
            const PointWork &Work, int WidestSize, size_t MostWindows)
      : Out(Out), Outer(Outer), R(R), Work(Work), Stores(Work.Stage.Stores),
        MostWindows(MostWindows), WidestSize(WidestSize), Inner(R.Axes - 1),
        X(cat("x", Inner)), Lo(cat("lo", Inner)), Hi(cat("hi", Inner)) {}

  /// The row is read from left to right, as processors prefetch it. Three
  /// vectors share one copy of the code outside the middle: the first, the last
  /// aligned one, and the last. Where the stage reads what it writes they are
  /// stored last, so both copies of a point come from the old values.
  void write() {
    const bool InPlace = updatesInPlace(Work.Stage);
    for (size_t Number = 0; InPlace && Number < Stores.size(); ++Number)
      Out.line(vectorType(Stores[Number].Value->ValueType), " end", Number,
               "[3];");
    writeAlignedRange();
    atEnds([&](VectorEmitter &Emitter) {
      const std::vector<HeldStore> Held = evaluateWork(Emitter, Out, R, Work);
      if (!InPlace)
        storeWork(Emitter, Work, Held);
      for (size_t Number = 0; InPlace && Number < Held.size(); ++Number)
        Out.line("end", Number, "[end] = ", Held[Number].Value, ";");
      auto Braces = Out.block("if (end == 0 && first < last)");
      writeMiddle();
    });
    if (InPlace)
      atEnds([&](VectorEmitter &Emitter) {
        for (size_t Number = 0; Number < Stores.size(); ++Number)
          Emitter.store(Stores[Number].Element, cat("end", Number, "[end]"),
                        "");
      });
  }

private:
  /// The aligned vectors that start after the first vector and before the last.
  void writeAlignedRange() {
    Out.line("long long first = ", Lo, ";");
    {
      auto Braces = Out.block();
      Out.line("const long long ", X, " = ", Lo, ";");
      Out.line("first += STENCILC_TO_ALIGNED(",
               VectorEmitter(Outer).addressOfLanes(Stores[0].Element),
               ", lanes);");
    }
    Out.line("const long long last = first + ((", Hi,
             " - lanes - 1 - first) & -lanes);");
  }

  void atEnds(const std::function<void(VectorEmitter &)> &Body) {
    Out.line("#pragma GCC unroll 1");
    auto Braces =
        Out.block("for (int end = 0; end < 3; end += 1 + (last < first))");
    Out.line("const long long ", X, " = end == 0 ? ", Lo,
             " : end == 1 ? last : ", Hi, " - lanes;");
    VectorEmitter Emitter = Outer;
    Body(Emitter);
  }

  void runVector(VectorEmitter &Emitter) {
    storeWork(Emitter, Work, evaluateWork(Emitter, Out, R, Work));
  }

  void unrollIfShort() {
    constexpr size_t ShortBody = 40;
    if (nodesOf(expressionsOf(Work.Stage)).size() <= ShortBody)
      Out.line("#pragma GCC unroll 2");
  }

  void writeMiddle() {
    Out.line("long long ", X, " = first;");
    const std::vector<Window> Windows = findWindows();
    if (Windows.empty())
      return writeLoop({});
    int64_t Reach = 0;
    for (const Window &W : Windows)
      Reach = std::max({Reach, -W.Least, W.Most});
    // For one short row, shuffles only pay where every other load would cross.
    const bool Short = Reach == 1 && Stores.size() == 1 && Windows.size() == 1;
    Out.line("#if STENCILC_VECTOR_BYTES >= ", Short ? 64 : Reach * WidestSize);
    writeLoop(Windows);
    Out.line("#else");
    writeLoop({});
    Out.line("#endif");
  }

  std::vector<Window> findWindows() const {
    constexpr int64_t Farthest = 4;
    std::vector<Window> All;
    for (Access Element : loadsOf(Work.Stage)) {
      Expr Load = load(Element, R.Buffers[Element.Buffer].Element);
      const Index At = std::exchange(Element.At[Inner], {});
      if (!R.Buffers[Element.Buffer].Stride[Inner] ||
          At.Kind != Index::Form::Plain || std::abs(At.Offset) > Farthest ||
          sizeOf(Load->ValueType) != WidestSize || Outer.canTrap(Load) ||
          std::ranges::any_of(Stores, [&](const Store &Each) {
            return Each.Element.Buffer == Element.Buffer;
          }))
        continue;
      auto Found = std::ranges::find(All, Element, &Window::Middle);
      Window &W =
          Found != All.end() ? *Found : All.emplace_back(Window{Element});
      W.Loads.push_back(Load);
      W.Least = std::min(W.Least, At.Offset);
      W.Most = std::max(W.Most, At.Offset);
    }
    std::erase_if(All, [](const Window &W) { return !W.Least || !W.Most; });
    All.resize(std::min(All.size(), MostWindows));
    return All;
  }

  static std::string vectorAt(VectorEmitter &Emitter, const Window &W,
                              const std::string &Offset) {
    return cat("*(", vectorType(W.Loads[0]->ValueType), " *)(",
               Emitter.addressOfLanes(W.Middle), Offset, ")");
  }

  /// Only the last lanes of the vector behind are needed, or may be read.
  void openWindow(VectorEmitter &Emitter, const Window &W, size_t N) {
    const std::string Vector = vectorType(W.Loads[0]->ValueType);
    Out.line(Vector, " at", N, " = ", vectorAt(Emitter, W, ""), ", behind", N,
             " = ", vectorAt(Emitter, W, cat(" - ", -W.Least)), ";");
    Out.line("behind", N, " = STENCILC_JOIN(", WidestSize, ", behind", N,
             ", behind", N, ", ", -W.Least, ");");
    Out.line(Vector, " before", N, " = STENCILC_JOIN(", WidestSize, ", behind",
             N, ", at", N, ", lanes / 2);");
  }

  void slideWindow(VectorEmitter &Emitter, const Window &W, size_t N) {
    const std::string Vector = vectorType(W.Loads[0]->ValueType);
    Out.line("const ", Vector, " ahead", N, " = ",
             vectorAt(Emitter, W, " + lanes"), ";");
    Out.line("const ", Vector, " after", N, " = STENCILC_JOIN(", WidestSize,
             ", at", N, ", ahead", N, ", lanes / 2);");
    const std::string Slide = cat("STENCILC_SLIDE(", WidestSize, ", ");
    for (Expr Load : W.Loads) {
      const int64_t By = Load->Element.At[Inner].Offset;
      Emitter.bind(Load, By == 0  ? cat("at", N)
                         : By > 0 ? cat(Slide, "at", N, ", after", N, ", ahead",
                                        N, ", ", By, ")")
                                  : cat(Slide, "behind", N, ", before", N,
                                        ", at", N, ", lanes - ", -By, ")"));
    }
  }

  /// The vector ahead is `last` at most, so it lies within the row.
  void writeLoop(const std::vector<Window> &Windows) {
    VectorEmitter Emitter = Outer;
    for (size_t Number = 0; Number < Windows.size(); ++Number)
      openWindow(Emitter, Windows[Number], Number);
    unrollIfShort();
    auto Loop = Out.block("for (; ", X, " < last; ", X, " += lanes)");
    for (size_t Number = 0; Number < Windows.size(); ++Number)
      slideWindow(Emitter, Windows[Number], Number);
    runVector(Emitter);
    for (size_t N = 0; N < Windows.size(); ++N)
      Out.line("behind", N, " = at", N, ", before", N, " = after", N, ", at", N,
               " = ahead", N, ";");
  }

  Writer &Out;
  const VectorEmitter &Outer;
  const Region &R;
  const PointWork &Work;
  const std::vector<Store> &Stores;
  const size_t MostWindows;
  const int WidestSize, Inner;
  const std::string X, Lo, Hi; ///< The names along the last axis.
};

} // namespace

void writeOverlappedRow(Writer &Out, const VectorEmitter &Emitter,
                        const Region &R, const PointWork &Work, int WidestSize,
                        size_t MostWindows) {
  RowWriter(Out, Emitter, R, Work, WidestSize, MostWindows).write();
}

} // namespace stencilc::codegen
