#include "packed/InterleavedStrips.h"

#include "core/Team.h"
#include "packed/Copy.h"
#include "packed/Interleaving.h"
#include "packed/TileMemory.h"

namespace stencilc::runtime {
namespace {

class Strips {
public:
  Strips(const TiledRun &Run, const PackedStep &Step)
      : Run(Run), Step(Step), Columns(rangeOf(Step.Inst.Space.Hull, 0)),
        Count(ceilDiv(Columns.size(), Run.Setting.Tile[1])),
        Slope(std::max(1LL, Step.Slopes[0])) {
    // Every trapezoid keeps at least half of its width.
    Height = std::clamp(Columns.size() / Count / (4 * Slope), 1LL,
                        std::min(Run.Setting.Tile[0], Run.Steps.size()));
    Vectors = ceilDiv(Columns.size(), Count * Step.Lanes) + 2 * ghosts() + 2;
  }

  Int height() const { return Height; }
  Int count() const { return Count; }
  size_t bytes() const {
    size_t Bytes = 0;
    for (const PackedArray &Each : Step.Arrays)
      Bytes += bytesOf(Each);
    return Bytes;
  }

  void runTrapezoid(Int Number, Range Steps, char *Memory,
                    std::span<stencilc_array> Views) const;
  void runTriangle(Int Number, Range Steps) const;

private:
  Int edge(Int Number) const {
    return Columns.Lo + Columns.size() * Number / Count;
  }
  Int ghosts() const { return Slope * Height; }
  Int bytesOf(const PackedArray &Array) const {
    return oddLines(Vectors * Step.Lanes * Array.ElementSize);
  }
  void runInPlace(Int At, Range Points) const;
  void runFlank(Int Apex, Range Steps) const;
  void runWavefront(Range Core, Range Steps, Int Composed,
                    std::span<const stencilc_array> Views) const;
  void copy(bool Unpacks, const Interleaving &Parts, Range Base, Range Steps,
            std::span<const stencilc_array> Rows) const;

  const TiledRun &Run;
  const PackedStep &Step;
  const Range Columns;
  const Int Count, Slope;
  Int Height = 1, Vectors = 0;
};

/// The first steps are the widest, so they access all that the trapezoid does.
void Strips::copy(bool Unpacks, const Interleaving &Parts, Range Base,
                  Range Steps, std::span<const stencilc_array> Rows) const {
  for (const PackedArray &Each : Step.Arrays) {
    Range Elements;
    for (Int Level = 0;
         Level < std::min<Int>(Steps.size(), Step.Inst.Region->period); ++Level)
      for (const AccessGroup &Group : Step.Groups[0])
        if (Group.Stores == Unpacks &&
            Step.arrayOf(Group.Buffer, Steps.Lo + Level) == Each.Number) {
          const Range Points = widened(Base, -Slope * Level);
          Elements = hullOf(Elements, {Points.Lo + Group.Offsets.lo[0],
                                       Points.Hi + Group.Offsets.hi[0] - 1});
        }
    const stencilc_array &Home = Step.Homes[Each.Number];
    const OwnRow Own{reinterpret_cast<uintptr_t>(Home.origin) + Home.row_offset,
                     Home.stride[0], Each.ElementSize, 8 * CacheLine};
    if (Unpacks)
      Parts.unpack(Rows[Each.Number].origin, Own, Elements);
    else
      Parts.pack(Rows[Each.Number].origin, Own, Elements);
  }
}

/// `Views` has room for each buffer in each phase, and once more.
void Strips::runTrapezoid(Int Number, Range Steps, char *Memory,
                          std::span<stencilc_array> Views) const {
  const stencilc_region &Region = *Step.Inst.Region;
  const int Buffers = Region.buffer_count;
  const Range Base = {edge(Number), edge(Number + 1)};
  const Int Narrowing = Slope * (Steps.size() - 1);
  const Interleaving Parts(widened(Base, -Narrowing), Step.Lanes, ghosts());
  const std::span Rows = Views.last(Buffers);
  std::ranges::copy(Step.Homes, Rows.begin());
  for (const PackedArray &Each : Step.Arrays) {
    Rows[Each.Number].origin =
        Memory + ghosts() * Step.Lanes * Each.ElementSize;
    Memory += bytesOf(Each);
  }
  for (int Entry = 0; Entry < Region.period * Buffers; ++Entry)
    Views[Entry] = Rows[Step.arrayOf(Entry % Buffers, Entry / Buffers)];
  copy(false, Parts, Base, Steps, Rows);

  if (!Step.Packing.composed ||
      Steps.size() < STENCILC_COMPOSED + Region.period) {
    runWavefront({0, Parts.length()}, Steps, 0, Views);
    return copy(true, Parts, Base, Steps, Rows);
  }
  // Only the last steps leave all their values in the rows. But the triangles
  // need those of each step along the sides, so the flanks run in place too.
  const Range Early = {Steps.Lo, Steps.Hi - Region.period};
  const Range Top = widened(Base, -Slope * Early.size());
  runFlank(Top.Lo, Early);
  runFlank(Top.Hi, Early);
  runWavefront({0, Parts.length()}, Steps,
               Early.size() - Early.size() % STENCILC_COMPOSED, Views);
  copy(true, Parts, Top, {Early.Hi, Steps.Hi}, Rows);
}

/// Keeps a block of vectors in the cache for all the steps, of which the first
/// `Composed` are taken several at once. The last step computes `Core`.
void Strips::runWavefront(Range Core, Range Steps, Int Composed,
                          std::span<const stencilc_array> Views) const {
  const stencilc_region &Region = *Step.Inst.Region;
  // Composed steps can wait for the second cache.
  const Int Depth =
      ceilDiv(std::max(1LL, Run.Setting.Wavefront[0]), Step.Lanes) *
      (Composed ? 4 : 1);
  const Range Lowest = widened(Core, Slope * (Steps.size() - 1));
  stencilc_block Block = Step.Inst.Block;
  for (Int Front = Lowest.Lo; Front < Lowest.Hi; Front += Depth)
    for (Int Level = 0, Taken; Level < Steps.size(); Level += Taken) {
      Taken = Level < Composed ? STENCILC_COMPOSED : 1;
      const Range Own = (Range{Front, Front + Depth} + -Slope * Level) &
                        widened(Lowest, -Slope * (Level + Taken - 1));
      if (Own.empty())
        continue;
      const Int At = Steps.Lo + Level;
      Block.arrays = &Views[At % Region.period * Region.buffer_count];
      const stencilc_work Work = {
          At,
          {{Own.Lo * Step.Lanes, 0, 0}, {Own.Hi * Step.Lanes, 1, 1}},
          0,
          nullptr,
          nullptr};
      if (Taken > 1)
        Step.Packing.composed(&Block, &Work);
      else
        runKernel(Step.Inst, Block, *Step.Inst.update(0), Work);
    }
}

void Strips::runInPlace(Int At, Range Points) const {
  runKernel(Run.Inst, Run.Block, *Run.Inst.update(0),
            {At, {{Points.Lo, 0, 0}, {Points.Hi, 1, 1}}, 0, nullptr, nullptr});
}

/// An upright triangle. Unpacking overwrites its inner half.
void Strips::runFlank(Int Apex, Range Steps) const {
  for (Int At = Steps.Lo; At < Steps.Hi; ++At)
    runInPlace(At, widened({Apex, Apex}, Slope * (Steps.Hi - At)));
}

void Strips::runTriangle(Int Number, Range Steps) const {
  for (Int Level = 1; Level < Steps.size(); ++Level)
    runInPlace(Steps.Lo + Level,
               widened({edge(Number), edge(Number)}, Slope * Level) & Columns);
}

} // namespace

Int runStrips(const TiledRun &Run, const PackedStep &Step) {
  const Strips All(Run, Step);
  const int Threads = std::min<Int>(Run.Setting.Threads, All.count());
  TileMemory Memory(All.bytes(), Threads, packingLimit(Run.Inst));
  const stencilc_region &Region = *Step.Inst.Region;
  std::vector Views(Threads,
                    std::vector<stencilc_array>((Region.period + size_t{1}) *
                                                Region.buffer_count));
  const Int Bands = ceilDiv(Run.Steps.size(), All.height());
  for (Int Band = 0; Band < Bands; ++Band) {
    const Range Steps = Range{Run.Steps.size() * Band / Bands,
                              Run.Steps.size() * (Band + 1) / Bands} +
                        Run.Steps.Lo;
    std::atomic<Int> Trapezoids = 0, Triangles = 0;
    Memory.releaseClaims();
    onTeam(*Run.Inst.Region, Threads, [&](int Thread) {
      char *const Own = Memory.claim();
      for (Int Next = Trapezoids++; Next < All.count(); Next = Trapezoids++)
        All.runTrapezoid(Next, Steps, Own, Views[Thread]);
    });
    onTeam(*Run.Inst.Region, Threads, [&](int) {
      for (Int Next = Triangles++; Next <= All.count(); Next = Triangles++)
        All.runTriangle(Next, Steps);
    });
  }
  return Run.Steps.size();
}

} // namespace stencilc::runtime
