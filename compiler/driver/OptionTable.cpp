#include "driver/OptionTable.h"

#include <llvm/Config/llvm-config.h>
#include <llvm/Option/Arg.h>
#include <llvm/Option/ArgList.h>

#if LLVM_VERSION_MAJOR >= 22
#include <clang/Options/Options.h>
#define STENCILC_CLANG_OPTIONS "clang/Options/Options.inc"
using namespace clang::options;
#else
#include <clang/Driver/Options.h>
#define STENCILC_CLANG_OPTIONS "clang/Driver/Options.inc"
using namespace clang::driver::options;
#endif

namespace stencilc::driver {
namespace {

using namespace llvm::opt;

// The table is compiled in, since the wrappers do not load Clang's library.
#define OPTTABLE_STR_TABLE_CODE
#define OPTTABLE_PREFIXES_TABLE_CODE
#define OPTTABLE_PREFIXES_UNION_CODE
#define OPTTABLE_VALUES_CODE
#define PREFIX(NAME, ...)                                                      \
  constexpr llvm::StringLiteral NAME##Ended[] = __VA_ARGS__;                   \
  constexpr llvm::ArrayRef<llvm::StringLiteral> NAME(                          \
      NAME##Ended, std::size(NAME##Ended) - 1);
#define PREFIX_UNION(VALUE) PREFIX(OptionPrefixesUnion, VALUE)
#include STENCILC_CLANG_OPTIONS
#undef OPTTABLE_STR_TABLE_CODE
#undef OPTTABLE_PREFIXES_TABLE_CODE
#undef OPTTABLE_PREFIXES_UNION_CODE
#undef OPTTABLE_VALUES_CODE
#undef PREFIX
#undef PREFIX_UNION

constexpr OptTable::Info ClangOptions[] = {
#define OPTION(...) LLVM_CONSTRUCT_OPT_INFO(__VA_ARGS__),
#include STENCILC_CLANG_OPTIONS
#undef OPTION
};

struct ClangOptionTable : PrecomputedOptTable {
#if LLVM_VERSION_MAJOR >= 20
  ClangOptionTable()
      : PrecomputedOptTable(OptionStrTable, OptionPrefixesTable, ClangOptions,
                            OptionPrefixesUnion) {}
#else
  ClangOptionTable() : PrecomputedOptTable(ClangOptions, OptionPrefixesUnion) {}
#endif
};

/// Options with a value in the next word that the table lacks: our own, GCC's,
/// and one that Clang has dropped.
constexpr const char *BeyondTheTable =
    "-Xstencilc -aux-info -dumpbase -dumpbase-ext --dump --dumpbase "
    "--dumpbase-ext --dumpdir --entry --for-assembler --machine -imultiarch "
    "-wrapper -h -R -J -Tbss -Tdata -Ttext -fintrinsic-modules-path "
    "-gcc-toolchain";

ArgumentKind kindOf(const Option &Parsed) {
  const auto IsAnyOf = [&](std::initializer_list<OptSpecifier> Options) {
    return llvm::any_of(Options, [&](auto Id) { return Parsed.matches(Id); });
  };
  if (IsAnyOf({OPT_l}))
    return ArgumentKind::OtherInput;
  if (IsAnyOf({OPT_o}))
    return ArgumentKind::Output;
  if (IsAnyOf({OPT_x}))
    return ArgumentKind::Language;
  // Despite their groups, these bear on how a source is compiled again.
  if (IsAnyOf({OPT_emit_llvm, OPT_coverage, OPT_specs_EQ, OPT_static,
               OPT_static_pie, OPT_fuse_ld_EQ, OPT_ld_path_EQ, OPT_undef}))
    return ArgumentKind::Flag;
  if (IsAnyOf({OPT_Action_Group, OPT_M, OPT_MM, OPT__HASH_HASH_HASH,
               OPT__analyze, OPT_emit_ast}))
    return ArgumentKind::Stop;
  if (IsAnyOf({OPT_MJ, OPT_gen_cdb_fragment_path}))
    return ArgumentKind::DatabaseEntry;
  if (IsAnyOf({OPT_M_Group}))
    return ArgumentKind::Dependency;
  if (IsAnyOf({OPT_Link_Group, OPT_u_Group}) || Parsed.hasFlag(LinkerInput))
    return ArgumentKind::LinkerFlag;
  return ArgumentKind::Flag;
}

/// The spelling with one dash; empty if the option has none.
Words usualSpelling(const Arg &Parsed) {
  // An alias that supplies a value need not mean the same to GCC.
  const Arg *Alias = Parsed.getAlias();
  const Arg &Used =
      Alias && Alias->getOption().getAliasArgs() ? *Alias : Parsed;
  const Option Usual = Used.getOption();
  if (Usual.getPrefix() != "-")
    return {};
  const bool IsJoined = Usual.getKind() != Option::SeparateClass &&
                        (Usual.getKind() != Option::JoinedOrSeparateClass);
  Words Text = {Usual.getPrefixedName().str()};
  for (const char *Value : Used.getValues())
    if (IsJoined)
      Text[0] += (Value == Used.getValue() ? "" : ",") + std::string(Value);
    else
      Text.emplace_back(Value);
  return Text;
}

} // namespace

Argument takeArgument(std::span<const std::string> &Rest) {
  const std::string &First = Rest[0];
  const auto Take = [&](size_t Count) {
    if (Count > Rest.size())
      throw MissingValue("'" + First + "' needs a value");
    const auto Taken = std::exchange(Rest, Rest.subspan(Count)).first(Count);
    return Words(Taken.begin(), Taken.end());
  };
  if (First == "-" || !First.starts_with('-'))
    return {ArgumentKind::OtherInput, Take(1)};
  if (matches(First, BeyondTheTable))
    return {matches(First, "--entry -h -R -T*") ? ArgumentKind::LinkerFlag
                                                : ArgumentKind::Flag,
            Take(2)};
  // With one of these, a compiler answers a question and compiles nothing.
  const bool IsQuestion =
      matches(First, "-print-* --print-file-name* --print-prog-name* --version "
                     "--help --help=* --target-help -dumpversion "
                     "-dumpfullversion -dumpmachine -dumpspecs");

  constexpr size_t MostWords = 5;
  llvm::SmallVector<const char *, MostWords> Pointers;
  for (const std::string &Word : Rest.first(std::min(MostWords, Rest.size())))
    Pointers.push_back(Word.c_str());
  static const ClangOptionTable Table;
  const InputArgList List(Pointers.begin(), Pointers.end());
  unsigned Count = 0;
  const std::unique_ptr<Arg> Parsed =
      Table.ParseOneArg(List, Count, Visibility(ClangOption));
  Argument Taken{ArgumentKind::Stop, Take(Parsed ? Count : Rest.size() + 1)};
  if (IsQuestion)
    return Taken;
  Taken.Kind = First.starts_with("-Wp,-M") ? ArgumentKind::Dependency
                                           : kindOf(Parsed->getOption());
  if (First.starts_with("--"))
    if (Words Usual = usualSpelling(*Parsed); !Usual.empty())
      Taken.Text = std::move(Usual);
  return Taken;
}

} // namespace stencilc::driver
