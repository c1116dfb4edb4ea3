// Puts one rewritten text through every check, for every target.
#include "Cache/Builds.h"
#include "Cache/Declarations.h"
#include "Cache/Verdicts.h"
#include "Machine/Comparison.h"
#include "Proof/Proof.h"

#include "warpfit/Support/TimeTrace.h"
#include "warpfit/Vet/Vetter.h"

namespace warpfit {
namespace {

llvm::Expected<Proof> parseAndProve(const Unit &Original, const FileContents &Text,
                                    llvm::function_ref<void(const Unit &)> Inspect) {
  Proof Result;
  llvm::Error Failure = parse(Original.job(), Text, [&](const Unit &Rewritten) {
    if (Inspect)
      Inspect(Rewritten);
    return prove(Original, Rewritten).moveInto(Result);
  });
  if (Failure)
    return llvm::handleErrors(std::move(Failure), [](const ParseError &Error) {
      return refuse({Reason::NoCompile, Error.firstMessage(), {}});
    });
  return Result;
}

llvm::Expected<Proof> proveFor(const Compilation &Job, const DeviceTarget &Target,
                               const FileContents &Text) {
  Proof Result;
  llvm::Error Failure = parse(Job.narrowedTo(Target), {}, [&](const Unit &Original) {
    return parseAndProve(Original, Text, {}).moveInto(Result);
  });
  if (Failure)
    return llvm::handleErrors(std::move(Failure), [&](const ParseError &Error) {
      return refuse({Reason::Unknown,
                     "Clang cannot parse the source for " + Target.Virtual.name() + " (" +
                         Error.firstMessage() + ")",
                     Error.firstPlace()});
    });
  return Result;
}

llvm::Expected<DeviceBuild> asBaseline(llvm::Expected<DeviceBuild> Build) {
  if (Build && !Build->Error.empty())
    return llvm::createStringError("nvcc cannot compile it: " + Build->Error);
  return Build;
}

void merge(Evidence &&Further, Evidence &All) {
  for (auto &[Symbol, Own] : Further) {
    auto [Known, IsNew] = All.try_emplace(Symbol, Own);
    if (IsNew)
      continue;
    Known->second.Judged.require(Own.Judged);
    llvm::append_range(Known->second.Builds, Own.Builds);
    llvm::append_range(Known->second.Fusions, Own.Fusions);
    for (const auto &[Which, Judged] : Own.Copies)
      Known->second.Copies.try_emplace(Which, Judged).first->second.require(Judged);
  }
}

/// `Newest` is the proof for the last target.
llvm::Expected<Evidence> examineTargets(const Compilation &Job, const FileContents &Text,
                                        const Proof &Newest, const DeviceBuild &Old,
                                        const DeviceBuild &New) {
  Evidence All;
  std::vector<std::pair<TargetCode, Proof>> Proofs;
  for (const DeviceTarget &Target : llvm::reverse(Job.Targets)) {
    const PtxModule *OldPtx = Old.ptxFor(Target.Virtual), *NewPtx = New.ptxFor(Target.Virtual);
    if (!OldPtx || !NewPtx)
      return refuse({Reason::Unknown, "nvcc left no PTX for " + Target.Virtual.name(), {}});
    TargetCode Code{Target, *OldPtx, *NewPtx};
    // Targets with the same PTX, before and after, run the same programs.
    auto Same = llvm::find_if(Proofs, [&](const auto &Each) {
      return Each.first.Old.hasSameCodeAs(*OldPtx) && Each.first.New.hasSameCodeAs(*NewPtx);
    });
    if (Same == Proofs.end()) {
      llvm::Expected<Proof> Own = Proofs.empty() ? Newest : proveFor(Job, Target, Text);
      if (!Own)
        return Own.takeError();
      Proofs.emplace_back(Code, std::move(*Own));
      Same = std::prev(Proofs.end());
    }
    llvm::Expected<Evidence> Found = compareBuilds(
        Same->second, Code, [&](const PtxModule &Ptx, llvm::ArrayRef<llvm::StringRef> Entries) {
          return findOrAssemble(Job, Target, Ptx, Entries);
        });
    if (!Found)
      return Found.takeError();
    merge(std::move(*Found), All);
  }
  return All;
}

} // namespace

llvm::Expected<Evidence> Vetter::examine(const FileContents &Text, const Inspection &Wanted) {
  TimedStep Step("Trial");
  ++Trials;
  const DeviceIdentity &Own = Identity ? *Identity : Identity.emplace(Original);
  KeptEvidence Kept(Original, Own, Text, Wanted.Question);
  if (std::optional<Evidence> Found = Kept.find())
    return std::move(*Found);
  std::map<std::string, std::vector<double>> Measured;
  bool SuitsAnyHostCode = false;
  llvm::Expected<Evidence> Found = examineAfresh(Text, Own, [&](const Unit &Rewritten) {
    SuitsAnyHostCode = keepsDeclarations(Original, Rewritten);
    if (Wanted.Measure)
      Measured = Wanted.Measure(Rewritten);
  });
  if (!Found)
    return Found;
  for (auto &[Symbol, Figures] : Measured)
    (*Found)[Symbol].Measured = std::move(Figures);
  Kept.keep(*Found, Latest.second.Headers, SuitsAnyHostCode);
  return Found;
}

llvm::Expected<Evidence> Vetter::examineAfresh(const FileContents &Text, const DeviceIdentity &Own,
                                               llvm::function_ref<void(const Unit &)> Inspect) {
  const Compilation &Job = Original.job();
  // The builds and the proof need only the parse, and nothing is built that Clang rejects.
  std::future<llvm::Expected<DeviceBuild>> Building, BuildingOriginal;
  llvm::Expected<Proof> Newest = parseAndProve(Original, Text, [&](const Unit &Rewritten) {
    Building =
        inBackground([&, New = DeviceIdentity(Rewritten)] { return findOrBuild(Job, Text, New); });
    if (!Baseline)
      BuildingOriginal = inBackground([&] { return findOrBuild(Job, {}, Own); });
    Inspect(Rewritten);
  });
  DeviceBuild Build;
  llvm::Error Unbuilt = Building.valid() ? Building.get().moveInto(Build) : llvm::Error::success();
  if (BuildingOriginal.valid())
    Unbuilt =
        llvm::joinErrors(std::move(Unbuilt), asBaseline(BuildingOriginal.get()).moveInto(Baseline));
  if (Unbuilt) {
    llvm::consumeError(Newest.takeError());
    return Unbuilt;
  }
  if (!Newest || !Baseline)
    return Newest.takeError();
  if (!Build.Error.empty())
    return refuse({Reason::NoCompile, Build.Error, {}});
  Latest = {Text, std::move(Build)};
  return examineTargets(Job, Text, *Newest, *Baseline, Latest.second);
}

Vetter Vetter::successorFor(const Unit &Rewritten) const {
  Vetter Next(Rewritten, WorkLimit);
  if (Latest.first == Proved)
    Next.Baseline = Latest.second;
  return Next;
}

} // namespace warpfit
