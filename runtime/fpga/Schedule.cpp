#include "fpga/Schedule.h"

#include <cmath>

namespace stencilc::fpga {
namespace {

/// The cycle in which each beat of a pass is requested. One follows another,
/// but for a few that wait.
class Timeline {
public:
  double at(Int Beat) const {
    double Cycle = 0;
    for (const Wait &W : Waits)
      if (W.Beat <= Beat)
        Cycle = std::max(Cycle, W.Cycle + static_cast<double>(Beat - W.Beat));
    return Cycle;
  }

  void hold(Int Beat, double Until) {
    if (Until > at(Beat))
      Waits.push_back({Beat, Until});
  }

  /// Each beat b comes `Delay` after beat b + Lead of the pass before.
  void follow(const Timeline &Before, Int Lead, double Delay) {
    hold(0, Before.at(Lead) + Delay);
    for (const Wait &W : Before.Waits)
      if (W.Beat > Lead)
        hold(W.Beat - Lead, W.Cycle + Delay);
  }

private:
  struct Wait {
    Int Beat;
    double Cycle;
  };
  std::vector<Wait> Waits;
};

struct Device {
  Timeline Now{};
  /// On each side: when the exchange may start, and when it is over.
  std::array<double, 2> Released{}, Exchanged{};
  /// The cycles of memory's bandwidth that the exchanges take from the streams.
  double Stolen = 0;
};

class Scheduler {
public:
  Scheduler(const Design &D, std::span<const Slab> Slabs)
      : D(D), Slabs(Slabs), Devices(Slabs.size()) {
    Result.Halos.resize(Slabs.size());
    for (Device &Each : Devices)
      Each.Now.hold(0, 1);
  }

  /// Returns the cycle in which the last of the passes ends.
  double run(Int Passes) {
    for (; Done + 1 < Passes; ++Done) {
      exchange(D.Passes[Done % D.Passes.size()]);
      for (size_t Place = 0; Place < Devices.size(); ++Place)
        startPass(Place);
    }
    double End = 0;
    for (size_t Place = 0; Place < Devices.size(); ++Place)
      End = std::max(End, acknowledged(Place, Slabs[Place].Beats - 1) + 2);
    return End;
  }

  Schedule Result;

private:
  /// From a request to the acknowledgement of its results.
  double roundTrip(size_t Place) const {
    return 2 * D.Nodes[Place].memory_latency + 1 + D.Latency;
  }

  double acknowledged(size_t Place, Int Beat) const {
    return Devices[Place].Now.at(Beat) + roundTrip(Place);
  }

  void startPass(size_t Place) {
    Device &Each = Devices[Place];
    const Slab &S = Slabs[Place];
    Timeline Next;
    Next.hold(0, Each.Now.at(S.Beats - 1) + 1 + Each.Stolen);
    Next.hold(0, Each.Exchanged[Left]);
    Next.follow(Each.Now, S.Lead, roundTrip(Place) + 1);
    Next.hold(S.Tail, Each.Exchanged[Right]);
    Each.Now = Next;
  }

  void exchange(const Pass &P) {
    for (size_t Place = 0; Place < Devices.size(); ++Place) {
      Device &Each = Devices[Place];
      const Slab &S = Slabs[Place];
      Each.Released = {acknowledged(Place, S.Head) + 2,
                       acknowledged(Place, S.Beats - 1) + 2};
      for (const Side Which : {Left, Right})
        Each.Exchanged[Which] = S.Linked[Which] ? Each.Released[Which] : 0;
      Each.Stolen = 0;
    }
    for (size_t Place = 0; Place + 1 < Devices.size(); ++Place) {
      transfer(P, Place, Place + 1);
      transfer(P, Place + 1, Place);
    }
  }

  void transfer(const Pass &P, size_t From, size_t To) {
    const Side Out = From < To ? Right : Left, In = From < To ? Left : Right;
    const Node &Link = D.Nodes[std::min(From, To)];
    const Halo &H = Slabs[From].Sent[Out];
    Int Words = 0;
    for (size_t Place = 0; Place < D.Writes.size(); ++Place)
      if (P.Exchanges[Place])
        Words += H.Rows *
                 runtime::ceilDiv(H.Length * D.Writes[Place].Bytes, D.LinkWord);
    if (!Words)
      return;

    Device &Sender = Devices[From], &Receiver = Devices[To];
    const double Pace = std::max(1.0, D.LinkWord / Link.link_bandwidth);
    const double Length = Pace * static_cast<double>(Words - 1);
    const double Leaves = Sender.Released[Out] + D.Nodes[From].memory_latency;
    const double Comes = Leaves + Link.link_latency;
    const double Taken = std::max(Comes, Receiver.Released[In]);
    const double Written = Taken + Length + D.Nodes[To].memory_latency + 2;
    double Sent = Leaves + Length;
    if (Words > capacityOf(Link))
      Sent = std::max(Sent, Taken + Length + 1 - Pace * capacityOf(Link));
    Sender.Exchanged[Out] = std::max(Sender.Exchanged[Out], Sent + 2);
    Receiver.Exchanged[In] = std::max(Receiver.Exchanged[In], Written);

    for (const size_t Place : {From, To}) {
      const Node &N = D.Nodes[Place];
      const double Spare = N.memory_bandwidth - P.Bytes * N.par;
      Devices[Place].Stolen +=
          std::max(0.0, Words * (D.LinkWord - Pace * Spare / 2)) /
          N.memory_bandwidth;
    }

    const double Start = Receiver.Now.at(0);
    Result.Halos[To][In] = {
        Comes - Start, Taken - Comes, Written - Start,
        static_cast<double>(Slabs[To].Beats +
                            (In == Right ? Slabs[To].Tail : 0))};
  }

  const Design &D;
  std::span<const Slab> Slabs;
  std::vector<Device> Devices;
  Int Done = 0;
};

} // namespace

Schedule schedule(const Design &D, std::span<const Slab> Slabs, Int Steps) {
  // The devices soon fall into step, and every step then takes as long.
  constexpr Int Settled = 1000;
  const Int Stages = std::ssize(D.Passes);
  Scheduler Model(D, Slabs);
  double Cycles = Model.run(std::min(Steps, Settled) * Stages);
  if (Steps > Settled) {
    const Int More = std::min(Steps - Settled, Settled);
    Cycles += (Model.run((Settled + More) * Stages) - Cycles) *
              static_cast<double>(Steps - Settled) / static_cast<double>(More);
  }
  Model.Result.Cycles = std::llround(std::min(Cycles, 9e18));
  return Model.Result;
}

} // namespace stencilc::fpga
