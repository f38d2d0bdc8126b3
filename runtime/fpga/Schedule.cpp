#include "fpga/Schedule.h"

#include <cmath>
#include <set>

namespace stencilc::fpga {
namespace {

/// The cycle in which each beat of a pass is requested. Beats follow in
/// consecutive cycles, except after the stalls that are listed.
class Timeline {
public:
  double at(double Beat) const {
    double Cycle = 0;
    for (const Stall &W : Stalls)
      if (W.Beat <= Beat)
        Cycle = std::max(Cycle, W.Cycle + Beat - W.Beat);
    return Cycle;
  }

  /// The first beat that is not requested before a cycle.
  double beatAt(double Cycle) const {
    double Beat = HUGE_VAL;
    for (const Stall &W : Stalls)
      Beat = std::min(Beat, W.Beat + std::max(0.0, Cycle - W.Cycle));
    return Beat;
  }

  void hold(double Beat, double Until) {
    if (Until <= at(Beat))
      return;
    std::erase_if(Stalls, [&](const Stall &W) {
      return W.Beat >= Beat && W.Cycle - W.Beat <= Until - Beat;
    });
    Stalls.push_back({Beat, Until});
  }

  /// Each beat b comes `Delay` after beat b + Lead of the pass before.
  void follow(const Timeline &Before, double Lead, double Beats, double Delay) {
    hold(0, Before.at(Lead) + Delay);
    for (const Stall &W : Before.Stalls)
      if (W.Beat > Lead && W.Beat < Beats)
        hold(W.Beat - Lead, W.Cycle + Delay);
  }

  /// Lets only `Rate` beats through in each cycle of an interval.
  void slow(double From, double To, double Rate) {
    constexpr int Intervals = 8;
    for (int Interval = 1; Interval <= Intervals; ++Interval) {
      const double Beat = beatAt(From), Start = at(Beat);
      const double End = Start + (To - Start) / (Intervals + 1 - Interval);
      if (Start >= To)
        return;
      hold(Beat + Rate * (End - Start), End);
      From = End;
    }
  }

private:
  struct Stall {
    double Beat, Cycle;
  };
  std::vector<Stall> Stalls;
};

/// A halo's use of a device's memory, in bytes a cycle.
struct Traffic {
  double From, To, Bytes;
};

struct DeviceState {
  Timeline Now{};
  /// On each side, when the last exchange is over.
  std::array<double, 2> Exchanged{};
  std::array<std::vector<Traffic>, 2> Moving{};
};

class Scheduler {
public:
  Scheduler(const Design &D, std::span<const Slab> Slabs)
      : D(D), Slabs(Slabs), Devices(Slabs.size()) {
    Result.Halos.resize(Slabs.size());
    for (DeviceState &Each : Devices)
      Each.Now.hold(0, 1);
  }

  /// Returns the cycle in which the last of the passes ends.
  double run(Int Passes) {
    while (Done + 1 < Passes) {
      // An exchange slows the pass on its right, whose end starts the next.
      for (size_t Place = 1; Place < Devices.size(); ++Place) {
        exchange(Place);
        yieldToHalos(Place);
      }
      ++Done;
      for (size_t Place = 0; Place < Devices.size(); ++Place) {
        startPass(Place);
        yieldToHalos(Place);
      }
    }
    double End = 0;
    for (size_t Place = 0; Place < Devices.size(); ++Place)
      End = std::max(End, released(Place, Right));
    return End;
  }

  Schedule Result;

private:
  const Pass &pass() const { return D.Passes[Done % D.Passes.size()]; }

  /// From a request to the acknowledgement of its results.
  double roundTrip(size_t Place) const {
    return 2 * D.Nodes[Place].memory_latency + 1 + D.Latency;
  }

  /// When the pass lets the halos on one side move.
  double released(size_t Place, Side Which) const {
    const Slab &S = Slabs[Place];
    return Devices[Place].Now.at(Which == Left ? S.Head : S.Beats - 1) +
           roundTrip(Place) + 2;
  }

  void startPass(size_t Place) {
    DeviceState &Each = Devices[Place];
    const Slab &S = Slabs[Place];
    Timeline Next;
    Next.hold(0, Each.Now.at(S.Beats - 1) + 1);
    Next.hold(0, Each.Exchanged[Left]);
    Next.follow(Each.Now, S.Lead, S.Beats, roundTrip(Place) + 1);
    Next.hold(S.Tail, Each.Exchanged[Right]);
    Each.Now = Next;
    Each.Moving[Left].clear();
  }

  /// The streams get the bandwidth that the halos leave.
  void yieldToHalos(size_t Place) {
    DeviceState &Each = Devices[Place];
    std::vector<Traffic> All = Each.Moving[Left];
    All.insert(All.end(), Each.Moving[Right].begin(), Each.Moving[Right].end());
    std::set<double> Changes;
    for (const Traffic &T : All)
      Changes.insert({T.From, T.To});
    double From = 0;
    for (const double To : Changes) {
      double Spare = D.Nodes[Place].memory_bandwidth;
      for (const Traffic &T : All)
        Spare -= T.From <= From && To <= T.To ? T.Bytes : 0;
      if (const double Rate = Spare / (pass().Bytes * D.Nodes[Place].par);
          Rate < 1 - 1e-9)
        Each.Now.slow(From, To, std::max(Rate, 0.0));
      From = To;
    }
  }

  /// Between a device and its left neighbour.
  void exchange(size_t Place) {
    Devices[Place - 1].Exchanged[Right] = released(Place - 1, Right);
    Devices[Place - 1].Moving[Right].clear();
    Devices[Place].Exchanged[Left] = released(Place, Left);
    transfer(Place - 1, Place);
    transfer(Place, Place - 1);
  }

  void transfer(size_t From, size_t To) {
    const Side Out = From < To ? Right : Left, In = From < To ? Left : Right;
    const Node &Link = D.Nodes[std::min(From, To)];
    const Halo &H = Slabs[From].Sent[Out];
    double Words = 0;
    for (size_t Place = 0; Place < D.Writes.size(); ++Place)
      if (pass().Exchanges[Place])
        Words += H.Rows *
                 runtime::ceilDiv(H.Length * D.Writes[Place].Bytes, D.LinkWord);
    if (!Words)
      return;

    const double Ways = Slabs[To].Sent[In].Rows ? 2 : 1;
    const double Bandwidth = std::min({1.0 * D.LinkWord, Link.link_bandwidth,
                                       D.Nodes[From].memory_bandwidth / Ways,
                                       D.Nodes[To].memory_bandwidth / Ways});
    const double Pace = D.LinkWord / Bandwidth;
    const double Asked = released(From, Out);
    const double Leaves = Asked + D.Nodes[From].memory_latency;
    const double Comes = Leaves + Link.link_latency;
    const double Taken = std::max(Comes, released(To, In));
    const double Written =
        Taken + Pace * (Words - 1) + D.Nodes[To].memory_latency + 2;
    // What the link has no room for leaves only as the rest is taken.
    const double Early = std::min<double>(Words, capacityOf(Link));
    double Sent = Leaves + Pace * (Words - 1);
    if (Words > Early)
      Sent = std::max(Sent, Taken + Pace * (Words - 1 - Early) + 1);

    DeviceState &Sender = Devices[From], &Receiver = Devices[To];
    Sender.Exchanged[Out] = std::max(Sender.Exchanged[Out], Sent + 2);
    Receiver.Exchanged[In] = std::max(Receiver.Exchanged[In], Written);
    const double Read = std::min(Words, Early + queueOf(D.Nodes[From]));
    const double Resumes = std::max(Taken, Asked + Pace * Read);
    Sender.Moving[Out].push_back({Asked, Asked + Pace * Read, Bandwidth});
    Sender.Moving[Out].push_back(
        {Resumes, Resumes + Pace * (Words - Read), Bandwidth});
    Receiver.Moving[In].push_back({Taken, Taken + Pace * Words, Bandwidth});

    const double Start = Receiver.Now.at(0);
    Result.Halos[To][In] = {
        Comes - Start, Taken - Comes, Written - Start,
        static_cast<double>(Slabs[To].Beats +
                            (In == Right ? Slabs[To].Tail : 0))};
  }

  const Design &D;
  std::span<const Slab> Slabs;
  std::vector<DeviceState> Devices;
  Int Done = 0;
};

} // namespace

Schedule schedule(const Design &D, std::span<const Slab> Slabs, Int Steps) {
  // The devices soon fall into step, and every step then takes as long.
  constexpr Int Settled = 250;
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
