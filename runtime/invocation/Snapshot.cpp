#include "invocation/Snapshot.h"

#include <cmath>
#include <cstdint>
#include <cstring>
#include <new>
#include <numeric>

namespace stencilc::runtime {

/// Calls `Apply` with the address of each element, last dimension fastest.
template <typename Function>
static void walk(std::span<const Dimension> Dimensions, uintptr_t At,
                 Function &Apply) {
  const Dimension &D = Dimensions.front();
  for (Int Index = D.Lo; Index < D.Hi; ++Index)
    if (const uintptr_t Address = At + Index * D.Stride; Dimensions.size() > 1)
      walk(Dimensions.subspan(1), Address, Apply);
    else
      // NOLINTNEXTLINE(performance-no-int-to-ptr): a lattice holds integers.
      Apply(reinterpret_cast<char *>(Address));
}

/// Calls `Apply(Live, Saved, Zero)`, with a zero of the element's type.
template <typename Function>
void Snapshot::forEachElement(Grid &Buffer, Function Apply) {
  char *Saved = Copy.data() + Buffer.Start;
  for (const Lattice &Part : Buffer.Parts) {
    auto As = [&](auto Zero) {
      auto One = [&](char *Live) {
        Apply(Live, Saved, Zero);
        Saved += sizeof Zero;
      };
      walk(Part.Dimensions, static_cast<uintptr_t>(Part.Base), One);
    };
    auto AsInteger = [&]<typename Signed>(Signed Zero) {
      Buffer.Type == STENCILC_SIGNED ? As(Zero)
                                     : As(std::make_unsigned_t<Signed>());
    };
    // NOLINTBEGIN(bugprone-branch-clone): the branches differ in their types.
    if (Buffer.Type == STENCILC_DOUBLE)
      As(0.0);
    else if (Buffer.Type == STENCILC_FLOAT)
      As(0.0F);
    else if (Part.ElementSize == 1)
      AsInteger(int8_t());
    else if (Part.ElementSize == 2)
      AsInteger(int16_t());
    else if (Part.ElementSize == 4)
      AsInteger(int32_t());
    else
      AsInteger(int64_t());
    // NOLINTEND(bugprone-branch-clone)
  }
}

bool Snapshot::take(const Instance &Inst, Int Steps) {
  const stencilc_region &Region = *Inst.Region;
  Grids.clear();
  Radius = std::max(1, std::ranges::max(Inst.Radius));
  size_t Size = 0;
  for (int Buffer = 0; Buffer < Region.buffer_count; ++Buffer) {
    if (!Region.buffers[Buffer].written || Inst.Work.holds(Buffer) ||
        isEmpty(Inst.Footprints[Buffer]))
      continue;
    Grid &Added =
        Grids.emplace_back(Grid{Region.buffers[Buffer].type, {}, {}, Size});
    addBuffer(Inst, Buffer, Steps, Added.Parts);
    std::erase_if(Added.Parts,
                  [](const Lattice &Part) { return Part.IsTable; });
    for (Lattice &Part : Added.Parts) {
      if (!isReadable(static_cast<uintptr_t>(Part.Begin)) ||
          !isReadable(static_cast<uintptr_t>(Part.End - 1)))
        return false;
      std::ranges::sort(
          Part.Dimensions, std::greater(), [](const Dimension &D) {
            return D.Hi - D.Lo > 1 ? std::abs(D.Stride) : Unbounded;
          });
    }
    // Each row of a table is a part, at each level of time.
    Added.Shape = {std::ssize(Added.Parts)};
    for (int Axis = 0; Axis < Region.buffers[Buffer].table_axes; ++Axis) {
      Added.Shape.push_back(extentOf(Inst.Footprints[Buffer], Axis));
      Added.Shape[0] /= Added.Shape.back();
    }
    for (const Dimension &D : Added.Parts[0].Dimensions)
      Added.Shape.push_back(D.Hi - D.Lo);
    Size += std::reduce(Added.Shape.begin(), Added.Shape.end(),
                        Int{Added.Parts[0].ElementSize}, std::multiplies());
  }
  Copy.resize(Size);
  for (Grid &Each : Grids)
    forEachElement(Each, [](const char *Live, char *Saved, auto Zero) {
      std::memcpy(Saved, Live, sizeof Zero);
    });
  return true;
}

void Snapshot::exchange() {
  for (Grid &Each : Grids)
    forEachElement(Each, [](char *Live, char *Saved, auto Zero) {
      if (std::memcmp(Live, Saved, sizeof Zero) != 0)
        std::swap_ranges(Live, Live + sizeof Zero, Saved);
    });
}

template <typename T> static T elementAt(const char *Bytes) {
  T Value;
  std::memcpy(&Value, Bytes, sizeof Value);
  return Value;
}

/// The largest finite magnitude within `Radius` of an element of a dense array,
/// along any one axis.
template <typename T>
static double magnitudeNear(const char *Array, std::span<const Int> Shape,
                            Int Element, Int Radius) {
  double Largest = 0;
  Int Stride = 1;
  for (size_t Axis = Shape.size(); Axis-- > 0; Stride *= Shape[Axis]) {
    const Int At = Element / Stride % Shape[Axis];
    for (Int Move = -std::min(Radius, At);
         Move <= std::min(Radius, Shape[Axis] - 1 - At); ++Move)
      if (const double Size = std::fabs(
              elementAt<T>(Array + (Element + Move * Stride) * sizeof(T)));
          std::isfinite(Size))
        Largest = std::max(Largest, Size);
  }
  return Largest;
}

Difference Snapshot::exchangeAndCompare() {
  exchange();
  Difference Total;
  for (Grid &Each : Grids) {
    const char *Array = Copy.data() + Each.Start;
    double Worst = 0;
    forEachElement(Each, [&]<typename T>(const char *Live, const char *Saved,
                                         T) {
      const T AsWritten = elementAt<T>(Saved);
      const double Size = std::fabs(AsWritten);
      const double Gap = gapBetween(AsWritten, elementAt<T>(Live));
      if (std::isfinite(Size))
        Total.Scale = std::max(Total.Scale, Size);
      Total.Largest = std::max(Total.Largest, Gap);
      // Neighbours can only make the error look smaller.
      if (relativeGap(Gap, Size) <= Worst)
        return;
      Worst = std::max(
          Worst, relativeGap(Gap, magnitudeNear<T>(Array, Each.Shape,
                                                   (Saved - Array) / sizeof(T),
                                                   Radius)));
      Total.Overall = std::max(Total.Overall, agreementOf<T>(Worst));
    });
    Total.WorstCell = std::max(Total.WorstCell, Worst);
  }
  return Total;
}

} // namespace stencilc::runtime
