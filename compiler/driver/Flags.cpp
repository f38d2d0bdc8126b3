#include "driver/Flags.h"

#include <llvm/ADT/StringExtras.h>

namespace stencilc::driver {
namespace {

using llvm::StringRef;

/// A pattern `-fx`, `-mx` or `-gx` also stands for its `no-` form.
struct Accepted {
  unsigned Uses;
  const char *Patterns;
};

constexpr unsigned Modelled = ForParse | ForKernels;

/// The first row that matches decides.
constexpr Accepted AcceptedFlags[] = {
    // Macros and headers. The parse reads the text of a precompiled header.
    {0, "-include-pch"},
    {ForParse | NamesHeaderFolder, "-I* -iquote* -isystem* -idirafter*"},
    {ForParse,
     "-D* -U* -include* -imacros* -iprefix* -iwithprefix* -cxx-isystem* "
     "-trigraphs -ftrigraphs -fdigraphs -fdollars-in-identifiers"},

    // The target and the language.
    {Modelled | ForQuery,
     "-target --target=* --sysroot* -isysroot* --gcc-* -gcc-toolchain -m64 "
     "-m32 -mx32 -m16 -mabi=lp64 -mabi=sysv -mabi=elfv2 -mabi=lp64d "
     "-mlittle-endian"},
    {ForKernels | ForQuery, "-B* -cc=* -cxx=*"},
    {ForKernels | ForQuery,
     "-specs* --config* --no-default-config -no-canonical-prefixes"},
    {ForParse | ForQuery, "-std=* -ansi -stdlib=* -nostdinc* -nostdlibinc"},
    {ForParse,
     "-fgnu89-inline -fgnu-keywords -fasm -fms-extensions -fbuiltin* "
     "-ffreestanding -fhosted -fchar8_t -fcoroutines -fconcepts* "
     "-fsized-deallocation -faligned-new* -faligned-allocation "
     "-foperator-names -felide-constructors -faccess-control -fblocks "
     "-fexperimental-library -fgnuc-version=*"},
    {ForParse, "-ftemplate-* -fconstexpr-* -fbracket-depth=* "
               "-flax-vector-conversions* -fdelayed-template-parsing"},
    {ForQuery, "-fopenmp -fopenmp-simd -fopenmp-version=* -fopenacc"},
    {ForKernels | ForQuery, "-fopenmp=*"},

    // Types. The runtime's structures keep their own layout in the kernels.
    {ForParse | ForInlining, "-fshort-enums -fpack-struct*"},
    {Modelled | ForInlining, "-fsigned-char -funsigned-char -fshort-wchar "
                             "-fwrapv -fstrict-overflow -fstrict-aliasing"},

    // Floating point. Compiler.cpp works out what they mean together.
    {Modelled | ForInlining,
     "-ffast-math -funsafe-math-optimizations -fassociative-math "
     "-freciprocal-math -ffinite-math-only -fsigned-zeros -ftrapping-math "
     "-frounding-math -fmath-errno -fapprox-func -fhonor-nans "
     "-fhonor-infinities -ffp-contract=* -ffp-model=* "
     "-ffp-exception-behavior=*"},
    // With SSE or Neon these change no result of `float` or `double`.
    {ForKernels, "-fexcess-precision=* -ffloat-store -mfpmath=sse -mieee-fp "
                 "-ffp-eval-method=source -fcx-* -fcomplex-arithmetic=* "
                 "-mhard-float -fdenormal-fp-math=ieee"},
    // These choose how the C library's functions and reciprocals are computed.
    {ForKernels, "-fveclib=* -mveclibabi=* -mrecip* -mdaz-ftz"},

    // Instruction sets.
    {Modelled,
     "-march=* -mcpu=* -mmmx -msse* -mssse3 -mavx* -mevex512 -mfma* -mf16c "
     "-mxop -mbmi* -mabm -mlzcnt -mpopcnt -madx -maes -mvaes -mpclmul "
     "-mvpclmulqdq -msha* -mgfni -mcrc32 -mcx16 -msahf -mmovbe -mmovdir* "
     "-mfxsr -mxsave* -mfsgsbase -mrdrnd -mrdseed -mrdpid -mprfchw "
     "-mprefetch* -mclflushopt -mclwb -mclzero -mrtm -mhle -mamx* -mtbm -mlwp "
     "-m3dnow* -mmwait* -mpku -msgx -mshstk -msve-vector-bits=* -maltivec "
     "-mvsx"},

    // Flags that change the generated code, and that a source can see only
    // through predefined macros.
    {ForParse | ForKernels,
     "-O* -finline -fpic -fPIC -fpie -fPIE -pthread -fstack-protector* "
     "-fcf-protection* -mbranch-protection=* -fsanitize=* -fexceptions "
     "-fcxx-exceptions -frtti"},
    {ForKernels, "-fhardened"},

    {ForParse | ForKernels,
     "-ffile-prefix-map=* -fmacro-prefix-map=* -fdebug-prefix-map=*"},

    // The rest are harmless. These concern only the user's text.
    {WritesSideFile,
     "-save-temps* -save-stats* -ftime-* -fdump-* -serialize-diagnostics "
     "-gsplit-dwarf* -fstack-usage -fcallgraph-info* -fopt-info* -aux-info* "
     "-fsave-optimization-record* -foptimization-record-* -fdeps-* -Wa,-a* "
     "-fproc-stat-report* -dumpbase* -dumpdir --dumpbase* --dumpdir"},
    {0, "-P -C -CC -H -dD -dM -dN -dI -dU -v -Q -fdirectives-only -time "
        "-pass-exit-codes"},
    {ForKernels, "-Wa,* -Xassembler"},
    {0, "-W* -w -R* -pedantic* -Qunused-arguments -pipe -pg -p -flto* "
        "-ffat-lto-objects -fthinlto* -fwhole-* -fuse-linker-plugin "
        "-fsplit-lto-unit -fprofile* -fcs-profile* -fcoverage* -coverage "
        "-ftest-coverage -fauto-profile* -fbranch-probabilities -fvpt "
        "-fanalyzer* -fpch-* --start-no-unused-arguments "
        "--end-no-unused-arguments "
        "-finput-charset=UTF-8 -finput-charset=utf-8 -finput-charset=utf8 "
        "-finput-charset=ISO-8859* -finput-charset=iso-8859* "
        "-finput-charset=latin1 -fexec-charset=UTF-8 -fexec-charset=utf-8 "
        "-fpermissive -fmodules-ts -fmodule-mapper=* -foffload=disable "
        "-emit-llvm"},
    // For the linker.
    {0, "-static* -shared-* -pie -no-pie -nopie -nostartfiles -nostdlib* "
        "-nodefaultlibs -nolibc -fuse-ld=* --ld-path=* -rtlib=* "
        "-unwindlib=* -export-dynamic -symbolic"},
    // Messages and debug information.
    {ForKernels,
     "-g* -fdiagnostics-* -fcolor-diagnostics -fansi-escape-codes "
     "-fcaret-diagnostics -fmessage-length=* -fmax-errors=* -ferror-limit=* "
     "-fshow-* -ftabstop=* -ftrack-macro-expansion* -fmacro-backtrace-limit=* "
     "-fdebug-* -fcanon-prefix-map "
     "-ffile-compilation-dir=* -fstandalone-debug -flimit-debug-info "
     "-feliminate-unused-debug-* -fvar-tracking* -fdwarf2-cfi-asm -fident "
     "-frecord-* -fverbose-asm -frandom-seed=* -fworking-directory "
     "-fcrash-diagnostics* -fintegrated-* -fpretty-templates"},
    // Linkage, frames and hardening.
    {ForKernels,
     "-fvisibility* -fsemantic-interposition -fplt -fcommon -ftls-model=* "
     "-ffunction-sections -fdata-sections -funique-* -faddrsig "
     "-fdirect-access-external-data -fzero-initialized-in-bss -fgnu-unique "
     "-fkeep-* -fmerge-* -fomit-frame-pointer -funwind-tables "
     "-fasynchronous-unwind-tables -fthreadsafe-statics -fuse-cxa-atexit "
     "-fuse-init-array -fabi-* -fsanitize-* -fstack-clash-protection "
     "-fstack-check* -fstack-reuse=* -fsplit-stack -ftrivial-auto-var-init=* "
     "-fzero-call-used-regs=* -fstrict-flex-arrays* -fharden-* "
     "-fpatchable-function-entry=* -fwrapv-pointer -fsigned-bitfields "
     "-fsso-struct=native -mcmodel=* -mlarge-data-threshold=* -mtls-* "
     "-momit-leaf-frame-pointer -mred-zone -mstackrealign "
     "-mpreferred-stack-boundary=* -mincoming-stack-boundary=* "
     "-mstack-protector-guard* -mindirect-branch* -mfunction-return=* "
     "-mretpoline* -mharden-sls=* -mspeculative-load-hardening -mcet-switch "
     "-mfentry* -mrecord-mcount -mnop-mcount -mbackchain -moutline* -mfix-* "
     "-mrelax* -masm=*"},
    // Optimisations and tuning.
    {ForKernels,
     "--param* -mtune* -mprefer-* -mvzeroupper -malign-data=* "
     "-maccumulate-outgoing-args -mbranch-cost=* -mbranches-within-* "
     "-minline-* -mstringop-strategy=* -mmemcpy-* -mmemset-* -mmove-max=* "
     "-mstore-max=* -mgather -mscatter -ftree-* -fipa-* -fira-* -fsched* "
     "-fsel-* -fselective-* -floop-* -fgraphite* -falign-* -finline-* "
     "-funroll* -freroll-loops -fpeel-loops -funswitch-loops -fsplit-* "
     "-fvect* -fslp-vectorize -fsimd-cost-model=* -fgcse* -fcse-* -fssa-* "
     "-freorder-* -fmodulo-sched* -fmove-loop-* -fshrink-wrap* -fpeephole* "
     "-fif-conversion* -fdevirtualize* -fisolate-* -foptimize-* "
     "-fprefetch-loop-arrays -fpredictive-commoning -fivopts -ftracer -fweb "
     "-frename-registers -fexpensive-optimizations -fstrength-reduce "
     "-fforce-addr -fforce-mem -fcaller-saves -fcrossjumping -fthread-jumps "
     "-fjump-tables -fbit-tests -fdce -fdse -free -fdefer-pop -frerun-* "
     "-fearly-inlining -fpartial-inlining -findirect-inlining "
     "-fguess-branch-probability -ftoplevel-reorder -funit-at-a-time "
     "-fvariable-expansion-in-unroller -fversion-loops-for-strides "
     "-faggressive-loop-optimizations -funsafe-loop-optimizations "
     "-ffinite-loops -fdelete-null-pointer-checks -fdelete-dead-exceptions "
     "-flifetime-dse* -fstrict-enums -fstrict-return -fstrict-vtable-pointers "
     "-fallow-store-data-races -fstore-merging -fcode-hoisting "
     "-fconserve-stack -fforward-propagate -ffunction-cse -fcprop-registers "
     "-fbranch-count-reg -fhoist-adjacent-loads -flive-range-shrinkage "
     "-flra-remat -fsection-anchors -fcheck-new -fallocation-dce"},
};

struct Unsupported {
  const char *Patterns;
  const char *Effect;
};

/// The opposite of each of these flags is harmless.
constexpr Unsupported UnsupportedFlags[] = {
    {"-ftrapv", "makes each signed overflow trap"},
    {"-fnon-call-exceptions", "lets arithmetic throw exceptions"},
    {"-fsignaling-nans", "makes each operation on a signalling NaN count"},
    {"-fsingle-precision-constant", "changes the type of constants"},
    {"-mfpmath=387* -mfpmath=both -mfpmath=sse,* -mfpmath=sse+* -mno-sse "
     "-mno-sse2 -ffp-eval-method=double -ffp-eval-method=extended",
     "computes in a wider type than the source's"},
    {"-finstrument-functions -finstrument-functions-once "
     "-finstrument-functions-after-inlining -finstrument-function-entry-bare "
     "-fxray-instrument",
     "reports each call of a function"},
    {"-fsso-struct=big-endian -fsso-struct=little-endian",
     "chooses the byte order of structures"},
    {"-funsigned-bitfields -fno-signed-bitfields -mms-bitfields",
     "changes bit-fields"},
};

/// Options of LLVM that only tune its optimisations.
constexpr const char *TuningOfLlvm =
    "-inline* -unroll* -force-vector* -vectorize* -vectorizer* -slp* -polly* "
    "-align* -x86-* -enable-loop* -pass-remarks*";

/// Turns `-fx` into `-fno-x`, and back.
std::string opposite(StringRef Name) {
  if (!matches(Name, "-f* -m* -g*"))
    return Name.str();
  StringRef Rest = Name.drop_front(2);
  const char *Negation = Rest.consume_front("no-") ? "" : "no-";
  return (Name.take_front(2) + Negation + Rest).str();
}

/// A key that is equal for all the flags that set the same option.
std::string optionOf(const Flag &F) {
  const StringRef Name = F.name();
  if (!matches(Name, "-f* -m*") || F.Text.size() > 1)
    return llvm::join(F.Text, " ");
  const StringRef Stem = Name.split('=').first;
  return Stem.substr(2).starts_with("no-") ? opposite(Stem) : Stem.str();
}

/// Whether the flags turn the sanitizer on, and leave it on.
bool sanitizes(const Flags &All, StringRef Sanitizer) {
  bool IsOn = false;
  for (const Flag &F : All) {
    const auto [Name, List] = StringRef(F.name()).split('=');
    if (matches(Name, "-fsanitize -fno-sanitize") &&
        (List == "all" ||
         llvm::is_contained(llvm::split(List, ','), Sanitizer)))
      IsOn = Name == "-fsanitize";
  }
  return IsOn;
}

/// Adds the flags that bypass the compiler's driver, through -Wp,
/// -Xpreprocessor or -Xclang. They override the driver's own choices and do not
/// reach the kernels, so any that the kernels would need is unsupported.
void addForwarded(const Words &Forwarded, Flags &Into) {
  for (const Argument &A : parseCommand(Forwarded, false).Arguments) {
    if (A.Kind == ArgumentKind::Dependency || A.Text[0] == "-emit-pch")
      continue;
    Flag &Added = Into.emplace_back(classify(A.Text));
    if ((Added.Uses & (ForInlining | ForQuery)) ||
        ((Added.Uses & ForKernels) && (Added.Uses & ForParse)))
      Added.NotApplicable =
          "'" + Added.name() +
          "' follows -Wp, -Xpreprocessor or -Xclang, so it would "
          "not reach the kernels";
  }
}

} // namespace

Flag classify(const Words &Text) {
  const std::string &Name = Text[0], Opposite = opposite(Name);
  const std::string Quoted = "'" + llvm::join(Text, " ") + "'";
  for (const Unsupported &Row : UnsupportedFlags)
    if (matches(Name, Row.Patterns))
      return {Text, 0, Quoted + " " + Row.Effect};
  for (const Accepted &Row : AcceptedFlags)
    if (matches(Name, Row.Patterns) || matches(Opposite, Row.Patterns))
      return {Text, Row.Uses};
  for (const Unsupported &Row : UnsupportedFlags)
    if (matches(Opposite, Row.Patterns))
      return {Text, ForKernels};
  if (Name == "-mllvm" && matches(Text[1], TuningOfLlvm))
    return {Text, ForKernels};
  return {Text, 0, "the effect of " + Quoted + " is not known"};
}

Flags flagsOf(const Command &Line) {
  Flags All;
  Words Forwarded;
  for (const Argument &A : Line.Arguments) {
    if (A.Kind != ArgumentKind::Flag)
      continue;
    if (StringRef Word = A.Text[0]; Word.consume_front("-Wp,"))
      for (StringRef Part : llvm::split(Word, ','))
        Forwarded.push_back(Part.str());
    else if (matches(Word, "-Xpreprocessor -Xclang"))
      Forwarded.push_back(A.Text[1]);
    else
      All.push_back(classify(A.Text));
  }
  addForwarded(Forwarded, All);
  return All;
}

Words wordsFor(const Flags &All, unsigned Uses) {
  Words Chosen;
  for (const Flag &F : All)
    if (F.Uses & Uses)
      llvm::append_range(Chosen, F.Text);
  return Chosen;
}

std::string lastOf(const Flags &All, std::string_view Patterns) {
  for (const Flag &F : llvm::reverse(All))
    if (matches(F.name(), Patterns))
      return F.name();
  return "";
}

std::optional<std::string> firstUnsupportedFlag(const Flags &All) {
  for (auto At = All.begin(); At != All.end(); ++At)
    if (!At->NotApplicable.empty() &&
        std::none_of(At + 1, All.end(), [&](const Flag &Later) {
          return optionOf(Later) == optionOf(*At);
        }))
      return At->NotApplicable;
  return std::nullopt;
}

Words flagsWithoutSideFiles(const Command &Line) {
  Words Kept;
  for (const Argument &A : Line.Arguments)
    if (A.Kind == ArgumentKind::Flag &&
        !(classify(A.Text).Uses & WritesSideFile))
      llvm::append_range(Kept, A.Text);
  return Kept;
}

std::string mappedPath(const Words &Flags, const std::string &Kind,
                       const std::string &Path) {
  for (const StringRef Word : llvm::reverse(Flags)) {
    const auto [Name, Map] = Word.split('=');
    const auto [Old, New] = Map.rsplit('=');
    if (matches(Name, "-ffile-prefix-map -f" + Kind + "-prefix-map") &&
        Path.starts_with(Old))
      return New.str() + Path.substr(Old.size());
  }
  return Path;
}

bool namesOwnLibraries(const Command &Line) {
  return Line.has("-nostdlib") || Line.has("-nodefaultlibs") ||
         Line.has("-nolibc");
}

std::optional<Hindrance> whyNoKernels(const Command &Line) {
  const Flags All = flagsOf(Line);
  if (Line.Until == Goal::Assembly)
    return {{"-S has no room for the kernels, which are a unit of their own",
             "compile with -c, and read the code with 'objdump -d'"}};
  if (matches(Line.Output, "- /dev/stdout") && Line.Until == Goal::Object)
    return {{"the kernels cannot join an object on standard output",
             "write the object to a file"}};
  if (Line.has("-emit-llvm"))
    return {{"the kernels cannot follow -emit-llvm",
             "compile to an object, with -flto if need be"}};
  if (const std::string Width = lastOf(All, "-m64 -m32 -mx32 -m16");
      !Width.empty() && Width != "-m64")
    return {{"the runtime cannot be linked with " + Width,
             "build for a 64-bit target"}};
  if (namesOwnLibraries(Line) && !Line.has("-lc"))
    return {{"the runtime needs the C library, which this command leaves out",
             "give -nostdlib or its like only when linking, and add -lc"}};
  for (const std::string Name :
       {"-coverage", "-ftest-coverage", "-fcoverage-mapping"})
    if (lastOf(All, Name + " " + opposite(Name)) == Name)
      return {{Name + " asks which of the source's lines run",
               "the counts are those of the loops as written; a build without "
               "coverage optimises them"}};
  // Each would report errors in a correct program.
  for (const std::string Name : {"memory", "thread", "dataflow"})
    if (sanitizes(All, Name))
      return {{"-fsanitize=" + Name +
                   " cannot follow the runtime, which is not instrumented",
               "the sanitizer checks the loops as written; a build without it "
               "optimises them"}};
  return std::nullopt;
}

} // namespace stencilc::driver
