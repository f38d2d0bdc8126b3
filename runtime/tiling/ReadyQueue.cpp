#include "tiling/ReadyQueue.h"

namespace stencilc::tiling {

ReadyQueue::ReadyQueue(size_t Tiles, int Shares)
    : Shares(Shares), Circular(Tiles), Unfinished(Tiles),
      Progress(Shares > 1 ? Tiles * Shares : 0) {}

void ReadyQueue::push(int Tile, bool Urgent) {
  Unfinished[Tile] = Shares;
  for (int Share = 0; Share < Shares && Shares > 1; ++Share)
    Progress[slotOf({Tile, Share})] = 0;
  if (Urgent)
    Head = (Head + Circular.size() - 1) % Circular.size();
  Circular[Urgent ? Head : (Head + Waiting) % Circular.size()] = Tile;
  ++Waiting;
}

Task ReadyQueue::take(Task &Offered) {
  if (Offered.Tile < 0) {
    Offered = {Circular[Head], 0};
    Head = (Head + 1) % Circular.size();
    --Waiting;
  }
  const Task Taken = Offered;
  if (++Offered.Share == Shares)
    Offered = {};
  return Taken;
}

bool ReadyQueue::mayRun(const Task &Own, Int Position, Int MostLead) const {
  const size_t Slot = slotOf(Own);
  const Int Follower = Own.Share + 1 < Shares ? Progress[Slot + 1].load() : 0;
  return (Own.Share == 0 || Progress[Slot - 1] > Position + 1) &&
         (Follower == 0 || Position < Follower + MostLead);
}

} // namespace stencilc::tiling
