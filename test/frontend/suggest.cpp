// --suggest follows accessors, lambdas, templates and virtual calls.
// RUN: stencilc --suggest --report=json %s > %t.json
// RUN: python3 %S/Inputs/offered.py %s %t.json
void draw(const double *);

struct Field {
  int Side;
  double *Cells;
  double &operator()(int Row, int Column) { return Cells[Row * Side + Column]; }
};

template <typename Body> void forInterior(int Side, Body At) {
  for (int Row = 1; Row < Side - 1; ++Row)
    for (int Column = 1; Column < Side - 1; ++Column)
      At(Row, Column);
}

struct Model {
  virtual void advance() = 0;
  Field U, V;
};

struct Growth : Model {
  void advance() override {
    forInterior(U.Side, [&](int I, int J) { V(I, J) = U(I - 1, J) * U(I, J + 1); });
    forInterior(U.Side, [&](int I, int J) { U(I, J) = V(I, J); });
  }
};

void run(Model &M, int Frames) {
  for (int Frame = 0; Frame < Frames; ++Frame) { // near_misses
    M.advance();
    draw(M.U.Cells);
  }
}
