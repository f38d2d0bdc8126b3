#include "analysis/Liveness.h"

#include "ir/Text.h"

#include <algorithm>

namespace stencilc::analysis {

using namespace ir;

/// Marks the load's storage from the place `First` in the step that is `Steps`
/// earlier, up to the load. Unset steps stand for any number.
static void markBackFrom(const Region &R, const LoadSources &Load,
                         std::optional<int64_t> Steps, size_t First,
                         Liveness &Live) {
  // Once round the rotation, and a step more, every role and place is marked.
  const int64_t Enough = rotationOf(R, Load.Element.Buffer).Length + 1;
  const int64_t Earliest = std::min(Steps.value_or(Enough), Enough);
  for (int64_t Back = 0; Back <= Earliest; ++Back) {
    const int Buffer = storageAt(R, Load.Element.Buffer, Back);
    const size_t Last = Back == 0 ? Load.Stage : R.Stages.size();
    for (size_t Place = Back == Earliest ? First : 0; Place <= Last; ++Place)
      Live.LiveBefore[Place][Buffer] = true;
  }
}

/// Whether the flow dependences do not tell the whole story: the buffer is an
/// input, the loop's control reads it, or a halo exchange may.
static bool isAlwaysLive(const Region &R, const std::vector<Access> &Control,
                         int Buffer) {
  return !isWritten(R, Buffer) || !R.Exchanges.empty() ||
         std::ranges::any_of(Control, [&](const Access &Element) {
           return rotationOf(R, Element.Buffer).First ==
                  rotationOf(R, Buffer).First;
         });
}

Liveness findLiveness(const Region &R, FlowDependences Flow) {
  const std::vector<Access> Control = controlLoadsOf(R);
  std::vector<bool> Always(R.Buffers.size());
  for (size_t Buffer = 0; Buffer < R.Buffers.size(); ++Buffer)
    Always[Buffer] = isAlwaysLive(R, Control, Buffer);
  Liveness Live{std::move(Flow), std::vector(R.Stages.size() + 1, Always)};
  for (const LoadSources &Load : Live.Flow) {
    for (const FlowDependence &D : Load.Stores)
      markBackFrom(R, Load, D.MostSteps, D.From + 1, Live);
    if (Load.ReadsInitial)
      markBackFrom(R, Load, Load.LastInitialStep, 0, Live);
  }
  return Live;
}

std::string print(const Region &R, const Liveness &Live) {
  std::ostringstream Out;
  for (int Buffer = 0; Buffer < std::ssize(R.Buffers); ++Buffer) {
    Out << "  " << R.Buffers[Buffer].Name << ':'
        << (Live.isLiveIn(Buffer) ? " live-in" : "")
        << (Live.isLiveOut(Buffer) ? " live-out" : "");
    std::vector<int> Dead;
    for (int Stage = 0; Stage < std::ssize(R.Stages); ++Stage)
      if (Live.isDeadAfter(Stage, Buffer))
        Dead.push_back(Stage);
    Out << (Dead.empty() ? "" : " dead after stage ") << join(Dead) << '\n';
  }
  return Out.str();
}

} // namespace stencilc::analysis
