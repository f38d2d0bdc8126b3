#include "analysis/Polyhedral.h"

#include "ir/Affine.h"
#include "ir/Text.h"

#include <isl/options.h>

namespace stencilc::analysis {

using namespace ir;

IslContext makeIslContext() {
  constexpr unsigned long MostOperations = 30'000'000;
  IslContext Context(isl_ctx_alloc(), isl_ctx_free);
  isl_ctx_set_max_operations(Context.get(), MostOperations);
  isl_options_set_on_error(Context.get(), ISL_ON_ERROR_CONTINUE);
  return Context;
}

PolyhedralModel::PolyhedralModel(const Region &R, isl::ctx Context)
    : R(R), Instances(isl::space::unit(Context).add_unnamed_tuple(1 + R.Axes)) {
  const auto Identity = isl::multi_aff::identity_on_domain(Instances);
  Terms[step()] = Identity.at(0);
  for (int Axis = 0; Axis < R.Axes; ++Axis)
    Terms[counter(Axis)] = Identity.at(1 + Axis);
}

isl::aff PolyhedralModel::affineValueOf(Expr E) {
  const Affine Form = toAffine(E);
  isl::aff Sum = Instances.zero_aff_on_domain().add_constant(Form.Constant);
  for (const auto &[Term, Coefficient] : Form.Terms) {
    isl::aff &Value = Terms[Term];
    if (Value.is_null()) {
      const isl::id Name = isl::manage(isl_id_alloc(
          Instances.ctx().get(), cat('p', Terms.size()).c_str(), nullptr));
      Value = Instances.add_param(Name).param_aff_on_domain(Name);
    }
    const isl::aff Product = Value.scale(Coefficient);
    Sum = isl::manage(
        isl_aff_align_params(Sum.release(), Product.space().release()));
    Sum = Sum.add(isl::manage(
        isl_aff_align_params(Product.copy(), Sum.space().release())));
  }
  return Sum;
}

isl::pw_aff PolyhedralModel::valueOf(Expr E) {
  if (E->Kind != Op::Select || !(E->Variation & WithAnyAxis))
    return affineValueOf(E);
  const std::vector<Expr> &Compared = E->Operands[0]->Operands;
  const isl::set Holds = valueOf(Compared[0]).lt_set(valueOf(Compared[1]));
  return valueOf(E->Operands[1])
      .intersect_domain(Holds)
      .union_add(valueOf(E->Operands[2]).subtract_domain(Holds));
}

static Expr addMultiple(Expr Sum, int64_t Factor, Expr Term) {
  return binary(Op::Add, Sum, binary(Op::Multiply, integer(Factor), Term));
}

isl::set PolyhedralModel::domainOf(const Stage &S) {
  const isl::pw_aff Zero = valueOf(integer(0));
  isl::set Domain = valueOf(step()).ge_set(Zero);
  for (int Axis = 0; Axis < R.Axes && !S.Points; ++Axis) {
    const auto &[Lo, Hi] = S.Domain[Axis];
    const isl::pw_aff X = valueOf(counter(Axis));
    Domain = Domain.intersect(
        X.ge_set(valueOf(addMultiple(Lo.Start, Lo.PerStep, step()))));
    Domain = Domain.intersect(
        X.lt_set(valueOf(addMultiple(Hi.Start, Hi.PerStep, step()))));
  }
  for (const Congruence &C : S.Congruences) {
    Expr Sum = addMultiple(C.Constant, C.PerStep, step());
    for (int Axis = 0; Axis < R.Axes; ++Axis)
      Sum = addMultiple(Sum, C.PerAxis[Axis], counter(Axis));
    Domain = Domain.intersect(valueOf(Sum).mod(C.Modulus).eq_set(Zero));
  }
  return Domain;
}

isl::map PolyhedralModel::accessRelation(const Access &Element) {
  const Buffer &B = R.Buffers[Element.Buffer];
  const Rotation Cycle = rotationOf(R, Element.Buffer);
  isl::map Relation =
      valueOf(plus(step(), Cycle.Position)).mod(Cycle.Length).as_map();
  const auto Append = [&](Expr Coordinate) {
    Relation =
        Relation.range_product(valueOf(Coordinate).as_map()).flatten_range();
  };
  Append(B.StepStride ? plus(step(), Element.StepOffset) : integer(0));
  for (int Axis = 0; Axis < R.Axes; ++Axis)
    Append(B.Stride[Axis] ? coordinateOf(Element.At[Axis], Axis) : integer(0));
  return Relation;
}

isl::multi_aff PolyhedralModel::scheduleOf(int Stage) {
  const ir::Stage &S = R.Stages[Stage];
  isl::multi_aff Date = isl::multi_aff(affineValueOf(step()))
                            .flat_range_product(affineValueOf(integer(Stage)));
  for (int Depth = 0; Depth < R.Axes; ++Depth) {
    const isl::aff Counter =
        affineValueOf(S.Points ? integer(0) : counter(S.Order[Depth].Axis));
    Date = Date.flat_range_product(
        !S.Points && S.Order[Depth].Descending ? Counter.neg() : Counter);
  }
  return Date;
}

} // namespace stencilc::analysis
