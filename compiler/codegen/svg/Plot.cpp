#include "codegen/svg/Plot.h"

#include "ir/Text.h"
#include "plan/Descriptor.h"
#include "predict/Preview.h"
#include "tiling/TileGraph.h"

namespace stencilc::codegen {

using ir::cat;
using runtime::Int;

namespace {

constexpr int Across = 64, Steps = 20, Unit = 8, Margin = 40;
constexpr int PanelWidth = Across * Unit + Margin;

/// For successive waves. Only browsers know the notations of CSS, such as
/// hsl().
constexpr std::array Colours = {"#a6d3ee", "#f7c59f", "#b5e2b0", "#e3b5e6",
                                "#f5eba3", "#9fe0d6", "#f3aab4", "#bdb9f0",
                                "#d3e69a", "#d9c3a9", "#cfd6dc", "#f9d3e6"};

std::string escaped(const std::string &Text) {
  std::string Safe;
  for (const unsigned char Byte : Text)
    if (Byte < ' ' || Byte > '~')
      Safe += '?';
    else if (Byte == '<' || Byte == '>' || Byte == '&')
      Safe += cat("&#", static_cast<int>(Byte), ";");
    else
      Safe += static_cast<char>(Byte);
  return Safe;
}

/// A section through the tiles, along one axis and either time or a second
/// axis.
struct Section {
  int Along = 0;
  std::optional<int> Against; ///< Unset for time.
  int Rows = Steps;
};

struct Tile {
  std::vector<tiling::TileBox> Boxes;
  int Wave = 0; ///< The length of the longest chain of tiles that it waits for.
};

/// The tiles with work, in the order that the ready queue gives one thread.
std::vector<Tile> listTiles(const tiling::IterationSpace &Space,
                            const tiling::Tiling &T) {
  tiling::TileGraph G = *tiling::buildTileGraph(Space, T, Steps, INT32_MAX);
  std::vector<int> Queue, Waves(G.Tiles.size());
  for (size_t Number = 0; Number < G.Tiles.size(); ++Number)
    if (G.Waits[Number] == 0)
      Queue.push_back(Number);
  std::vector<Tile> Tiles;
  for (size_t Head = 0; Head < Queue.size(); ++Head) {
    Tile Next{{}, Waves[Queue[Head]]};
    tiling::listBoxes(Space, T, G.Tiles[Queue[Head]], {0, Steps}, Next.Boxes);
    for (const int Later : G.Successors[Queue[Head]]) {
      if (Later < 0)
        continue;
      Waves[Later] = std::max(Waves[Later], Next.Wave + !Next.Boxes.empty());
      if (--G.Waits[Later] == 0)
        Queue.push_back(Later);
    }
    if (!Next.Boxes.empty())
      Tiles.push_back(std::move(Next));
  }
  return Tiles;
}

/// The pixels (column, row) of the section that a tile's widest stage covers.
std::vector<std::pair<Int, Int>> pixelsOf(const tiling::IterationSpace &Space,
                                          const Tile &T, const Section &View) {
  const auto Widest =
      std::ranges::max_element(Space.Domains, {}, [](const runtime::Box &B) {
        return runtime::pointsIn(B);
      });
  std::vector<std::pair<Int, Int>> Pixels;
  for (const tiling::TileBox &B : T.Boxes) {
    if (B.Stage != Widest - Space.Domains.begin() ||
        (View.Against && B.Step != Steps / 2))
      continue;
    // Along a periodic axis a box is unrolled.
    auto Covers = [&](int Axis, Int X) {
      const Int Ahead = X - B.Points.lo[Axis];
      return (Space.Hyperplanes.isPeriodic(Axis)
                  ? (Ahead % Across + Across) % Across
              : Ahead < 0 ? Across
                          : Ahead) < runtime::extentOf(B.Points, Axis);
    };
    bool Inside = true;
    for (int Axis = 0; Axis < Space.axes(); ++Axis)
      Inside &= Axis == View.Along || Axis == View.Against ||
                Covers(Axis, Across / 2);
    for (Int Row = 0; Inside && Row < View.Rows; ++Row)
      for (Int Column = 0; Column < Across; ++Column)
        if (Covers(View.Along, Column) &&
            (View.Against ? Covers(*View.Against, Row) : Row == B.Step))
          Pixels.emplace_back(Column, Row);
  }
  std::ranges::sort(Pixels);
  return Pixels;
}

void drawSection(std::ostream &Out, const tiling::IterationSpace &Space,
                 const std::vector<Tile> &Tiles, const Section &View) {
  Out << "<text y='" << View.Rows * Unit + 14 << "'>across: axis " << View.Along
      << "; up: "
      << (View.Against ? cat("axis ", *View.Against, ", in step ", Steps / 2)
                       : "steps")
      << "</text>\n";
  for (size_t Number = 0; Number < Tiles.size(); ++Number) {
    const auto Pixels = pixelsOf(Space, Tiles[Number], View);
    if (Pixels.empty())
      continue;
    std::string Fill, Outline;
    double MiddleX = 0, MiddleY = 0;
    for (const auto &[Column, Row] : Pixels) {
      const Int X = Column * Unit, Y = (View.Rows - 1 - Row) * Unit;
      Fill += cat("M", X, " ", Y, "h", Unit, "v", Unit, "h-", Unit, "z");
      if (!std::ranges::binary_search(Pixels, std::pair(Column - 1, Row)))
        Outline += cat("M", X, " ", Y, "v", Unit);
      if (!std::ranges::binary_search(Pixels, std::pair(Column, Row + 1)))
        Outline += cat("M", X, " ", Y, "h", Unit);
    }
    const auto &[Column, Row] = Pixels[Pixels.size() / 2];
    double Rows = 0;
    for (const auto &Pixel : Pixels)
      if (Pixel.first == Column) {
        MiddleY += View.Rows - 0.5 - Pixel.second;
        ++Rows;
      }
    MiddleX = Column + 0.5;
    Out << "<path class='tile' d='" << Fill << "' fill='"
        << Colours[Tiles[Number].Wave % Colours.size()] << "'/><path d='"
        << Outline << "' stroke='#333'/>";
    if (Pixels.size() >= 12)
      Out << "<text x='" << MiddleX * Unit << "' y='"
          << MiddleY / Rows * Unit + 4 << "' text-anchor='middle'>"
          << Number + 1 << "</text>";
    Out << '\n';
  }
}

/// Returns the height that it used.
int drawTiling(std::ostream &Out, const plan::Plan &P,
               const tiling::Strategy &S, int Top) {
  const plan::Descriptor D(P);
  const tiling::IterationSpace Space =
      plan::spaceOnGrid(P, D, {Across, Across, Across});
  tiling::Configuration C{.Strategy = &S, .Tile = S.Plot.Tile};
  for (size_t Place = 0; Place < C.Tile.size(); ++Place)
    if (D.Region.request.tile[Place])
      C.Tile[Place] = D.Region.request.tile[Place];
  if (!runtime::previewApplies(D.Region, Space, S))
    return 0;
  const std::vector<Tile> Tiles =
      listTiles(Space, tiling::makeTiling(Space, C));
  const int Along = S.Plot.Axis;
  std::vector<Section> Views = {{Along, std::nullopt, Steps}};
  if (P.Region.Axes > 1)
    Views.push_back({Along, 1 - Along, Across / 2});
  Out << "<text x='" << Margin << "' y='" << Top + 20 << "' font-weight='bold'>"
      << escaped(P.Region.Where.File) << ':' << P.Region.Where.Line << ": "
      << S.Name << "</text>\n";
  for (size_t Number = 0; Number < Views.size(); ++Number) {
    Out << "<g transform='translate(" << Margin + Number * PanelWidth << ' '
        << Top + 30 << ")'>\n";
    drawSection(Out, Space, Tiles, Views[Number]);
    Out << "</g>\n";
  }
  return Views.back().Rows * Unit + 60;
}

} // namespace

std::string plotTiles(const std::vector<plan::Plan> &Plans) {

  std::ostringstream Panels;
  int Height = 30, Columns = 1;
  for (const plan::Plan &P : Plans)
    for (const tiling::Strategy *S : tiling::strategies())
      if (S->tilesTime() && !P.whyNot(*S) &&
          (!P.Asked.Forced || P.Asked.Forced == S)) {
        Height += drawTiling(Panels, P, *S, Height);
        Columns = std::max(Columns, std::min(P.Region.Axes, 2));
      }
  return cat("<svg xmlns='http://www.w3.org/2000/svg' width='",
             Margin + Columns * PanelWidth, "' height='", Height,
             "' font-family='sans-serif' font-size='11'>\n"
             "<rect width='100%' height='100%' fill='white'/>\n<text x='",
             Margin, "' y='20'>",
             Panels.view().empty()
                 ? "No region is tiled."
                 : "Numbers give the order of the tiles. Tiles of "
                   "one colour can run at the same time.",
             "</text>\n", Panels.str(), "</svg>\n");
}

} // namespace stencilc::codegen
