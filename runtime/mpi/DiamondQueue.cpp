// Runs a rank's diamonds on its threads. The calling thread alone talks to MPI,
// between the fronts of its own tiles, and any thread packs.
#include "core/Machine.h"
#include "mpi/DiamondWalk.h"
#include "mpi/Parcel.h"
#include "tiles/Team.h"

#include <deque>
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
  int Unfinished = 0; ///< Slices.
};

struct Task {
  int Tile = 0, Slice = 0;
};

class Queue {
public:
  Queue(const Territory &T, const Diamonds &D, const Cluster &Ranks,
        int Threads, Range Steps)
      : T(T), D(D), Ranks(Ranks), Threads(Threads), Steps(Steps),
        LastRow(ceilDiv(Steps.size(), D.Height)),
        Separators(placeSeparators(T, D)), Tiles(Separators.size() - 1),
        // Threads share tiles if a row has too few (Malas et al.'s MWD).
        Slices(D.FrontCount ? ceilDiv(Threads, Tiles.size() / 2) : 1),
        Progress(Tiles.size() * Slices) {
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
    onTeam(*T.Own.R.Region, Threads, [&](int Thread) {
      const double Start = secondsNow();
      Worker Me{std::this_thread::get_id() == Caller, {T, D, Steps, Thread}};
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
    Next.Unfinished = Slices;
    for (int Slice = 0; Slice < Slices; ++Slice) {
      Progress[Number * Slices + Slice] = 0;
      Ready.insert(AtSeam ? Ready.begin() + Slice : Ready.end(),
                   {Number, Slice});
    }
  }

  void finish(int Number) {
    Tile &Done = Tiles[Number];
    if (--Done.Unfinished > 0)
      return;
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

  /// Slices go out in order, so the one that a slice follows is always running.
  void compute(Worker &Me, Task Work, Int Row) {
    constexpr double BetweenPolls = 50e-6;
    const Range Positions =
        Me.Walk.begin({Separators[Work.Tile], Separators[Work.Tile + 1]}, Row,
                      Work.Slice, Slices);
    std::atomic<Int> *Mine = &Progress[Work.Tile * Slices + Work.Slice];
    double Polled = secondsNow();
    for (Int Done = 0; Done < Positions.size(); *Mine = ++Done) {
      for (Patience Waiting; Work.Slice > 0 && Mine[-1] <= Done; poll(Me))
        Waiting.pause();
      const double Start = secondsNow();
      Me.Walk.run(Positions.Lo + Done);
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
      } else if (!Ready.empty()) {
        const Task Next = Ready.front();
        Ready.pop_front();
        const Int Row = Tiles[Next.Tile].Row;
        Lock.unlock();
        compute(Me, Next, Row);
        Lock.lock();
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

  std::mutex Mutex; ///< For all below but `Progress`.
  std::vector<Tile> Tiles;
  int Slices;
  std::vector<std::atomic<Int>> Progress; ///< Positions done, by slice.
  std::deque<Task> Ready;
  Int Remaining = 0;
  std::array<Zone, 2> Zones;
};

} // namespace

void runDiamonds(const Territory &T, const Diamonds &D, const Cluster &Ranks,
                 int Threads, Int First, Int Count, Tally &Spent) {
  Queue(T, D, Ranks, Threads, {First, First + Count}).run(Spent);
}

} // namespace stencilc::runtime::mpi
