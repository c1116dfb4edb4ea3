#include "Settings.h"

#include "Sccache.h"

#include "warpfit/Nvcc/Listing.h"
#include "warpfit/Support/Cache.h"
#include "warpfit/Support/Process.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/xxhash.h"

namespace warpfit {

/// Only against hangs. A limit that real work can meet would let the load decide what is built.
constexpr uint64_t DefaultSeconds = 7200;
constexpr uint64_t DefaultMiB = 8192;

llvm::Expected<Settings> Settings::read() {
  uint64_t Seconds = DefaultSeconds, MiB = DefaultMiB;
  if (llvm::Error Failure = llvm::joinErrors(readLimit("WARPFIT_ANALYSIS_SECONDS", Seconds),
                                             readLimit("WARPFIT_ANALYSIS_MIB", MiB)))
    return Failure;
  if (llvm::Error Failure = Cache::checkSettings())
    return Failure;
  Settings Read{wordsOf(variable("WARPFIT_FLAGS")),
                {std::chrono::seconds(Seconds), MiB},
                variable("WARPFIT_FINDINGS"),
                variable("WARPFIT_STRICT") == "1",
                variable("WARPFIT_LOG") == "1"};
  if (std::string Folder = variable(TuningFolder::Variable); !Folder.empty()) {
    std::optional<Words> Options = Read.Tuning.emplace(Folder).options();
    llvm::append_range(Read.Flags, Options.value_or(Words()));
    Read.Findings = Read.Tuning->findings();
    Read.IsPlain = !Options;
  }
  return Read;
}

/// What the files hold that `--profile` and `--decisions` name.
static std::string measurementsIn(const Words &Flags) {
  std::string Texts;
  for (auto [Number, Word] : llvm::enumerate(Flags))
    if (auto [Option, File] = llvm::StringRef(Word).split('=');
        Option.ltrim('-') == "profile" || Option.ltrim('-') == "decisions")
      Texts += llvm::expectedToOptional(
                   readFile(File.empty() && Number + 1 < Flags.size() ? Flags[Number + 1] : File))
                   .value_or("");
  return Texts;
}

Words ccacheWords(const Words &Arguments) {
  // ccache sets this variable for the compilers that it starts.
  if (!llvm::is_contained(Arguments, "-E") ||
      (variable("CCACHE_DISABLE").empty() && !isStartedBySccache()))
    return {};
  std::string Identity = measurementsIn(wordsOf(variable("WARPFIT_FLAGS")));
  for (const char *Name : {"WARPFIT_FLAGS", "WARPFIT_STRICT", "WARPFIT_NVCC",
                           "WARPFIT_ANALYSIS_SECONDS", "WARPFIT_ANALYSIS_MIB"})
    Identity += variable(Name) + '\0';
  for (const char *Part : {"libexec/warpfit", "lib/libwarpfit-runtime.a", "include/warpfit"})
    Identity += stampOf(installedPath(Part)) + '\0';
  // Annotations are comments, so those must count too.
  return {"-Xcompiler=-C", "-DWARPFIT_IDENTITY=" + std::to_string(llvm::xxh3_64bits(Identity) >> 1),
          "-include", installedPath("share/warpfit/ccache.h")};
}

} // namespace warpfit
