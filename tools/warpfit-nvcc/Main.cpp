// warpfit-nvcc [LAUNCHER] [PATH_TO_NVCC] NVCC_ARGUMENTS...
#include "Sccache.h"
#include "Wrapper.h"

#include "warpfit/Nvcc/Compilation.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/raw_ostream.h"

using namespace warpfit;

constexpr int Failed = 2;

/// Takes the words that name the real compiler off the front.
static Words takeCompiler(Words &Arguments) {
  auto Names = [&](size_t At, std::initializer_list<llvm::StringRef> Programs) {
    return At < Arguments.size() && !llvm::StringRef(Arguments[At]).starts_with("-") &&
           llvm::is_contained(Programs, llvm::sys::path::filename(Arguments[At]));
  };
  size_t Position = Names(0, {"ccache", "sccache"}) ? 1 : 0;
  bool IsNamed = Names(Position, {"nvcc", "warpfit-nvcc"});
  Words Compiler(Arguments.begin(), Arguments.begin() + std::ptrdiff_t(Position));
  Compiler.push_back(findNvcc(IsNamed ? Arguments[Position] : ""));
  Arguments.erase(Arguments.begin(), Arguments.begin() + std::ptrdiff_t(Position + IsNamed));
  return Compiler;
}

static llvm::Expected<std::variant<int, Words>> run(Words Arguments) {
  Arguments = argumentsOfStep(Arguments).value_or(Arguments);
  Words Compiler = takeCompiler(Arguments), Plain = Compiler;
  llvm::append_range(Plain, Arguments);
  std::optional<Words> ToList = commandToList(Arguments);
  // A listing would consume a source on standard input.
  if (!ToList && llvm::any_of(Arguments, [](llvm::StringRef Each) {
        return llvm::is_contained({"-", "-E", "-dryrun", "--dryrun"}, Each);
      })) {
    llvm::append_range(Plain, ccacheWords(Arguments));
    return Plain;
  }
  llvm::Expected<Settings> Wanted = Settings::read();
  llvm::Expected<ScratchFolder> Scratch = Wanted ? ScratchFolder::create() : Wanted.takeError();
  if (!Scratch)
    return Scratch.takeError();
  Wrapper Job(Compiler, ToList.value_or(Arguments), *Wanted, *Scratch);
  if (!ToList)
    return Job.run();
  if (Job.isSurelyPlain())
    return Plain;
  llvm::errs() << listingOfOneStep(*ToList);
  return 0;
}

int main(int Count, char **Arguments) {
  holdSignals();
  llvm::Expected<std::variant<int, Words>> Next = run({Arguments + 1, Arguments + Count});
  if (Next && std::holds_alternative<int>(*Next)) {
    releaseSignals();
    return std::get<int>(*Next);
  }
  llvm::Error Failure = Next ? become(std::get<Words>(*Next)) : Next.takeError();
  llvm::errs() << "warpfit-nvcc: error: " << llvm::toString(std::move(Failure)) << '\n';
  return Failed;
}
