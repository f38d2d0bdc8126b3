#include "packed/PackedTile.h"

#include <cstdlib>

namespace stencilc::runtime {

using tiling::TileBox;

PackedTile::PackedTile(const PackedStep &Step, const tiling::Tiling &T,
                       Int Height, int Thread, bool OnlyUpdates)
    : Step(Step), T(T), Thread(Thread), Places(Step.Homes.size(), -1),
      Block(Step.Inst.Block) {
  if (OnlyUpdates && !Step.Inst.Kernels.Loops.empty())
    Fuser.emplace(Step.Inst, Block, Thread, Step.AlignedColumn);
  const stencilc_region &Region = *Step.Inst.Region;
  // Along each periodic axis, a box may lie in three periods.
  size_t Parts = Height;
  for (const int Dimension : T.PeriodicDimension)
    Parts *= Dimension >= 0 ? 3 : 1;
  for (const PackedArray &Each : Step.Arrays) {
    Places[Each.Number] = Footprints.size();
    Footprints.push_back({{Region.axes, Parts * Each.Groups},
                          {Region.axes, Parts * Each.Groups}});
  }
  Rings.reserve(Step.Arrays.size());
  for (int Phase = 0; Phase < Region.period; ++Phase)
    for (int Buffer = 0; Buffer < Region.buffer_count; ++Buffer)
      Views.push_back(Step.Homes[Step.arrayOf(Buffer, Phase)]);
}

size_t PackedTile::mostBytes(const PackedStep &Step, const tiling::Tiling &T,
                             Int Height) {
  const tiling::IterationSpace &Space = Step.Inst.Space;
  Box Hull = {{0, 0, 0}, {1, 1, 1}};
  for (int Axis = 0; Axis < Space.axes(); ++Axis)
    Hull.hi[Axis] = mostExtent(Space, T, Axis, Height);
  const tiling::TileDimension &Front = T.Wavefronts[0];
  const Int Depth =
      Front.Span + tiling::mostLag(Front.Plane, Space.stages(), Height);
  size_t Bytes = 0;
  for (const PackedArray &Each : Step.Arrays)
    Bytes += Ring(Step, Each, Hull, Depth).bytes();
  return Bytes;
}

/// Finds the elements to copy, in unrolled coordinates. One that is written
/// before it is read need not be packed.
void PackedTile::survey(std::span<const TileBox> Boxes, Int FirstStep) {
  Hull = {};
  Lags = {};
  for (auto &[Packed, Unpacked] : Footprints) {
    Packed.clear();
    Unpacked.clear();
  }
  for (const TileBox &Whole : Boxes) {
    const Int Lag =
        tiling::offsetOf(T.Wavefronts[0].Plane, Whole.Step, Whole.Stage);
    Lags = hullOf(Lags, {Lag, Lag + 1});
    const Int At = FirstStep + Whole.Step;
    const auto Add = [&](Box Points, const Shifts &Shift) {
      for (int Axis = 0; Axis < MaxAxes; ++Axis)
        Points = shifted(Points, Axis, Shift[Axis]);
      Hull = hullOf(Hull, Points);
      for (const AccessGroup &Group : Step.Groups[Whole.Stage]) {
        auto &[Packed, Unpacked] =
            Footprints[Places[Step.arrayOf(Group.Buffer, At)]];
        const Box Elements = Group.imageOf(Points);
        if (Step.Packing.buffers[Group.Buffer].is_partly_stored ||
            !(Group.Stores || Unpacked.surelyHolds(Elements)))
          Packed.add(Elements);
        if (Group.Stores)
          Unpacked.add(Elements);
      }
    };
    const tiling::IterationSpace &Space = Step.Inst.Space;
    forEachWrapped(Space, T, Whole.Points, Space.domainAt(Whole.Stage, At),
                   Add);
  }
  for (auto &[Packed, Unpacked] : Footprints) {
    Packed.finish();
    Unpacked.finish();
  }
}

void PackedTile::layOut(std::span<char> Memory) {
  Rings.clear();
  for (const PackedArray &Each : Step.Arrays) {
    Ring &Own = Rings.emplace_back(Step, Each, Hull,
                                   T.Wavefronts[0].Span + Lags.size() - 1);
    if (Own.bytes() > Memory.size())
      std::abort(); // `mostBytes` is wrong.
    Own.placeAt(Memory.data());
    Memory = Memory.subspan(Own.bytes());
  }
}

void PackedTile::pack(size_t Place, Range Planes) {
  const int Number = Step.Arrays[Place].Number;
  const stencilc_packed_buffer &Kind = Step.Packing.buffers[Number];
  const auto Copy = [&](Box Elements, const Shifts &Shift) {
    if (Kind.is_twin)
      Elements = forEachOutside(
          Elements, Step.Inst.Space.Domains[Kind.twin_stage],
          [&](const Box &Part) {
            Rings[Place].pack(successorOf(*Step.Inst.Region, Number), Part,
                              Shift);
          });
    if (!isEmpty(Elements))
      Rings[Place].pack(Number, Elements, Shift);
  };
  Footprints[Place].Packed.forEachPart(Planes, [&](const Box &Part) {
    forEachWrapped(Step.Inst.Space, T, Part, Anywhere, Copy);
  });
}

void PackedTile::unpack(size_t Place, Range Planes) {
  Footprints[Place].Unpacked.forEachPart(Planes, [&](const Box &Part) {
    forEachWrapped(Step.Inst.Space, T, Part, Anywhere,
                   [&](const Box &Elements, const Shifts &Shift) {
                     Rings[Place].unpack(Elements, Shift);
                   });
  });
}

void PackedTile::finishBoxes() {
  if (Fuser)
    Fuser->finish();
}

/// `Oldest` is the first plane of points that remains to be computed.
void PackedTile::pointKernels(Int Oldest, const Shifts &Shift) {
  finishBoxes();
  const int Count = Places.size();
  for (size_t Entry = 0; Entry < Views.size(); ++Entry)
    if (const int Place = Places[Step.arrayOf(Entry % Count, Entry / Count)];
        Place >= 0)
      Views[Entry] =
          Rings[Place].view(Oldest + Step.Arrays[Place].Reach.lo[0], Shift);
  Block.arrays = Views.data();
}

void PackedTile::run(tiling::TileWalker &Walker, Int FirstStep,
                     std::span<char> Memory, TileKernel Compute) {
  survey(Walker.boxes(), FirstStep);
  if (isEmpty(Hull))
    return;
  layOut(Memory);
  const tiling::IterationSpace &Space = Step.Inst.Space;
  const bool Wraps = std::ranges::max(T.PeriodicDimension) >= 0;
  const auto Run = [&](Int At, int Stage, const Box &Points) {
    if (Fuser)
      Fuser->add(At, Stage, Points);
    else
      Compute(Step.Inst, Block, At, Stage, Points, Thread);
  };
  const Int Positions = Walker.begin(0, 1);
  for (Int Position = 0; Position < Positions; ++Position) {
    const Range Front = Walker.frontAt(Position);
    const Range Leading = Front + -Lags.Lo, Trailing = Front + (1 - Lags.Hi);
    for (size_t Place = 0; Place < Rings.size(); ++Place) {
      const Range Planes = Leading + (Step.Arrays[Place].Reach.hi[0] - 1);
      pack(Place, {Position ? Planes.Lo : -Unbounded, Planes.Hi});
    }
    Shifts Pointed{};
    pointKernels(Trailing.Lo, Pointed);
    Walker.run(Position, [&](const TileBox &Next) {
      const Int At = FirstStep + Next.Step;
      if (!Wraps)
        return Run(At, Next.Stage, Next.Points);
      forEachWrapped(Space, T, Next.Points, Space.domainAt(Next.Stage, At),
                     [&](const Box &Points, const Shifts &Shift) {
                       if (Shift != Pointed)
                         pointKernels(Trailing.Lo, Pointed = Shift);
                       Run(At, Next.Stage, Points);
                     });
    });
    finishBoxes();
    for (size_t Place = 0; Place < Rings.size(); ++Place) {
      const Range Planes = Trailing + Step.Arrays[Place].Reach.lo[0];
      unpack(Place,
             {Planes.Lo, Position + 1 < Positions ? Planes.Hi : Unbounded});
    }
  }
}

} // namespace stencilc::runtime
