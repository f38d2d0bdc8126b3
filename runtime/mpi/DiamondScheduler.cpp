// Runs a rank's diamonds on its threads. Only the calling thread calls MPI,
// which it does between the wavefronts of its own tiles. Any thread packs
// messages.
#include "base/Machine.h"
#include "core/Team.h"
#include "mpi/DiamondBoxes.h"
#include "mpi/HaloExchanger.h"
#include "tiling/ReadyQueue.h"
#include "tiling/TileWalker.h"

#include <mutex>

namespace stencilc::runtime::mpi {
namespace {

/// The halo around an interface, which the two ranks own in turn.
struct InterfaceHalo {
  enum Phase { Owned, Packing, Packed, Sending, Receiving, Unpacking, Closed };
  Phase State = Closed;
  Int Row = 0; ///< The row of tiles whose results are in transit.
  Message Contents;
  RequestSet InFlight;
  /// The blocks that threads have begun to copy, and have finished.
  Int Taken = 0, Copied = 0;
};

struct Tile {
  Int Row = 0; ///< The next one to finish.
  bool Queued = false;
};

using tiling::Task;

class DiamondScheduler {
public:
  DiamondScheduler(const Subdomain &Sub, const Diamonds &D,
                   const Cluster &Ranks, int Threads, Range Steps)
      : Sub(Sub), D(D), Ranks(Ranks), Threads(Threads), Steps(Steps),
        LastRow(ceilDiv(Steps.size(), D.Height)),
        Separators(placeSeparators(Sub, D)), Boxes(Sub, D, Steps),
        Tiles(Separators.size() - 1), Wavefronts(wavefrontsOf(Sub, D)),
        // Threads share tiles if a row has too few (Malas et al.'s MWD).
        Ready(Tiles.size(),
              D.WavefrontCount ? ceilDiv(Threads, Tiles.size() / 2) : 1) {
    for (size_t Number = 0; Number < Tiles.size(); ++Number) {
      Tiles[Number].Row = Number % 2;
      Remaining += (LastRow - Tiles[Number].Row) / 2 + 1;
    }
    if (Sub.Interfaces[0].Peer >= 0)
      Halos[0].State = InterfaceHalo::Owned;
    if (Sub.Interfaces[1].Peer >= 0)
      postReceive(1, 0);
    for (size_t Number = 0; Number < Tiles.size(); ++Number)
      enqueueIfReady(Number);
  }

  void run(Statistics &Stats) {
    const std::thread::id Caller = std::this_thread::get_id();
    onTeam(*Sub.Own.Inst.Region, Threads, [&](int Thread) {
      const double Start = secondsNow();
      Worker Self{
          std::this_thread::get_id() == Caller, Thread, {Wavefronts, 0}};
      work(Self);
      Self.Stats.Idle = secondsNow() - Start - Self.Stats.Computing -
                        Self.Stats.Communicating;
      const std::lock_guard Lock(Mutex);
      Stats += Self.Stats;
    });
  }

private:
  struct Worker {
    bool CallsMpi;
    int Thread;
    tiling::TileWalker Walker;
    Statistics Stats{};
  };

  int tileAt(int Side) const { return Side ? Tiles.size() - 1 : 0; }

  void prepareMessage(int Side, Int Row, bool Sends) {
    const Interface &S = Sub.Interfaces[Side];
    const Range Rows = D.haloAt(Side ? Sub.Rows.Hi : Sub.Rows.Lo);
    const Range Changed = stepsOfRow(Row, D.Height, Steps);
    Transfer Next{S.Peer, (Side == 1) == Sends ? Upwards : Downwards, Sends};
    if (S.Neighbour && Side == 0)
      Next.Contents.addWritten(S.Neighbour->J, Rows + -S.Shift, Changed);
    Next.Contents.addWritten(Sub.Own.J, Rows, Changed);
    if (S.Neighbour && Side == 1)
      Next.Contents.addWritten(S.Neighbour->J, Rows + -S.Shift, Changed);
    InterfaceHalo &H = Halos[Side];
    H.Row = Row;
    H.Taken = H.Copied = 0;
    H.Contents.prepare(std::move(Next));
  }

  /// Posts the receive for the results of the neighbour's tile in a row of
  /// tiles, if there is such a row.
  void postReceive(int Side, Int Row) {
    InterfaceHalo &H = Halos[Side];
    H.State = Row > LastRow ? InterfaceHalo::Closed : InterfaceHalo::Receiving;
    if (Row > LastRow)
      return;
    prepareMessage(Side, Row, false);
    H.Contents.post(Ranks.Ranks, H.InFlight);
  }

  /// Takes a halo to its next state once all its blocks are packed or unpacked.
  void finishCopying(int Side) {
    InterfaceHalo &H = Halos[Side];
    if (H.Copied < H.Contents.blockCount())
      return;
    H.State = H.State == InterfaceHalo::Packing ? InterfaceHalo::Packed
              : H.Row == LastRow                ? InterfaceHalo::Closed
                                                : InterfaceHalo::Owned;
    enqueueIfReady(tileAt(Side));
  }

  /// Queues a tile if all that it waits for is done. A tile at an interface
  /// goes first, so that its halo travels while the rest of the row is
  /// computed.
  void enqueueIfReady(int Number) {
    if (Number < 0 || Number >= std::ssize(Tiles))
      return;
    Tile &Next = Tiles[Number];
    bool AtInterface = false;
    if (Next.Queued || Next.Row > LastRow)
      return;
    for (const int Side : {0, 1}) {
      const bool Outermost = Number == tileAt(Side);
      AtInterface |= Outermost && Sub.Interfaces[Side].Peer >= 0;
      if (Outermost ? Sub.Interfaces[Side].Peer >= 0 &&
                          Halos[Side].State != InterfaceHalo::Owned
                    : Tiles[Number + 2 * Side - 1].Row < Next.Row)
        return;
    }
    Next.Queued = true;
    Ready.push(Number, AtInterface);
  }

  void finish(int Number) {
    Tile &Done = Tiles[Number];

    for (const int Side : {0, 1})
      if (Number == tileAt(Side) && Sub.Interfaces[Side].Peer >= 0) {
        prepareMessage(Side, Done.Row, true);
        Halos[Side].State = InterfaceHalo::Packing;
        finishCopying(Side);
      }
    Done.Row += 2;
    Done.Queued = false;
    --Remaining;
    enqueueIfReady(Number - 1);
    enqueueIfReady(Number + 1);
  }

  /// Starts and completes messages. The mutex is held.
  void progressMessages(Worker &Self) {
    const Stopwatch Timing(Self.Stats.Communicating);
    for (const int Side : {0, 1}) {
      InterfaceHalo &H = Halos[Side];
      if (H.State == InterfaceHalo::Packed) {
        H.Contents.post(Ranks.Ranks, H.InFlight);
        Self.Stats.count(H.Contents.bytes());
        H.State = InterfaceHalo::Sending;
      }
      if (H.State == InterfaceHalo::Sending && arrived(H))
        postReceive(Side, H.Row + 1);
      if (H.State == InterfaceHalo::Receiving && arrived(H)) {
        H.State = InterfaceHalo::Unpacking;
        finishCopying(Side);
      }
    }
  }

  /// It releases the mutex, since MPI may copy a whole message in this call.
  bool arrived(InterfaceHalo &H) {
    Mutex.unlock();
    const bool Done = H.InFlight.done();
    Mutex.lock();
    return Done;
  }

  /// Packs or unpacks a block of a message, if one is waiting. The mutex is
  /// held.
  bool copyBlock(Worker &Self) {
    for (const int Side : {0, 1}) {
      InterfaceHalo &H = Halos[Side];
      if ((H.State != InterfaceHalo::Packing &&
           H.State != InterfaceHalo::Unpacking) ||
          H.Taken == H.Contents.blockCount())
        continue;
      const Stopwatch Timing(Self.Stats.Communicating);
      const Int Block = H.Taken++;
      Mutex.unlock();
      H.Contents.copy(Block);
      Mutex.lock();
      ++H.Copied;
      finishCopying(Side);
      return true;
    }
    return false;
  }

  void poll(Worker &Self) {
    if (!Self.CallsMpi)
      return;
    const std::lock_guard Lock(Mutex);
    progressMessages(Self);
  }

  void compute(Worker &Self, const Task &Work, Int Row) {
    constexpr double BetweenPolls = 50e-6;
    Boxes.list({Separators[Work.Tile], Separators[Work.Tile + 1]}, Row,
               Self.Walker.boxes());
    const Int Positions = Self.Walker.begin(Work.Share, Ready.shares());
    double Polled = secondsNow();
    Ready.advance(Work);
    for (Int Position = 0; Position < Positions; ++Position) {
      for (BackOff Waiting; Work.Share > 0 && !Ready.mayRun(Work, Position);
           poll(Self))
        Waiting.pause();
      const double Start = secondsNow();
      Self.Walker.run(Position, [&](const tiling::TileBox &Next) {
        Boxes.compute(Next, Self.Thread);
      });
      Ready.advance(Work);
      const double End = secondsNow();
      Self.Stats.Computing += End - Start;
      if (End - Polled > BetweenPolls) {
        poll(Self);
        Polled = End;
      }
    }
  }

  void work(Worker &Self) {
    BackOff Waiting;
    std::unique_lock Lock(Mutex);
    while (Remaining > 0 || Halos[0].State != InterfaceHalo::Closed ||
           Halos[1].State != InterfaceHalo::Closed) {
      if (Self.CallsMpi)
        progressMessages(Self);
      if (copyBlock(Self)) {
        Waiting.reset();
      } else if (Ready.hasTaskFor(Offered)) {
        const Task Next = Ready.take(Offered);
        const Int Row = Tiles[Next.Tile].Row;
        Lock.unlock();
        compute(Self, Next, Row);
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

  const Subdomain &Sub;
  const Diamonds &D;
  const Cluster &Ranks;
  int Threads;
  Range Steps;
  Int LastRow;
  std::vector<Int> Separators;
  const DiamondBoxes Boxes;

  std::mutex Mutex; ///< It guards all the members below.
  std::vector<Tile> Tiles;
  const std::vector<tiling::TileDimension> Wavefronts;
  tiling::ReadyQueue Ready;
  Task Offered; ///< All of a rank's threads form one group.
  Int Remaining = 0;
  std::array<InterfaceHalo, 2> Halos;
};

} // namespace

void runDiamonds(const Subdomain &Sub, const Diamonds &D, const Cluster &Ranks,
                 int Threads, Int First, Int Count, Statistics &Stats) {
  DiamondScheduler(Sub, D, Ranks, Threads, {First, First + Count}).run(Stats);
}

} // namespace stencilc::runtime::mpi
