#include "kernel/Stmt.h"

namespace stencilc::kernel {

Block::Block() = default;
Block::Block(const Block &) = default;
Block::Block(Block &&) noexcept = default;
Block &Block::operator=(const Block &) = default;
Block &Block::operator=(Block &&) noexcept = default;
Block::~Block() = default;

std::vector<Block *> blocksOf(Stmt &S) {
  if (auto *Loop = S.as<For>())
    return {&Loop->Body};
  if (auto *Loop = S.as<Repeat>())
    return {&Loop->Body};
  if (auto *Test = S.as<If>())
    return {&Test->Then, &Test->Else};
  if (auto *Choice = S.as<Choose>())
    return {&Choice->Arms[0].Body, &Choice->Arms[1].Body};
  return {};
}

namespace {

struct ExpressionLister {
  using List = std::vector<Expr *>;

  List operator()(Let &S) const { return {&S.Value}; }
  List operator()(Assign &S) const {
    return {&S.Condition, &S.Value, &S.Target};
  }
  List operator()(Point &S) const { return expressionsOf(S); }
  List operator()(For &S) const { return {&S.Begin, &S.End, &S.Step}; }
  List operator()(Repeat &S) const { return {&S.Condition}; }
  List operator()(If &S) const { return {&S.Condition}; }
  List operator()(Choose &S) const { return {&S.Condition}; }
  List operator()(Evaluate &S) const { return {&S.Value}; }
  List operator()(Return &S) const { return {&S.Value}; }
  List operator()(Comment &) const { return {}; }
};

} // namespace

std::vector<Expr *> expressionsOf(Stmt &S) {
  std::vector<Expr *> All = S.visit(ExpressionLister());
  std::erase_if(All, [](Expr *E) { return !*E; });
  return All;
}

std::vector<Expr *> expressionsOf(Point &Work) {
  std::vector<Expr *> All;
  All.reserve(Work.Discarded.size());
  for (Expr &Value : Work.Discarded)
    All.push_back(&Value);
  for (Assign &Each : Work.Assignments)
    for (Expr *Part : ExpressionLister()(Each))
      if (*Part)
        All.push_back(Part);
  return All;
}

std::vector<Expr> valuesOf(const Point &Work) {
  std::vector<Expr> Values = Work.Discarded;
  for (const Assign &Each : Work.Assignments) {
    if (Each.Condition)
      Values.push_back(Each.Condition);
    Values.push_back(Each.Value);
  }
  return Values;
}

void rewrite(Block &Body, Rewriter &Change) {
  for (Stmt &S : Body) {
    for (Expr *E : expressionsOf(S))
      *E = Change(*E);
    for (Block *Inner : blocksOf(S))
      rewrite(*Inner, Change);
    if (auto *Choice = S.as<Choose>())
      for (Choose::Arm &Arm : Choice->Arms)
        for (Expr &Value : Arm.Values)
          Value = Change(Value);
  }
}

Point rewritten(Point Work, Rewriter Change) {
  for (Expr *E : expressionsOf(Work))
    *E = Change(*E);
  return Work;
}

void replaceLoops(Block &Body,
                  const std::function<std::optional<Block>(For &)> &Replace) {
  Block Result;
  for (Stmt &S : Body) {
    For *Loop = S.as<For>();
    if (std::optional<Block> Other = Loop ? Replace(*Loop) : std::nullopt) {
      append(Result, std::move(*Other));
      continue;
    }
    for (Block *Inner : blocksOf(S))
      replaceLoops(*Inner, Replace);
    Result.push_back(std::move(S));
  }
  Body = std::move(Result);
}

Expr hold(Block &Into, Expr Value, std::string Name) {
  if (Value->Operands.empty() && !Value->has(Mutable))
    return Value;
  Expr Held = variable(std::move(Name), Value->ValueType);
  Into.emplace_back(Let{Held, Value});
  return Held;
}

void append(Block &To, Block More) {
  To.insert(To.end(), std::make_move_iterator(More.begin()),
            std::make_move_iterator(More.end()));
}

} // namespace stencilc::kernel
