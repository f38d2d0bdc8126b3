#include "frontend/ast/Extensions.h"

#include "frontend/ast/Directives.h"
#include "frontend/source/Refusals.h"

#include "clang/AST/Attr.h"
#include "clang/AST/Decl.h"
#include "clang/Basic/Attributes.h"
#include "clang/Lex/Preprocessor.h"

#include <utility>

using namespace clang;

namespace stencilc::frontend {

/// These give advice to the compiler or the linker, or change a type in a way
/// that Clang's layouts show.
static bool isHarmlessAttribute(StringRef Name) {
  return isOneOf(
      Name,
      "abi_tag access aligned alignas _Alignas align_value alloc_align "
      "alloc_size always_inline annotate artificial asm assume assume_aligned "
      "availability carries_dependency cdecl cf_check code_align cold common "
      "const constinit constructor counted_by deprecated designated_init "
      "destructor diagnose_if enable_if error "
      "exclude_from_explicit_instantiation "
      "externally_visible fallthrough fd_arg fd_arg_read fd_arg_write final "
      "flag_enum flatten format format_arg gnu_inline hot internal_linkage "
      "leaf "
      "lifetimebound likely loop malloc maybe_unused min_vector_width minsize "
      "mode ms_abi musttail no_icf no_instrument_function "
      "no_profile_instrument_function no_reorder no_sanitize "
      "no_sanitize_address no_sanitize_thread no_sanitize_undefined "
      "no_split_stack no_stack_limit no_stack_protector no_unique_address "
      "noclone nocommon nodebug nodiscard noinline noipa nomerge nonnull "
      "nonstring noplt noreturn _Noreturn nothrow nounroll "
      "null_terminated_string_arg "
      "optnone overloadable override packed preferred_name pure retain "
      "returns_nonnull section sentinel simd stack_protect sysv_abi target "
      "target_clones tls_model trivial_abi type_visibility unavailable "
      "uninitialized unlikely unroll unused used vector_size visibility "
      "warn_if_not_aligned warn_unused warn_unused_result warning "
      "zero_call_used_regs");
}

static StringRef bareName(StringRef Name) {
  return Name.size() > 4 && Name.starts_with("__") && Name.ends_with("__")
             ? Name.drop_front(2).drop_back(2)
             : Name;
}

bool isModelled(const Attr &Attribute) {
  return Attribute.isImplicit() ||
         isHarmlessAttribute(bareName(Attribute.getSpelling()));
}

std::optional<std::string> unmodelledAttribute(const Decl &D) {
  // `#pragma weak` leaves an implicit attribute.
  for (const Attr *Each : D.getMostRecentDecl()->attrs())
    if (!isModelled(*Each) || isa<WeakAttr, AliasAttr>(Each))
      return "the attribute '" + std::string(Each->getSpelling()) +
             "' is not modelled";
  return std::nullopt;
}

void Extensions::refuseFile(const std::string &What,
                            const ir::Location &Where) {
  if (!Refused)
    Refused = refusal(Obstacle::Extension, Where, What + " is not modelled");
}

/// The options of GCC's `optimize`. One that gives the compiler more freedom is
/// harmless, since the kernels need not use it.
void Extensions::noteOptimization(StringRef Options,
                                  const ir::Location &Where) {
  SmallVector<StringRef> Words;
  llvm::SplitString(Options, Words, " \t\r\n\\,\"()");
  for (StringRef Word : Words) {
    if (Word.starts_with("//") || Word.starts_with("/*"))
      break;
    if (!Word.consume_front("-f"))
      Word.consume_front("-");
    if (isOneOf(Word, "0 1 O O0 O1 Og fp-contract=off fp-contract=on "
                      "no-expensive-optimizations")) {
      ForbidsContraction = true;
      continue;
    }
    if (isOneOf(Word, "2 3 O2 O3 Os Oz Ofast fast-math finite-math-only "
                      "fp-contract=fast no-math-errno no-trapping-math "
                      "no-signed-zeros associative-math reciprocal-math "
                      "unsafe-math-optimizations strict-aliasing"))
      continue;
    Word.consume_front("no-");
    if (llvm::none_of(
            llvm::split("unroll tree- inline omit-frame stack-protector "
                        "prefetch peel- align- loop- gcse ipa- "
                        "schedule- split- unswitch- vect- rename- "
                        "expensive- tracer",
                        ' '),
            [&](StringRef Start) { return Word.starts_with(Start); }))
      refuseFile("the optimisation option '" + Word.str() + "'", Where);
  }
}

/// Both compilers ignore a pragma whose first word they do not know.
void Extensions::notePragma(StringRef Text, const ir::Location &Where) {
  const auto NextWord = [&] {
    Text = Text.ltrim(" \t\r\n\\");
    const StringRef Word =
        Text.take_while([](char C) { return llvm::isAlnum(C) || C == '_'; });
    Text = Text.drop_front(Word.size());
    return Word;
  };
  const StringRef First = NextWord(), Second = NextWord();
  bool Accepted =
      !isOneOf(First, "scalar_storage_order ms_struct options align "
                      "intrinsic function optimize");
  if (First == "GCC" && Second == "optimize")
    noteOptimization(Text, Where);
  else if (First == "GCC" || First == "clang")
    Accepted = isOneOf(
        Second, "assume_nonnull attribute dependency deprecated diagnostic "
                "error final fp ivdep loop novector nounroll optimize poison "
                "pop_options push_options reset_options restrict_expansion "
                "section system_header target unroll visibility warning");
  else if (First == "STDC")
    Accepted = isOneOf(Second, "CX_LIMITED_RANGE FENV_ACCESS FP_CONTRACT");
  if (!Accepted)
    refuseFile(("'#pragma " + First + " " + Second + "'").str(), Where);
}

void Extensions::noteAttribute(const Token &Name,
                               const Directives &Preprocessed) {
  const IdentifierInfo *Word = Name.getIdentifierInfo();
  Attribute = bareName(Word->getName());
  if (Scope == "omp" && Preprocessed.OpenMP)
    return refuseFile("an OpenMP directive that is written as an attribute",
                      locate(Preprocessed, Name.getLocation()));
  if ((Inside == Syntax::Gnu || Scope == "gnu") && Attribute != "optimize" &&
      !isHarmlessAttribute(Attribute) &&
      !hasAttribute(AttributeCommonInfo::AS_GNU, nullptr, Word,
                    Preprocessed.PP->getTargetInfo(),
                    Preprocessed.PP->getLangOpts()))
    refuseFile("the attribute '" + Attribute + "'",
               locate(Preprocessed, Name.getLocation()));
}

void Extensions::noteToken(const Token &T, const Directives &Preprocessed) {
  const bool Opens =
      std::exchange(AfterBracket, T.is(tok::l_square)) && T.is(tok::l_square);
  if (Inside == Syntax::None) {
    if (Opens || T.is(tok::kw___attribute)) {
      Inside = Opens ? Syntax::Standard : Syntax::Gnu;
      Depth = Opens ? 2 : 0;
      Scope = Attribute = "";
    }
    return;
  }
  Depth += T.isOneOf(tok::l_paren, tok::l_square) -
           T.isOneOf(tok::r_paren, tok::r_square);
  if (Depth <= 0)
    Inside = Syntax::None;
  else if (Depth == 2 && T.isOneOf(tok::coloncolon, tok::colon))
    Scope = Attribute;
  else if (Depth == 2 && !T.isLiteral() && T.getIdentifierInfo())
    noteAttribute(T, Preprocessed);
  else if (Attribute == "optimize" && T.isLiteral())
    noteOptimization(Preprocessed.PP->getSpelling(T),
                     locate(Preprocessed, T.getLocation()));
}

} // namespace stencilc::frontend
