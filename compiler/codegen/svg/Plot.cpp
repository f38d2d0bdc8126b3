#include "codegen/svg/Plot.h"

#include "ir/Text.h"
#include "plan/Descriptor.h"
#include "tiles/Family.h"
#include "tiles/TileGraph.h"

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

/// A cut through the tiles, along one axis and either time or a second axis.
struct Section {
  int Along = 0;
  std::optional<int> Against; ///< Unset for time.
  int Rows = Steps;
};

struct Tile {
  std::vector<runtime::Piece> Pieces;
  int Wave = 0; ///< The length of the longest chain of tiles that it waits for.
};

/// The tiles with work, in the order that the ready queue gives one thread.
std::vector<Tile> listTiles(const runtime::Run &Run, const runtime::Tiling &T) {
  runtime::TileGraph G = *runtime::buildTileGraph(Run, T, Steps, INT32_MAX);
  std::vector<int> Queue, Waves(G.Tiles.size());
  for (size_t Number = 0; Number < G.Tiles.size(); ++Number)
    if (G.Waits[Number] == 0)
      Queue.push_back(Number);
  std::vector<Tile> Tiles;
  for (size_t Head = 0; Head < Queue.size(); ++Head) {
    Tile Next{{}, Waves[Queue[Head]]};
    runtime::listPieces(Run, T, G.Tiles[Queue[Head]], 0, Steps, Next.Pieces);
    for (const int Later : G.Successors[Queue[Head]]) {
      if (Later < 0)
        continue;
      Waves[Later] = std::max(Waves[Later], Next.Wave + !Next.Pieces.empty());
      if (--G.Waits[Later] == 0)
        Queue.push_back(Later);
    }
    if (!Next.Pieces.empty())
      Tiles.push_back(std::move(Next));
  }
  return Tiles;
}

/// The cells (column, row) of the section that a tile's widest stage covers.
std::vector<std::pair<Int, Int>> cellsOf(const runtime::Run &Run, const Tile &T,
                                         const Section &Cut) {
  const auto Widest =
      std::ranges::max_element(Run.Domains, {}, [](const runtime::Box &B) {
        return runtime::pointsIn(B);
      });
  std::vector<std::pair<Int, Int>> Cells;
  for (const runtime::Piece &P : T.Pieces) {
    if (P.Stage != Widest - Run.Domains.begin() ||
        (Cut.Against && P.Step != Steps / 2))
      continue;
    // Along a ring a piece is unrolled.
    auto Covers = [&](int Axis, Int X) {
      const Int Ahead = X - P.Where.lo[Axis];
      return (Run.Region->tiling.least_period[Axis]
                  ? (Ahead % Across + Across) % Across
              : Ahead < 0 ? Across
                          : Ahead) < runtime::extentOf(P.Where, Axis);
    };
    bool Inside = true;
    for (int Axis = 0; Axis < Run.Region->axes; ++Axis)
      Inside &=
          Axis == Cut.Along || Axis == Cut.Against || Covers(Axis, Across / 2);
    for (Int Row = 0; Inside && Row < Cut.Rows; ++Row)
      for (Int Column = 0; Column < Across; ++Column)
        if (Covers(Cut.Along, Column) &&
            (Cut.Against ? Covers(*Cut.Against, Row) : Row == P.Step))
          Cells.emplace_back(Column, Row);
  }
  std::ranges::sort(Cells);
  return Cells;
}

void drawSection(std::ostream &Out, const runtime::Run &Run,
                 const std::vector<Tile> &Tiles, const Section &Cut) {
  Out << "<text y='" << Cut.Rows * Unit + 14 << "'>across: axis " << Cut.Along
      << "; up: "
      << (Cut.Against ? cat("axis ", *Cut.Against, ", in step ", Steps / 2)
                      : "steps")
      << "</text>\n";
  for (size_t Number = 0; Number < Tiles.size(); ++Number) {
    const auto Cells = cellsOf(Run, Tiles[Number], Cut);
    if (Cells.empty())
      continue;
    std::string Fill, Outline;
    double MiddleX = 0, MiddleY = 0;
    for (const auto &[Column, Row] : Cells) {
      const Int X = Column * Unit, Y = (Cut.Rows - 1 - Row) * Unit;
      Fill += cat("M", X, " ", Y, "h", Unit, "v", Unit, "h-", Unit, "z");
      if (!std::ranges::binary_search(Cells, std::pair(Column - 1, Row)))
        Outline += cat("M", X, " ", Y, "v", Unit);
      if (!std::ranges::binary_search(Cells, std::pair(Column, Row + 1)))
        Outline += cat("M", X, " ", Y, "h", Unit);
    }
    const auto &[Column, Row] = Cells[Cells.size() / 2];
    double Rows = 0;
    for (const auto &Cell : Cells)
      if (Cell.first == Column) {
        MiddleY += Cut.Rows - 0.5 - Cell.second;
        ++Rows;
      }
    MiddleX = Column + 0.5;
    Out << "<path class='tile' d='" << Fill << "' fill='"
        << Colours[Tiles[Number].Wave % Colours.size()] << "'/><path d='"
        << Outline << "' stroke='#333'/>";
    if (Cells.size() >= 12)
      Out << "<text x='" << MiddleX * Unit << "' y='"
          << MiddleY / Rows * Unit + 4 << "' text-anchor='middle'>"
          << Number + 1 << "</text>";
    Out << '\n';
  }
}

/// Returns the height that it used.
int drawTiling(std::ostream &Out, const plan::Plan &P, plan::Strategy S,
               int Top) {
  constexpr Int Width = 16;
  const plan::Descriptor D(P);
  const runtime::Run Run = plan::imagineRun(P, D, {Across, Across, Across});
  runtime::Configuration C{
      .Strategy = static_cast<stencilc_strategy>(S),
      .Tile = {S == plan::Strategy::Rect ? Steps / 2 : runtime::Unbounded,
               Width, Width, runtime::Unbounded}};
  if (S == plan::Strategy::Nonconvex)
    C.Tile[1] *= 2;
  for (size_t Place = 0; Place < C.Tile.size(); ++Place)
    if (D.Region.request.tile[Place])
      C.Tile[Place] = D.Region.request.tile[Place];
  if (!runtime::canTile(Run, C.Strategy))
    return 0;
  const std::vector<Tile> Tiles = listTiles(Run, runtime::makeTiling(Run, C));
  const int Along = S == plan::Strategy::Mwd;
  std::vector<Section> Cuts = {{Along, std::nullopt, Steps}};
  if (P.Region.Axes > 1)
    Cuts.push_back({Along, 1 - Along, Across / 2});
  Out << "<text x='" << Margin << "' y='" << Top + 20 << "' font-weight='bold'>"
      << escaped(P.Region.Where.File) << ':' << P.Region.Where.Line << ": "
      << plan::nameOf(S) << "</text>\n";
  for (size_t Number = 0; Number < Cuts.size(); ++Number) {
    Out << "<g transform='translate(" << Margin + Number * PanelWidth << ' '
        << Top + 30 << ")'>\n";
    drawSection(Out, Run, Tiles, Cuts[Number]);
    Out << "</g>\n";
  }
  return Cuts.back().Rows * Unit + 60;
}

} // namespace

std::string plotTiles(const std::vector<plan::Plan> &Plans) {
  using plan::Strategy;
  std::ostringstream Panels;
  int Height = 30, Columns = 1;
  for (const plan::Plan &P : Plans)
    for (const Strategy S :
         {Strategy::Rect, Strategy::PartialDiamond, Strategy::Diamond,
          Strategy::Mwd, Strategy::Nonconvex})
      if (!P.whyNot(S) && P.Asked.Forced.value_or(S) == S) {
        Height += drawTiling(Panels, P, S, Height);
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
