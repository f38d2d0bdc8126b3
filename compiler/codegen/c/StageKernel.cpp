#include "codegen/c/StageKernel.h"

#include "codegen/c/VectorRow.h"

#include <algorithm>
#include <span>

namespace stencilc::codegen {

using namespace ir;
using plan::RowGroup;
using Form = plan::KernelShape::Form;

namespace {

class KernelWriter {
public:
  KernelWriter(Writer &Out, const KernelRequest &Request)
      : Out(Out), R(Request.Region), Shape(Request.Shape), Request(Request),
        Inner(R.Axes - 1), X(cat("x", Inner)), Lo(cat("lo", Inner)),
        Hi(cat("hi", Inner)) {}

  void write(const std::string &Name) {
    const bool Folds = Request.How != Folding::None;
    if (Shape.Kind == Form::Points || Request.How == Folding::InOrder ||
        (Folds && Shape.Kind != Form::Vectors))
      return writePoints(Name);
    writePoints(Points = Name + "_points");
    auto Body = function(Name);
    peelEdges();
    if (Shape.Kind == Form::Vectors)
      writeVectors();
    else if (Shape.Kind == Form::Lagged)
      writeLagged();
    else
      writeSimd();
  }

private:
  Writer::Block function(const std::string &Name) {
    Out.blank();
    Out.line("STENCILC_KERNEL ", Name, "(const struct stencilc_block *block,");
    return Out.block("    const struct stencilc_work *work)");
  }

  void readWork() {
    Out.line("const long long step = work->step, item = work->item;");
    for (int Axis = 0; Axis < R.Axes; ++Axis)
      Out.line("long long lo", Axis, " = work->box.lo[", Axis, "], hi", Axis,
               " = work->box.hi[", Axis, "];");
  }

  PointWork workFor(const Stage &S, const RowGroup &Rows = {}) const {
    return workOf(R, plan::jamRows(R, S, Rows, Shape.RowLag), Request.How,
                  Request.KeepsZeros);
  }

  static std::string loopHead(const Loop &L) {
    const int A = L.Axis;
    return L.Descending ? cat("for (long long x", A, " = hi", A, " - 1; x", A,
                              " >= lo", A, "; --x", A, ")")
                        : cat("for (long long x", A, " = lo", A, "; x", A,
                              " < hi", A, "; ++x", A, ")");
  }

  /// Opens `Loops` around `Body`.
  void nest(std::span<const Loop> Loops, const std::function<void()> &Body) {
    if (Loops.empty())
      return Body();
    auto Braces = Out.block(loopHead(Loops[0]));
    nest(Loops.subspan(1), Body);
  }

  void runPoint(ScalarEmitter &Emitter, const PointWork &Work) {
    storeWork(Emitter, Work, evaluateWork(Emitter, Out, R, Work));
  }

  std::set<int> reductionsOf(const PointWork &Work) const {
    std::set<int> Numbers;
    for (const Update &U : Work.Updates)
      Numbers.insert(U.Reduction);
    return Numbers;
  }

  Expr running(int Number) const {
    return reduced(Number, R.Reductions[Number].ValueType);
  }

  /// Whether the running value is a `double` although the source's is a
  /// `float`.
  bool widens(int Number) const {
    const Reduction &F = R.Reductions[Number];
    return Request.How == Folding::AnyOrder &&
           F.Kind == Reduction::Operator::Sum && F.ValueType == Type::F32;
  }

  std::string slotOf(int Number) const {
    return cat("work->reduced[", Number, "].",
               memberFor(R.Reductions[Number].ValueType));
  }

  Expr sumOf(const Congruence &C) const {
    Expr Sum = binary(Op::Add, C.Constant,
                      binary(Op::Multiply, step(), integer(C.PerStep)));
    for (int Axis = 0; Axis < R.Axes; ++Axis)
      Sum =
          binary(Op::Add, Sum,
                 binary(Op::Multiply, counter(Axis), integer(C.PerAxis[Axis])));
    return Sum;
  }

  /// The innermost loop. It strides over the points that a congruence rules
  /// out, if one fixes its counter.
  void writeRowOfPoints(ScalarEmitter Emitter, const PointWork &Work, Loop L) {
    hoistWork(Emitter, R, Work, WithAxis0 << L.Axis);
    std::vector<Congruence> Tests = Work.Stage.Congruences;
    std::string Head = loopHead(L);
    const auto Strided = std::ranges::find_if(Tests, [&](const Congruence &C) {
      return std::abs(C.PerAxis[L.Axis]) == 1 && !L.Descending;
    });
    if (Strided != Tests.end()) {
      const int A = L.Axis;
      const int64_t M = Strided->Modulus, Sign = Strided->PerAxis[A];
      Strided->PerAxis[A] = 0;
      const std::string Rest =
          Emitter.emit(binary(Op::Multiply, sumOf(*Strided), integer(-Sign)));
      Head = cat("for (long long x", A, " = lo", A, " + ((", Rest, " - lo", A,
                 ") % ", M, " + ", M, ") % ", M, "; x", A, " < hi", A, "; x", A,
                 " += ", M, ")");
      Tests.erase(Strided);
    }
    auto Braces = Out.block(Head);
    for (const Congruence &C : Tests)
      Out.line("if (", Emitter.emit(sumOf(C)), " % ", C.Modulus,
               " != 0) continue;");
    runPoint(Emitter, Work);
    if (Shape.NotesErrors)
      Out.line("STENCILC_NOTE_ERRNO(", join(placeInSourceOrder()), ");");
  }

  /// Numbers whose lexicographic order is that in which the source visits
  /// points.
  std::vector<std::string> placeInSourceOrder() const {
    std::vector<std::string> Place;
    if (Request.Stage.Points)
      Place = {"item"};
    else
      for (const Loop &L : Request.Stage.Order)
        Place.push_back(cat(L.Descending ? "-x" : "x", L.Axis));
    Place.resize(MaxAxes, "0");
    return Place;
  }

  void writePoints(const std::string &Name) {
    auto Body = function(Name);
    readWork();
    const PointWork Work = workFor(Request.Stage);
    const std::vector<Loop> &Order =
        Request.How == Folding::InOrder && !Request.Stage.Points
            ? Request.Stage.Order
            : Shape.Order;
    ScalarEmitter Emitter(Out, R);
    Emitter.enterStage(Work.Stage);
    for (const int Number : reductionsOf(Work)) {
      const char *T =
          spelling(widens(Number) ? Type::F64 : R.Reductions[Number].ValueType);
      Out.line(T, " running", Number, " = (", T, ")", slotOf(Number), ";");
      Emitter.bind(running(Number), cat("running", Number));
    }
    hoistWork(Emitter, R, Work, WithAnyAxis);
    nest(std::span(Order).first(Inner),
         [&] { writeRowOfPoints(Emitter, Work, Order.back()); });
    for (const int Number : reductionsOf(Work))
      Out.line(slotOf(Number), " = running", Number, ";");
  }

  /// Hands the columns [From, To) of the box to the kernel of single points.
  /// Inside the loops over rows, `Row` picks one of the current group.
  void callPoints(const std::string &From, const std::string &To,
                  const std::string &Row = "") {
    auto Braces = Out.block("if (", From, " < ", To, ")");
    Out.line("struct stencilc_work part = *work;");
    for (int Axis = 0; Axis < Inner && !Row.empty(); ++Axis)
      Out.line("part.box.hi[", Axis, "] = (part.box.lo[", Axis, "] = x", Axis,
               Axis == Inner - 1 ? " + " + Row : "", ") + 1;");
    Out.line("part.box.lo[", Inner, "] = ", From, ";");
    Out.line("part.box.hi[", Inner, "] = ", To, ";");
    Out.line(Points, "(block, &part);");
  }

  /// Narrows the box to the interior, having done the columns outside it.
  void peelEdges() {
    readWork();
    if (Shape.Inside.Lo.empty())
      return;
    {
      auto Braces = Out.block();
      ScalarEmitter Emitter(Out, R);
      for (const std::string &Bound : Emitter.emit(Shape.Inside.Lo))
        Out.line("if (", Lo, " < ", Bound, ") ", Lo, " = ", Bound, ";");
      for (const std::string &Bound : Emitter.emit(Shape.Inside.Hi))
        Out.line("if (", Hi, " > ", Bound, ") ", Hi, " = ", Bound, ";");
    }
    leaveIf(cat(Lo, " >= ", Hi));
    callPoints(cat("work->box.lo[", Inner, "]"), Lo);
    callPoints(Hi, cat("work->box.hi[", Inner, "]"));
  }

  void leaveIf(const std::string &Condition) {
    auto Braces = Out.block("if (", Condition, ")");
    Out.line(Points, "(block, work);");
    Out.line("return;");
  }

  void writeSimd() {
    const PointWork Work = workFor(Shape.Inside.Simplified);
    ScalarEmitter Emitter(Out, R);
    Emitter.enterStage(Work.Stage);
    hoistWork(Emitter, R, Work, WithAnyAxis);
    nest(std::span(Shape.Order).first(Inner), [&] {
      hoistWork(Emitter, R, Work, WithAxis0 << Inner);
      Out.line("STENCILC_INDEPENDENT");
      nest(std::span(Shape.Order).last(1), [&] { runPoint(Emitter, Work); });
    });
  }

  /// Opens the loops over rows around `Body`: first whole groups of rows, then
  /// single ones.
  void overRows(const RowGroup &Rows,
                const std::function<void(const RowGroup &)> &Body) {
    const std::span Loops = std::span(Shape.Order).first(Inner);
    if (Rows.Count == 1)
      return nest(Loops, [&] { Body(Rows); });
    const int A = Rows.Axis;
    nest(Loops.first(A), [&] {
      Out.line("long long x", A, " = lo", A, ";");
      for (const int Count : {Rows.Count, 1}) {
        auto Braces = Out.block("for (; x", A, " + ", Count, " <= hi", A, "; x",
                                A, " += ", Count, ")");
        nest(Loops.subspan(A + 1), [&] { Body({A, Count}); });
      }
    });
  }

  /// Row r is at column x - r * lag. The triangles at the two ends, where some
  /// rows have not started or have finished, go point by point.
  void writeLagged() {
    const int Count = Shape.Rows.Count;
    const int64_t Lead = (Count - 1) * Shape.RowLag;
    leaveIf(cat(Hi, " - ", Lo, " <= ", Lead));
    overRows(Shape.Rows, [&](const RowGroup &Rows) {
      if (Rows.Count == 1)
        return callPoints(Lo, Hi, "0");
      const std::string EachRow =
          cat("for (int row = 0; row < ", Count, "; ++row)");
      const std::string Behind = cat(" - row * ", Shape.RowLag);
      {
        auto Braces = Out.block(EachRow);
        callPoints(Lo, cat(Lo, " + ", Lead, Behind), "row");
      }
      const PointWork Work = workFor(Request.Stage, Rows);
      ScalarEmitter Emitter(Out, R);
      Emitter.enterStage(Work.Stage);
      hoistWork(Emitter, R, Work, WithAxis0 << Inner);
      {
        auto Braces = Out.block("for (long long ", X, " = ", Lo, " + ", Lead,
                                "; ", X, " < ", Hi, "; ++", X, ")");
        runPoint(Emitter, Work);
      }
      auto Braces = Out.block(EachRow);
      callPoints(Hi + Behind, Hi, "row");
    });
  }

  /// For work that must not be done twice: vectors, then single points.
  void writeSplitRow(VectorEmitter Emitter, const PointWork &Work) {
    {
      auto Braces = Out.block("for (long long ", X, " = ", Lo, "; ", X,
                              " < rest; ", X, " += lanes)");
      runPoint(Emitter, Work);
    }
    callPoints("rest", Hi, "0");
  }

  void startLanes(VectorEmitter &Emitter, int Number) {
    const Reduction &F = R.Reductions[Number];
    const char *T = spelling(F.ValueType);
    const std::string Start = F.Kind != Reduction::Operator::Sum
                                  ? slotOf(Number)
                              : isReal(F.ValueType) ? "-0.0"
                                                    : "0";
    if (widens(Number)) {
      const std::string Zeros =
          cat("STENCILC_SPLAT(stencilc_doubles, ", Start, ")");
      Out.line("stencilc_doubles running", Number, "[2] = {", Zeros, ", ",
               Zeros, "};");
    } else {
      Out.line(vectorType(F.ValueType), " running", Number,
               " = STENCILC_SPLAT(", vectorType(F.ValueType), ", (", T, ")",
               Start, ");");
    }
    Emitter.bind(running(Number), cat("running", Number));
  }

  void joinLanes(int Number) {
    if (widens(Number)) {
      const std::string Sums = cat("running", Number);
      auto Braces = Out.block();
      Out.line("const stencilc_doubles both = ", Sums, "[0] + ", Sums, "[1];");
      Out.line("STENCILC_EACH_LANE(both) ", slotOf(Number), " += both[lane];");
      return;
    }
    const Type T = R.Reductions[Number].ValueType;
    auto Braces = Out.block("STENCILC_EACH_LANE(running", Number, ")");
    ScalarEmitter Emitter(Out, R);
    // Any leaf of the right type can stand for the lane.
    Expr Lane = carried(0, T);
    Emitter.bind(Lane, cat("running", Number, "[lane]"));
    Emitter.bind(running(Number),
                 cat("((", spelling(T), ")", slotOf(Number), ")"));
    Out.line(slotOf(Number), " = ",
             Emitter.emit(foldAnyOrder(R, Number, Lane, Request.KeepsZeros)),
             ";");
  }

  void writeVectors() {
    const Stage &S = Shape.Inside.Simplified;
    const PointWork Single = workFor(S);
    constexpr int LongestRepeated = 400;
    const bool Overlaps =
        Single.Updates.empty() && !S.Stores.empty() &&
        Shape.Operations + Shape.Accesses <= LongestRepeated &&
        std::ranges::none_of(S.Stores, std::identity(), &Store::Condition);
    Out.line("enum { lanes = STENCILC_VECTOR_BYTES / ", Shape.WidestSize,
             " };");
    Out.line("STENCILC_VECTORS(lanes);");
    if (Overlaps && Shape.Inside.Lo.empty()) {
      leaveIf(cat(Hi, " - ", Lo, " < lanes"));
    } else if (Overlaps) {
      auto Braces = Out.block("if (", Hi, " - ", Lo, " < lanes)");
      callPoints(Lo, Hi);
      Out.line("return;");
    } else {
      Out.line("const long long rest = ", Hi, " - (", Hi, " - ", Lo,
               ") % lanes;");
    }
    VectorEmitter Outer(Out, R, Shape.WidestSize);
    Outer.enterStage(Single.Stage);
    for (const int Number : reductionsOf(Single))
      startLanes(Outer, Number);
    hoistWork(Outer, R, Single, WithAnyAxis);
    if (Overlaps) {
      // A sliding window takes two of the registers for good, and more in use.
      constexpr size_t Windows = 2, RoomyWindows = 8;
      const bool HasRows = Inner > 0;
      if (HasRows) {
        Out.line("#if STENCILC_VECTOR_REGISTERS >= 32");
        writeGroups(Outer, Shape.RoomyRows, RoomyWindows);
        Out.line("#else");
      }
      writeGroups(Outer, Shape.Rows, Windows);
      if (HasRows)
        Out.line("#endif");
    } else {
      overRows({}, [&](const RowGroup &) {
        writeSplitRow(enterRow(Outer, Single), Single);
      });
    }
    for (const int Number : reductionsOf(Single))
      joinLanes(Number);
  }

  VectorEmitter enterRow(VectorEmitter Emitter, const PointWork &Work) {
    Emitter.enterStage(Work.Stage);
    if (Inner > 0) {
      Out.line("const long long row = stencilc_opaque(x", Inner - 1, ");");
      Emitter.bind(counter(Inner - 1), "row");
    }
    hoistWork(Emitter, R, Work, WithAxis0 << Inner);
    return Emitter;
  }

  void writeGroups(const VectorEmitter &Outer, const RowGroup &Whole,
                   size_t Windows) {
    overRows(Whole, [&](const RowGroup &Rows) {
      const PointWork Work = workFor(Shape.Inside.Simplified, Rows);
      writeOverlappedRow(Out, enterRow(Outer, Work), R, Work, Shape.WidestSize,
                         Windows);
    });
  }

  Writer &Out;
  const Region &R;
  const plan::KernelShape &Shape;
  const KernelRequest &Request;
  const int Inner;
  const std::string X, Lo, Hi; ///< The names along the last axis.
  std::string Points;          ///< The name of the kernel of single points.
};

} // namespace

void emitKernel(Writer &Out, const KernelRequest &Request,
                const std::string &Name) {
  KernelWriter(Out, Request).write(Name);
}

} // namespace stencilc::codegen
