#include "codegen/c/Literals.h"

#include "ir/Text.h"

#include <charconv>
#include <cmath>
#include <iomanip>

namespace stencilc::codegen {

using ir::cat;

static std::string integerLiteral(int64_t Value, ir::Type T, bool IsConverted) {
  const bool FitsInt =
      Value <= INT32_MAX && (ir::isSigned(T) ? Value > INT32_MIN : Value >= 0);
  if (FitsInt && (T == ir::Type::I32 || (IsConverted && ir::isSigned(T))))
    return cat(Value);
  if (T == ir::Type::U64)
    return cat(static_cast<uint64_t>(Value), "ULL");
  if (T == ir::Type::U32)
    return cat(Value, "U");
  if (T == ir::Type::I64)
    return Value == INT64_MIN ? "(-9223372036854775807LL - 1)"
                              : cat(Value, "LL");
  return cat("(", ir::spelling(T), ")", Value);
}

static std::string realLiteral(double Value, bool IsFloat) {
  const char *Suffix = IsFloat ? "f" : "";
  const char *Sign = std::signbit(Value) ? "-" : "";
  const double Size = std::fabs(Value);
  if (std::isnan(Size))
    return cat(Sign, "__builtin_nan", Suffix, "(\"\")");
  if (std::isinf(Size))
    return cat(Sign, "__builtin_inf", Suffix, "()");
  char Buffer[32];
  const std::string Digits(
      Buffer, IsFloat ? std::to_chars(Buffer, std::end(Buffer),
                                      static_cast<float>(Size))
                            .ptr
                      : std::to_chars(Buffer, std::end(Buffer), Size).ptr);
  return cat(Sign, Digits,
             Digits.find_first_of(".e") == Digits.npos ? ".0" : "", Suffix);
}

std::string numberLiteral(kernel::Expr Number, bool IsConverted) {
  const ir::Type T = Number->ValueType.Element;
  return Number->Kind == kernel::Op::Real
             ? realLiteral(realValueOf(Number), T == ir::Type::F32)
             : integerLiteral(Number->Number, T, IsConverted);
}

Phrase stringLiteral(const std::string &Text) {
  constexpr size_t Longest = 56;
  std::vector<std::string> Pieces(1);
  for (const unsigned char Byte : Text) {
    if (Pieces.back().size() >= Longest)
      Pieces.emplace_back();
    if (Byte < ' ' || Byte > '~' || Byte == '"' || Byte == '\\' || Byte == '?')
      Pieces.back() += cat('\\', std::oct, std::setfill('0'), std::setw(3),
                           static_cast<int>(Byte));
    else
      Pieces.back() += static_cast<char>(Byte);
  }
  std::vector<Phrase> Quoted;
  Quoted.reserve(Pieces.size());
  for (const std::string &Piece : Pieces)
    Quoted.emplace_back('"' + Piece + '"');
  return {Phrase::Form::Aligned, std::move(Quoted)};
}

} // namespace stencilc::codegen
