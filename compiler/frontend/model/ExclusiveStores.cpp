#include "frontend/model/ExclusiveStores.h"

#include "frontend/eval/Symbols.h"
#include "ir/Errno.h"

#include <algorithm>
#include <bitset>

namespace stencilc::frontend {
namespace {

constexpr size_t MaxElementaryTests = 8;
/// For each way that the elementary tests can go, whether a condition holds.
using TruthTable = std::bitset<1 << MaxElementaryTests>;

class TruthTables {
public:
  /// None if there are too many elementary tests.
  std::optional<TruthTable> of(Expr Test) {
    if (const auto Entry = Known.find(Test); Entry != Known.end())
      return Entry->second;
    return Known[Test] = compute(Test);
  }

private:
  std::optional<TruthTable> compute(Expr Test) {
    if (const auto Value = ir::constantOf(Test))
      return *Value ? ~TruthTable() : TruthTable();
    if (Test->Kind != Op::Not && Test->Kind != Op::Select)
      return elementary();
    std::vector<TruthTable> Parts;
    for (Expr Operand : Test->Operands) {
      const auto Part = of(Operand);
      if (!Part)
        return std::nullopt;
      Parts.push_back(*Part);
    }
    return Test->Kind == Op::Not
               ? ~Parts[0]
               : (Parts[0] & Parts[1]) | (~Parts[0] & Parts[2]);
  }

  std::optional<TruthTable> elementary() {
    if (Tests == MaxElementaryTests)
      return std::nullopt;
    TruthTable Table;
    for (size_t Way = 0; Way < Table.size(); ++Way)
      Table[Way] = Way >> Tests & 1;
    ++Tests;
    return Table;
  }

  std::map<Expr, std::optional<TruthTable>, ir::ById> Known;
  size_t Tests = 0;
};

} // namespace

/// Makes `Later` do the work of both, if at most one of them happens.
static bool absorbStore(const ir::Store &Earlier, ir::Store &Later) {
  if (!Earlier.Condition || !Later.Condition ||
      ir::errorsUnder({Earlier.Condition, Later.Condition}))
    return false;
  TruthTables Tables;
  const auto First = Tables.of(Earlier.Condition);
  const auto Second = Tables.of(Later.Condition);
  if (!First || !Second || (*First & *Second).any())
    return false;
  Later.Value = ir::select(Earlier.Condition, Earlier.Value, Later.Value);
  Later.Condition = (*First | *Second).all()
                        ? nullptr
                        : ir::either(Earlier.Condition, Later.Condition);
  return true;
}

void mergeExclusiveStores(ir::Stage &S) {
  std::vector<ir::Store> Merged;
  for (ir::Store Next : S.Stores) {
    const auto Earlier = std::ranges::find(Merged.rbegin(), Merged.rend(),
                                           Next.Element, &ir::Store::Element);
    if (Earlier != Merged.rend() && absorbStore(*Earlier, Next))
      *Earlier = Next;
    else
      Merged.push_back(Next);
  }
  S.Stores = std::move(Merged);
}

} // namespace stencilc::frontend
