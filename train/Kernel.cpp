#include "Kernel.h"

#include "ir/Text.h"

#include <algorithm>
#include <random>

namespace stencilc::train {

using ir::cat;

// Second-order kernels come in both common forms: the new level overwrites the
// oldest, or goes to a third array.
int Kernel::levels() const {
  return TemporalOrder == 2 && !Anisotropic ? 3 : 2;
}

int Kernel::weightArrays() const {
  if (!Anisotropic)
    return 0;
  return TemporalOrder == 2 ? 1 : Dimensions * radius() + TemporalOrder;
}

double Kernel::weight() const {
  return TemporalOrder == 2 ? 0.05
                            : 1.0 / (2 * Dimensions * radius() + TemporalOrder);
}

std::string Kernel::name() const {
  return cat(Dimensions, "d-time", TemporalOrder, "-order", AccuracyOrder,
             Anisotropic ? "-anisotropic" : "", Divides ? "-divides" : "",
             Single ? "-float" : "-double");
}

namespace {

class SourceWriter {
public:
  explicit SourceWriter(const Kernel &K) : K(K) {}

  std::string write() const {
    std::string Text =
        cat("typedef ", K.Single ? "float" : "double", " real;\n",
            "real scale[4] = {1, 1, 1, 1};\n",
            "void kernel(const long *grid, long steps, void **arrays) {\n",
            "  const long n0 = grid[0], n1 = grid[1], n2 = grid[2];\n",
            "  const real a = ", K.weight(), ";\n");
    for (int Distance = 0; Distance < K.radius(); ++Distance)
      Text += cat("  const real h", Distance, " = scale[", Distance, "];\n");
    for (int Level = 0; Level < K.levels(); ++Level)
      Text += cat("  real *u", Level, " = arrays[", Level, "];\n");
    for (int Array = 0; Array < K.weightArrays(); ++Array)
      Text += cat("  real *c", Array, " = arrays[", K.levels() + Array, "];\n");
    Text += "#pragma stencil relaxed\n  for (long t = 0; t < steps; t++) {\n";
    for (int Axis = 0; Axis < K.Dimensions; ++Axis)
      Text += cat("    for (long x", Axis, " = ", K.radius(), "; x", Axis,
                  " < n", Axis, " - ", K.radius(), "; x", Axis, "++)\n");
    return cat(Text, "      u1", at(), " = ", update(),
               ";\n    real *old = u0;\n",
               K.levels() == 3 ? "    u0 = u1, u1 = u2, u2 = old;\n"
                               : "    u0 = u1, u1 = old;\n",
               "  }\n}\n");
  }

private:
  std::string at(int Along = 0, int By = 0) const {
    std::string Index = "0";
    for (int Axis = 0; Axis < K.Dimensions; ++Axis)
      Index = cat("(", Index, ") * n", Axis, " + x", Axis,
                  Axis == Along && By ? cat(" + ", By) : "");
    return cat("[", Index, "]");
  }

  std::string weightOf(int Array) const {
    return K.Anisotropic ? cat("c", Array, at()) : "a";
  }

  /// The neighbours at one distance. A divisor stands for the grid's spacing.
  std::string neighboursAt(int Distance) const {
    const bool PerAxis = K.Anisotropic && K.TemporalOrder < 2;
    std::vector<std::string> Terms;
    for (int Axis = 0; Axis < K.Dimensions; ++Axis) {
      const std::string Pair =
          cat("u0", at(Axis, -Distance), " + u0", at(Axis, Distance));
      Terms.push_back(PerAxis
                          ? cat(weightOf((Distance - 1) * K.Dimensions + Axis),
                                " * (", Pair, ")")
                          : Pair);
    }
    const char *Scaled = K.Divides ? " / h" : " * h";
    return cat("(", ir::join(Terms, " + "), ")",
               PerAxis && !K.Divides ? "" : cat(Scaled, Distance - 1));
  }

  std::string update() const {
    std::vector<std::string> Shells;
    for (int Distance = 1; Distance <= K.radius(); ++Distance)
      Shells.push_back(neighboursAt(Distance));
    const std::string Sum = ir::join(Shells, " + "), Own = "u0" + at();
    if (K.TemporalOrder == 2)
      return cat("2 * ", Own, " - u", K.levels() - 1, at(), " + ", weightOf(0),
                 " * (", Sum, " - ", 2 * K.Dimensions * K.radius(), " * ", Own,
                 ")");
    return cat(K.Anisotropic ? Sum : cat("a * (", Sum, ")"),
               K.TemporalOrder
                   ? cat(" + ", weightOf(K.weightArrays() - 1), " * ", Own)
                   : "");
  }

  const Kernel &K;
};

/// The dimensions take turns, so that a short training covers all three.
std::vector<Kernel> kernelsOf(bool HeldOut) {
  std::vector<Kernel> All;
  // The engine is the same in every library; its distributions are not.
  std::mt19937 Random(2022);
  std::vector<std::pair<unsigned, Kernel>> Shuffled[3];
  for (int Number = 0; Number < 3 * 3 * 3 * 8; ++Number)
    Shuffled[Number % 3].emplace_back(
        Random(), Kernel{1 + Number % 3, Number / 3 % 3, 2 << (Number / 9 % 3),
                         (Number / 27 & 1) != 0, (Number / 27 & 2) != 0,
                         (Number / 27 & 4) != 0});
  for (auto &Each : Shuffled)
    std::ranges::sort(Each, {}, &std::pair<unsigned, Kernel>::first);
  for (size_t Place = 0; Place < Shuffled[0].size(); ++Place)
    for (const auto &Each : Shuffled)
      if ((Place % 4 == 3) == HeldOut)
        All.push_back(Each[Place].second);
  return All;
}

} // namespace

std::string Kernel::source() const { return SourceWriter(*this).write(); }

std::vector<Kernel> trainingKernels() { return kernelsOf(false); }
std::vector<Kernel> heldOutKernels() { return kernelsOf(true); }

} // namespace stencilc::train
