#include "fpga/Simulator.h"

#include "fpga/Schedule.h"

#include <cstdint>
#include <cstring>
#include <deque>
#include <memory>
#include <random>
#include <utility>

namespace stencilc::fpga {
namespace {

struct Clock {
  Int Now = 0, LastMove = 0;
  int Stalls = 0;
  std::mt19937 Random;

  bool stalls() { return Stalls && static_cast<int>(Random() % 100) < Stalls; }
};

/// Limits a stream to `Rate` bytes a cycle.
struct Throttle {
  double Rate = 1;
  /// A throttle of lower priority that is charged for these bytes too.
  Throttle *Yielding = nullptr;
  double Credit = 0;

  void spend(size_t Count) {
    Credit -= static_cast<double>(Count);
    if (Yielding)
      Yielding->spend(Count);
  }
  void refill() { Credit = std::min(Credit + Rate, Rate); }
  bool isOpen() const { return Credit > 0; }
};

struct Beat {
  Bytes Data, Strobe;
  unsigned char Dest = 0;
  uint32_t User = 0;
  bool operator==(const Beat &) const = default;
};

/// One of a device's ports.
struct Port {
  Stream Shape;
  stencilc_fpga_port Pins{};
  Beat Offered{};       ///< By the device.
  bool Pending = false; ///< It was offered in the cycle before, and not taken.

  bool moves() const { return *Pins.tvalid && *Pins.tready; }

  /// Whether a beat leaves the device in this cycle. AXI4-Stream demands that
  /// one that is offered stays as it is until then.
  bool yields() {
    const bool Waited = std::exchange(Pending, *Pins.tvalid && !*Pins.tready);
    if (!*Pins.tvalid && !Waited)
      return false;
    const auto Copy = [](const void *From, size_t Size) {
      const auto *First = static_cast<const unsigned char *>(From);
      return Bytes(First, First + Size);
    };
    Beat Now{Copy(Pins.tdata, Shape.Data),
             Copy(Pins.tstrb, Shape.Strobed ? (Shape.Data + 7) / 8 : 0)};
    if (Shape.Dest)
      std::memcpy(&Now.Dest, Pins.tdest, Shape.Dest);
    if (Shape.User)
      std::memcpy(&Now.User, Pins.tuser, Shape.User);
    if (Waited && (!*Pins.tvalid || Now != Offered))
      throw Fault{"fpga-protocol"};
    Offered = std::move(Now);
    return !Pending;
  }
};

/// Takes beats from one port, and gives an answer to each at another, in order
/// and after a latency: a channel of a memory, or one way of a link.
struct Pipe {
  enum Kind { Read, Write, Link } Is;
  Port &In, &Out;
  Int Latency, Capacity;
  Throttle &Entry;
  Throttle *Exit = nullptr;
  Board &Owner;
  size_t Unit = 1; ///< The bytes that an address counts.
  struct Item {
    Int Due;
    Beat Content;
  };
  std::deque<Item> Queue{};
  bool Showing = false;
  Int ShownAt = 0;

  unsigned char *place(unsigned Array, uint32_t Address, size_t Size) const {
    if (Array >= Owner.Arrays.size() ||
        Address * Unit + Size > Owner.Arrays[Array].size())
      throw Fault{"fpga-address"};
    return &Owner.Arrays[Array][Address * Unit];
  }

  void drive(Clock &C) {
    *In.Pins.tready =
        std::ssize(Queue) < Capacity && Entry.isOpen() && !C.stalls();
    if (!Showing && !Queue.empty() && Queue.front().Due <= C.Now &&
        (!Exit || Exit->isOpen()) && !C.stalls()) {
      Showing = true;
      ShownAt = C.Now;
      show(Queue.front().Content);
    }
    *Out.Pins.tvalid = Showing;
  }

  // Memory is read as early and written as late as its ports allow, so that a
  // design which lacks a wait gives wrong results.
  void show(const Beat &B) const {
    if (Is != Write) {
      std::memcpy(Out.Pins.tdata, B.Data.data(), B.Data.size());
      return;
    }
    unsigned char *To = place(B.Dest, B.User, B.Data.size());
    for (size_t Byte = 0; Byte < B.Data.size(); ++Byte)
      if (B.Strobe[Byte / 8] >> Byte % 8 & 1)
        To[Byte] = B.Data[Byte];
  }

  void sample(Clock &C) {
    if (Out.moves()) {
      Queue.pop_front();
      Showing = false;
      C.LastMove = C.Now;
      if (Exit) {
        Exit->spend(Out.Shape.Data);
        Owner.Delay = std::max(Owner.Delay, C.Now - ShownAt);
      }
    }
    if (!In.yields())
      return;
    Beat B = std::move(In.Offered);
    if (Is == Read) {
      uint32_t Address = 0;
      std::memcpy(&Address, B.Data.data(), sizeof Address);
      const unsigned char *From = place(B.Dest, Address, Out.Shape.Data);
      B.Data.assign(From, From + Out.Shape.Data);
    }
    Entry.spend(B.Data.size());
    Queue.push_back({C.Now + Latency, std::move(B)});
    C.LastMove = C.Now;
  }
};

struct Device {
  const stencilc_fpga_model &Model;
  std::unique_ptr<void, void (*)(void *)> State;
  std::vector<Port> Ports{};
  bool Finished = false;

  Device(const Design &D, const Node &N, const Board &B)
      : Model(*N.model), State(nullptr, N.model->destroy) {
    const std::vector<Stream> Streams = streamsOf(D, N.par, B.Job.size());
    std::vector<stencilc_fpga_port> Pins(Streams.size());
    State.reset(Model.create(Pins.data()));
    for (size_t Place = 0; Place < Streams.size(); ++Place) {
      Ports.push_back({Streams[Place], Pins[Place]});
      *(Streams[Place].isInput() ? Pins[Place].tvalid : Pins[Place].tready) = 0;
    }
    Model.settle(State.get(), /*reset=*/1);
    Model.tick(State.get());
    std::memcpy(job().Pins.tdata, B.Job.data(), B.Job.size());
    *job().Pins.tvalid = *done().Pins.tready = 1;
  }

  Port &job() { return Ports[0]; }
  Port &done() { return Ports[1]; }
  Port &port(const std::string &Name) {
    return *std::ranges::find(Ports, Name,
                              [](const Port &P) { return P.Shape.Name; });
  }
};

class Cluster {
public:
  Cluster(const Design &D, std::span<Board> Boards, const RandomStalls &Asked)
      : D(D), Boards(Boards),
        Time{.Stalls = Asked.Stalls, .Random = std::mt19937(Asked.Seed)} {
    for (size_t Place = 0; Place < Boards.size(); ++Place) {
      Devices.emplace_back(D, D.Nodes[Place], Boards[Place]);
      attachMemory(Place);
      if (Place > 0) {
        attachLink(Place - 1, "right", Place, "left");
        attachLink(Place, "left", Place - 1, "right");
      }
    }
  }

  Int run() {
    while (!std::ranges::all_of(Devices, &Device::Finished)) {
      for (Throttle &T : Throttles)
        T.refill();
      for (Pipe &P : Pipes)
        P.drive(Time);
      for (Device &Each : Devices)
        Each.Model.settle(Each.State.get(), /*reset=*/0);
      for (Pipe &P : Pipes)
        P.sample(Time);
      for (size_t Place = 0; Place < Devices.size(); ++Place)
        tick(Devices[Place], Boards[Place]);
      if (++Time.Now - Time.LastMove > DeadlockCycles)
        throw Fault{"fpga-deadlock"};
    }
    return Time.Now;
  }

private:
  void tick(Device &Each, Board &B) {
    const bool Starts = Each.job().moves();
    Each.Finished |= Each.done().moves();
    bool Writes = false;
    for (size_t Place = 0; Place < D.Writes.size(); ++Place)
      Writes |= Each.Ports[2 * (1 + D.Reads.size() + Place)].moves();
    B.Busy += Writes;
    Each.Model.tick(Each.State.get());
    if (Starts)
      *Each.job().Pins.tvalid = 0;
  }

  void attachMemory(size_t Place) {
    const Node &N = D.Nodes[Place];
    // The halos' channels have priority for the memory's bandwidth.
    Throttle &Streams = Throttles.emplace_back(N.memory_bandwidth);
    Throttle &Halos = Throttles.emplace_back(N.memory_bandwidth, &Streams);
    Device &Each = Devices[Place];
    const auto Attach = [&](Pipe::Kind Is, const std::string &Name,
                            Throttle &Share, size_t Unit) {
      const bool Reads = Is == Pipe::Read;
      Pipes.push_back(
          {Is, Each.port("m_axis_" + Name + (Reads ? "_address" : "")),
           Each.port("s_axis_" + Name + (Reads ? "" : "_ack")),
           N.memory_latency, queueOf(N), Share, nullptr, Boards[Place], Unit});
    };
    const size_t Par = N.par;
    for (size_t C = 0; C < D.Reads.size(); ++C)
      Attach(Pipe::Read, "read" + std::to_string(C), Streams,
             D.Reads[C].Bytes * Par);
    for (size_t C = 0; C < D.Writes.size(); ++C)
      Attach(Pipe::Write, "write" + std::to_string(C), Streams,
             D.Writes[C].Bytes * Par);
    if (Boards.size() > 1)
      for (const std::string Side : {"left", "right"}) {
        Attach(Pipe::Read, Side + "_read", Halos, 1);
        Attach(Pipe::Write, Side + "_write", Halos, 1);
      }
    DeadlockCycles += N.memory_latency;
  }

  void attachLink(size_t From, const std::string &Out, size_t To,
                  const std::string &In) {
    const Node &N = D.Nodes[std::min(From, To)];
    Throttle &Entry = Throttles.emplace_back(N.link_bandwidth);
    Pipes.push_back({Pipe::Link, Devices[From].port("m_axis_" + Out + "_link"),
                     Devices[To].port("s_axis_" + In + "_link"), N.link_latency,
                     capacityOf(N), Entry,
                     &Throttles.emplace_back(N.link_bandwidth), Boards[To]});
    DeadlockCycles +=
        N.link_latency + static_cast<Int>(D.LinkWord / N.link_bandwidth);
  }

  const Design &D;
  std::span<Board> Boards;
  Clock Time;
  Int DeadlockCycles = 100000; ///< Idle cycles that mean a deadlock.
  std::deque<Device> Devices;
  std::deque<Throttle> Throttles;
  std::vector<Pipe> Pipes;
};

} // namespace

Int simulate(const Design &D, std::span<Board> Boards,
             const RandomStalls &Asked) {
  return Cluster(D, Boards, Asked).run();
}

} // namespace stencilc::fpga
