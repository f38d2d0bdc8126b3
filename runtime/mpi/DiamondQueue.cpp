// Runs a rank's diamonds on its threads. The calling thread alone talks to MPI,
// between the fronts of its own tiles, and any thread packs.
#include "base/Machine.h"
#include "core/Team.h"
#include "mpi/DiamondWalk.h"
#include "mpi/Parcel.h"
#include "tiling/ReadyQueue.h"

#include <mutex>

namespace stencilc::runtime::mpi {
namespace {

/// A seam's zone, as it passes to and fro.
struct Zone {
  enum Phase { Held, Packing, Packed, Sending, Receiving, Unpacking, Closed };
  Phase Now = Closed;
  Int Row = 0; ///< Of the tile whose results are on their way.
  Shipment Contents;
  Pending Moving;
  Int Taken = 0, Copied = 0; ///< Stretches.
};

struct Tile {
  Int Row = 0; ///< The next one to finish.
  bool Queued = false;
};

using tiling::Task;

class Queue {
public:
  Queue(const Territory &T, const Diamonds &D, const Cluster &Ranks,
        int Threads, Range Steps)
      : T(T), D(D), Ranks(Ranks), Threads(Threads), Steps(Steps),
        LastRow(ceilDiv(Steps.size(), D.Height)),
        Separators(placeSeparators(T, D)), Tiles(Separators.size() - 1),
        Wavefronts(wavefrontsOf(D)),
        // Threads share tiles if a row has too few (Malas et al.'s MWD).
        Ready(Tiles.size(),
              D.FrontCount ? ceilDiv(Threads, Tiles.size() / 2) : 1) {
    for (size_t Number = 0; Number < Tiles.size(); ++Number) {
      Tiles[Number].Row = Number % 2;
      Remaining += (LastRow - Tiles[Number].Row) / 2 + 1;
    }
    if (T.Seams[0].Peer >= 0)
      Zones[0].Now = Zone::Held;
    if (T.Seams[1].Peer >= 0)
      expect(1, 0);
    for (size_t Number = 0; Number < Tiles.size(); ++Number)
      offer(Number);
  }

  void run(Tally &Spent) {
    const std::thread::id Caller = std::this_thread::get_id();
    onTeam(*T.Own.Inst.Region, Threads, [&](int Thread) {
      const double Start = secondsNow();
      Worker Me{std::this_thread::get_id() == Caller,
                {T, D, Wavefronts, Steps, Thread}};
      work(Me);
      Me.Spent.Idle =
          secondsNow() - Start - Me.Spent.Computing - Me.Spent.Communicating;
      const std::lock_guard Lock(Mutex);
      Spent += Me.Spent;
    });
  }

private:
  struct Worker {
    bool Talks;
    DiamondWalk Walk;
    Tally Spent{};
  };

  int tileAt(int Side) const { return Side ? Tiles.size() - 1 : 0; }

  void fill(int Side, Int Row, bool Sends) {
    const Seam &S = T.Seams[Side];
    const Range Rows = D.zoneAt(Side ? T.Rows.Hi : T.Rows.Lo);
    const Range Changed = DiamondWalk::stepsOf(Row, D.Height, Steps);
    Transfer Next{S.Peer, (Side == 1) == Sends ? Upwards : Downwards, Sends};
    if (S.Beyond && Side == 0)
      Next.Contents.addWritten(S.Beyond->J, Rows + -S.Shift, Changed);
    Next.Contents.addWritten(T.Own.J, Rows, Changed);
    if (S.Beyond && Side == 1)
      Next.Contents.addWritten(S.Beyond->J, Rows + -S.Shift, Changed);
    Zone &Z = Zones[Side];
    Z.Row = Row;
    Z.Taken = Z.Copied = 0;
    Z.Contents.prepare(std::move(Next));
  }

  /// Asks for the results of the neighbour's tile in a row, if there is one.
  void expect(int Side, Int Row) {
    Zone &Z = Zones[Side];
    Z.Now = Row > LastRow ? Zone::Closed : Zone::Receiving;
    if (Row > LastRow)
      return;
    fill(Side, Row, false);
    Z.Contents.post(Ranks.Ranks, Z.Moving);
  }

  /// Moves a zone on if all its stretches are copied.
  void settle(int Side) {
    Zone &Z = Zones[Side];
    if (Z.Copied < Z.Contents.stretches())
      return;
    Z.Now = Z.Now == Zone::Packing ? Zone::Packed
            : Z.Row == LastRow     ? Zone::Closed
                                   : Zone::Held;
    offer(tileAt(Side));
  }

  /// Queues a tile if all that it waits for is done. One at a seam goes first,
  /// so that its zone travels while the rest of the row is computed.
  void offer(int Number) {
    if (Number < 0 || Number >= std::ssize(Tiles))
      return;
    Tile &Next = Tiles[Number];
    bool AtSeam = false;
    if (Next.Queued || Next.Row > LastRow)
      return;
    for (const int Side : {0, 1}) {
      const bool Outermost = Number == tileAt(Side);
      AtSeam |= Outermost && T.Seams[Side].Peer >= 0;
      if (Outermost ? T.Seams[Side].Peer >= 0 && Zones[Side].Now != Zone::Held
                    : Tiles[Number + 2 * Side - 1].Row < Next.Row)
        return;
    }
    Next.Queued = true;
    Ready.push(Number, AtSeam);
  }

  void finish(int Number) {
    Tile &Done = Tiles[Number];

    for (const int Side : {0, 1})
      if (Number == tileAt(Side) && T.Seams[Side].Peer >= 0) {
        fill(Side, Done.Row, true);
        Zones[Side].Now = Zone::Packing;
        settle(Side);
      }
    Done.Row += 2;
    Done.Queued = false;
    --Remaining;
    offer(Number - 1);
    offer(Number + 1);
  }

  /// Starts and completes messages. The mutex is held.
  void talk(Worker &Me) {
    const Stopwatch Timing(Me.Spent.Communicating);
    for (const int Side : {0, 1}) {
      Zone &Z = Zones[Side];
      if (Z.Now == Zone::Packed) {
        Z.Contents.post(Ranks.Ranks, Z.Moving);
        Me.Spent.count(Z.Contents.bytes());
        Z.Now = Zone::Sending;
      }
      if (Z.Now == Zone::Sending && arrived(Z))
        expect(Side, Z.Row + 1);
      if (Z.Now == Zone::Receiving && arrived(Z)) {
        Z.Now = Zone::Unpacking;
        settle(Side);
      }
    }
  }

  /// MPI may copy a whole message in this call, so the others go on meanwhile.
  bool arrived(Zone &Z) {
    Mutex.unlock();
    const bool Done = Z.Moving.done();
    Mutex.lock();
    return Done;
  }

  /// Packs or unpacks a stretch, if one is waiting. The mutex is held.
  bool copy(Worker &Me) {
    for (const int Side : {0, 1}) {
      Zone &Z = Zones[Side];
      if ((Z.Now != Zone::Packing && Z.Now != Zone::Unpacking) ||
          Z.Taken == Z.Contents.stretches())
        continue;
      const Stopwatch Timing(Me.Spent.Communicating);
      const Int Stretch = Z.Taken++;
      Mutex.unlock();
      Z.Contents.copy(Stretch);
      Mutex.lock();
      ++Z.Copied;
      settle(Side);
      return true;
    }
    return false;
  }

  void poll(Worker &Me) {
    if (!Me.Talks)
      return;
    const std::lock_guard Lock(Mutex);
    talk(Me);
  }

  void compute(Worker &Me, const Task &Work, Int Row) {
    constexpr double BetweenPolls = 50e-6;
    const Int Positions =
        Me.Walk.begin({Separators[Work.Tile], Separators[Work.Tile + 1]}, Row,
                      Work.Share, Ready.shares());
    double Polled = secondsNow();
    Ready.advance(Work);
    for (Int Position = 0; Position < Positions; ++Position) {
      for (Patience Waiting; Work.Share > 0 && !Ready.mayRun(Work, Position);
           poll(Me))
        Waiting.pause();
      const double Start = secondsNow();
      Me.Walk.run(Position);
      Ready.advance(Work);
      const double End = secondsNow();
      Me.Spent.Computing += End - Start;
      if (End - Polled > BetweenPolls) {
        poll(Me);
        Polled = End;
      }
    }
  }

  void work(Worker &Me) {
    Patience Waiting;
    std::unique_lock Lock(Mutex);
    while (Remaining > 0 || Zones[0].Now != Zone::Closed ||
           Zones[1].Now != Zone::Closed) {
      if (Me.Talks)
        talk(Me);
      if (copy(Me)) {
        Waiting.reset();
      } else if (Ready.hasTaskFor(Offered)) {
        const Task Next = Ready.take(Offered);
        const Int Row = Tiles[Next.Tile].Row;
        Lock.unlock();
        compute(Me, Next, Row);
        Lock.lock();
        if (Ready.finish(Next))
          finish(Next.Tile);
        Waiting.reset();
      } else {
        Lock.unlock();
        Waiting.pause();
        Lock.lock();
      }
    }
  }

  const Territory &T;
  const Diamonds &D;
  const Cluster &Ranks;
  int Threads;
  Range Steps;
  Int LastRow;
  std::vector<Int> Separators;

  std::mutex Mutex; ///< For all below.
  std::vector<Tile> Tiles;
  const std::vector<tiling::TileDimension> Wavefronts;
  tiling::ReadyQueue Ready;
  Task Offered; ///< All of a rank's threads form one group.
  Int Remaining = 0;
  std::array<Zone, 2> Zones;
};

} // namespace

void runDiamonds(const Territory &T, const Diamonds &D, const Cluster &Ranks,
                 int Threads, Int First, Int Count, Tally &Spent) {
  Queue(T, D, Ranks, Threads, {First, First + Count}).run(Spent);
}

} // namespace stencilc::runtime::mpi
