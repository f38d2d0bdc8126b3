#include "core/Snapshot.h"

#include <cmath>
#include <cstdint>
#include <cstring>
#include <new>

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
template <typename Function> void Snapshot::forEachElement(Function Apply) {
  char *Saved = Copy.data();
  for (size_t Number = 0; Number < Parts.size(); ++Number) {
    const Lattice &Part = Parts[Number];
    const stencilc_scalar Type = Types[Number];
    auto As = [&](auto Zero) {
      auto One = [&](char *Live) {
        Apply(Live, Saved, Zero);
        Saved += sizeof Zero;
      };
      walk(Part.Dimensions, static_cast<uintptr_t>(Part.Base), One);
    };
    auto AsInteger = [&]<typename Signed>(Signed Zero) {
      Type == STENCILC_SIGNED ? As(Zero) : As(std::make_unsigned_t<Signed>());
    };
    // NOLINTBEGIN(bugprone-branch-clone): the branches differ in their types.
    if (Type == STENCILC_DOUBLE)
      As(0.0);
    else if (Type == STENCILC_FLOAT)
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

bool Snapshot::take(const Run &R, Int Steps) {
  Parts.clear();
  Types.clear();
  for (int Buffer = 0; Buffer < R.Region->buffer_count; ++Buffer)
    if (R.Region->buffers[Buffer].written) {
      addBuffer(R, Buffer, Steps, Parts);
      Types.resize(Parts.size(), R.Region->element_types[Buffer]);
    }
  size_t Size = 0;
  for (Lattice &Part : Parts) {
    if (!isReadable(static_cast<uintptr_t>(Part.Begin)) ||
        !isReadable(static_cast<uintptr_t>(Part.End - 1)))
      return false;
    std::ranges::sort(Part.Dimensions, std::greater(), [](const Dimension &D) {
      return D.Hi - D.Lo > 1 ? std::abs(D.Stride) : Unbounded;
    });
    size_t Count = 1;
    for (const Dimension &D : Part.Dimensions)
      Count *= D.Hi - D.Lo;
    Size += Count * Part.ElementSize;
  }
  Copy.resize(Size);
  forEachElement([](const char *Live, char *Saved, auto Zero) {
    std::memcpy(Saved, Live, sizeof Zero);
  });
  return true;
}

void Snapshot::exchange() {
  forEachElement([](char *Live, char *Saved, auto Zero) {
    if (std::memcmp(Live, Saved, sizeof Zero) != 0)
      std::swap_ranges(Live, Live + sizeof Zero, Saved);
  });
}

Difference Snapshot::restore() {
  Difference Found;
  forEachElement([&](char *Live, const char *Saved, auto Theirs) {
    auto Ours = Theirs;
    std::memcpy(&Theirs, Live, sizeof Theirs);
    std::memcpy(&Ours, Saved, sizeof Ours);
    if (const double Size = std::fabs(Theirs); std::isfinite(Size))
      Found.Scale = std::max(Found.Scale, Size);
    if (std::memcmp(Live, Saved, sizeof Ours) == 0)
      return;
    std::memcpy(Live, Saved, sizeof Ours);
    // Wide enough to hold any of the integers exactly.
    const long double Gap = std::fabs(static_cast<long double>(Ours) - Theirs);
    if (!std::isnan(Ours) || !std::isnan(Theirs))
      Found.Largest =
          std::max<double>(Found.Largest, std::isnan(Gap) ? INFINITY : Gap);
  });
  return Found;
}

} // namespace stencilc::runtime
