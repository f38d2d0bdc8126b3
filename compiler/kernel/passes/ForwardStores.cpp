#include "kernel/passes/ForwardStores.h"

#include <utility>

namespace stencilc::kernel {
namespace {

class StoreForwarder {
public:
  StoreForwarder(For Row, int LaneBytes)
      : Row(std::move(Row)), LaneBytes(LaneBytes) {}

  Block run() {
    for (Stmt &S : std::exchange(Row.Body, {}))
      add(std::move(*S.as<Point>()));
    Before.emplace_back(std::move(Row));
    return std::move(Before);
  }

private:
  /// A store by an earlier stage of the iteration.
  struct Stored {
    Assign Store;
    size_t Stage = 0; ///< Its place in the loop's body.
    /// Every lane is stored, and nothing else to that row.
    bool IsWhole = false;
    Expr Kept = nullptr; ///< The variable that holds its value, if one does.
  };

  static int64_t offsetOf(Expr Load) {
    return asShifted(Load->Operands[1])->Offset;
  }

  void add(Point Work) {
    Block Carrying;
    Rewriter Forward([&](Expr N) { return forwarded(N, Carrying); });
    for (Expr &Value : Work.Discarded)
      Value = Forward(Value);
    for (Assign &Each : Work.Assignments) {
      Each.Value = Forward(Each.Value);
      Each.Condition = Each.Condition ? Forward(Each.Condition) : nullptr;
    }
    for (const Assign &Each : Work.Assignments) {
      Expr Pointer = Each.Target->Operands[0];
      const bool IsWhole =
          !ByRow.contains(Pointer) && !Each.Condition &&
          ir::sizeOf(Each.Target->ValueType.Element) == LaneBytes;
      ByRow[Pointer] = {Each, Row.Body.size(), IsWhole};
    }
    Row.Body.emplace_back(std::move(Work));
    append(Row.Body, std::move(Carrying));
  }

  Expr valueOf(Stored &From) {
    if (From.Kept)
      return From.Kept;
    const Assign &Store = From.Store;
    From.Kept = variable(Store.Target->Operands[0]->Label + "_new",
                         Store.Target->ValueType, Mutable);
    Before.emplace_back(Let{From.Kept});
    Row.Body[From.Stage].as<Point>()->Assignments.push_back(
        {From.Kept, Store.Value});
    return From.Kept;
  }

  Expr forwarded(Expr Load, Block &Carrying) {
    constexpr int ShortestVector = 16, LongestVector = 64; // In bytes.
    if (Load->Kind != Op::Load || !Load->ValueType.hasLanes() ||
        !Load->has(Safe))
      return Load;
    Expr Pointer = Load->Operands[0];
    const auto Known = ByRow.find(Pointer);
    if (Known == ByRow.end() || !Known->second.IsWhole)
      return Load;
    Expr Target = Known->second.Store.Target;
    const int64_t Behind = offsetOf(Target) - offsetOf(Load);
    if (Behind == 0)
      return valueOf(Known->second);
    if (Behind * LaneBytes % LongestVector == 0)
      return Load;
    const auto LoadAt = [&](Expr Index) {
      return withOperands(Load, {Pointer, Index});
    };
    // It lies this many lanes before a vector that was stored.
    Expr Lanes =
        binary(ir::Op::BitAnd, integer(Behind), kernel::add(lanes(), -1));
    Expr High = Behind * LaneBytes < ShortestVector
                    ? valueOf(Known->second)
                    : LoadAt(kernel::add(Load->Operands[1], Lanes));
    // Only the last lanes of the vector before that are needed, or may be read.
    Expr Low = variable(Pointer->Label + "_behind", Load->ValueType, Mutable);
    append(Before, {Let{Low, LoadAt(kernel::add(Row.Begin, offsetOf(Load)))},
                    Assign{Low, shuffle({Low, Low, Lanes})}});
    Carrying.emplace_back(Assign{Low, High});
    return shuffle({Low, High, subtract(lanes(), Lanes)});
  }

  For Row;
  const int LaneBytes;
  Block Before;
  std::unordered_map<Expr, Stored> ByRow;
};

} // namespace

void forwardStores(Function &F) {
  if (F.Loops && F.Loops->Row == Schedule::Vectors::Whole)
    replaceLoops(F.Body, [&](For &Loop) -> std::optional<Block> {
      if (Loop.Counter != F.Loops->Counters.back())
        return std::nullopt;
      return StoreForwarder(std::move(Loop), F.LaneBytes).run();
    });
}

} // namespace stencilc::kernel
