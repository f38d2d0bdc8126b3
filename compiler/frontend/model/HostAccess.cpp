#include "frontend/model/HostAccess.h"

#include <algorithm>

namespace stencilc::frontend {

/// Whether an address is that of a variable or of a member, and in no array.
static bool isOfVariable(const Node &Address) {
  if (Address.Kind == Node::Form::Binary && Address.Operator == Op::Add &&
      Address.Children[1]->Kind == Node::Form::Constant)
    return isOfVariable(*Address.Children[0]);
  return Address.Kind == Node::Form::Address &&
         Address.Var->TypeLayout->Kind != Layout::Form::Array;
}

/// The code behind a side exit was never evaluated, so this examines the tree.
/// `Passed` holds the nodes that need no further look.
static bool mayTouchArray(const Node &N, std::set<const Node *> &Passed) {
  if (!Passed.insert(&N).second)
    return false;
  switch (N.Kind) {
  case Node::Form::Opaque:
  case Node::Form::Fatal:
  case Node::Form::Exit:
  case Node::Form::Allocate:
  case Node::Form::Free:
  case Node::Form::MoveBytes:
  case Node::Form::ClearBytes:
    return true;
  case Node::Form::IoCall:
    if (N.Moves != Node::Transfer::None)
      return true;
    break;
  case Node::Form::Call:
    if (!N.Callee->Body || mayTouchArray(*N.Callee->Body, Passed))
      return true;
    break;
  case Node::Form::Load:
  case Node::Form::Assign:
    if (!isOfVariable(*N.Children[0]))
      return true;
    break;
  case Node::Form::Copy:
  case Node::Form::Swap:
    return std::ranges::any_of(N.TypeLayout->Fields,
                               [](const Layout::Field &Each) {
                                 return Each.TypeLayout->Kind ==
                                        Layout::Form::Array;
                               }) ||
           !std::ranges::all_of(N.Children, [](const Node *Address) {
             return isOfVariable(*Address);
           });
  default:
    break;
  }
  return std::ranges::any_of(N.Children, [&](const Node *Child) {
    return mayTouchArray(*Child, Passed);
  });
}

ir::HostAccess findHostAccess(const Node &Code, const Trace &Step,
                              const std::vector<bool> &IsReplaced,
                              Recurrences &Evolution) {
  std::set<const Node *> Passed;
  for (size_t Number = 0; Number < Step.Statements.size(); ++Number) {
    const StepStatement &Each = Step.Statements[Number];
    if (!IsReplaced[Number] &&
        std::ranges::any_of(Each.Reads, [&](const StatementRead &Read) {
          return Read.Accessed->Kind == Op::Lookup &&
                 Evolution.isWritten(
                     Evolution.resolve(Read.Accessed->Operands[0]));
        }))
      return ir::HostAccess::Always;
    if (IsReplaced[Number])
      Passed.insert(Each.Source);
  }
  return mayTouchArray(Code, Passed) ? ir::HostAccess::AtSyncPoints
                                     : ir::HostAccess::Never;
}

} // namespace stencilc::frontend
