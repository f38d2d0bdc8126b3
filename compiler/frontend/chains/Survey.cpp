#include "frontend/chains/Survey.h"

#include <algorithm>
#include <utility>

namespace stencilc::frontend {

int Survey::depthOf(Function &Callee) {
  if (Callee.Define)
    std::exchange(Callee.Define, nullptr)(Callee);
  return Callee.Body ? depthOf(*Callee.Body) : 0;
}

int Survey::depthOf(const Node &Code) {
  // A recursive call finds the 0 that is entered here.
  const auto [Entry, IsNew] = Depths.emplace(&Code, 0);
  if (!IsNew)
    return Entry->second;
  int Depth = 0;
  for (const auto *Parts : {&Code.Children, &Code.InnerBlocks})
    for (const Node *Part : *Parts)
      Depth = std::max(Depth, depthOf(*Part));
  for (Function *Callee : Code.MayCall)
    Depth = std::max(Depth, depthOf(*Callee));
  if (Code.Callee)
    Depth = std::max(Depth, depthOf(*Code.Callee));
  const bool Loops = Code.Kind == Node::Form::Loop ||
                     Code.Kind == Node::Form::MoveBytes ||
                     Code.Kind == Node::Form::ClearBytes;
  return Entry->second = Depth + Loops;
}

bool isLoopStatement(const Node &Code) {
  return Code.Kind == Node::Form::Block && !Code.Children.empty() &&
         Code.Children.back()->Kind == Node::Form::Loop;
}

} // namespace stencilc::frontend
