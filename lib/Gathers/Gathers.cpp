#include "warpfit/Gathers/Gathers.h"

#include "Generate.h"

#include "warpfit/Frontend/DeviceIR.h"
#include "warpfit/Nvcc/Rounding.h"

#include "llvm/ADT/MapVector.h"

namespace warpfit {
namespace {

/// All instantiations of one kernel, which share their text.
struct Candidate {
  std::vector<KernelSites> Instances;
  Generated Code;

  void decline(const Refusal &Cause) {
    Code = {};
    for (KernelSites &Instance : Instances)
      for (Finding &Found : Instance.Findings)
        if (!Found.Declined)
          Found.decline(Cause);
  }
};

std::vector<Candidate> findCandidates(const PassInput &Input) {
  const Unit &Parsed = Input.Parsed;
  std::vector<std::string> Symbols;
  for (const Kernel &Each : Parsed.kernels())
    Symbols.push_back(Each.Symbol);
  std::unique_ptr<llvm::Module> IR = flattenedModule(Parsed, Symbols);

  llvm::MapVector<std::pair<llvm::StringRef, unsigned>, Candidate> ByText;
  for (const Kernel &Each : Parsed.kernels()) {
    llvm::Function *Function = IR->getFunction(Each.Symbol);
    // An instantiation without sites keeps its siblings from being rewritten.
    bool IsAnalyzed = Function && !Function->isDeclaration() && Input.IsSelected(Each) &&
                      !isRewritten(Parsed, Each);
    ByText[spanAt(Parsed, writtenFormOf(*Each.Declaration).getEndLoc()).identity()]
        .Instances.push_back(IsAnalyzed ? findSites(Parsed, Each, *Function) : KernelSites{&Each});
  }
  auto Candidates = llvm::make_second_range(ByText);
  return {Candidates.begin(), Candidates.end()};
}

llvm::Error prepare(const PassInput &Input, Candidate &Subject, const EditSet &Earlier) {
  const Kernel &First = *Subject.Instances.front().Subject;
  if (Input.Parsed.annotation(AnnotationKind::Off, *First.Declaration))
    return refuse(Input.Parsed.refusal(Reason::Off, quoted(*First.Declaration),
                                       First.Declaration->getLocation()));
  if (llvm::Error Failure =
          generate(Input.Parsed, Subject.Instances, Earlier).moveInto(Subject.Code))
    return Failure;
  return Input.checkEditable(Subject.Code.Edits);
}

EditSet combinedEdits(const Unit &Parsed, llvm::ArrayRef<Candidate *> Subjects,
                      const EditSet &Earlier) {
  EditSet Own;
  for (const Candidate *Each : Subjects)
    Own.merge(Each->Code.Edits);
  EditSet All = Earlier;
  All.merge(Own);
  All.include(Parsed, "warpfit/gather.h", Own);
  return All;
}

/// Every copy must round like the original with the same template arguments.
bool roundsAlike(const Candidate &Subject, const DeviceBuild &Build) {
  std::string Name = Subject.Instances.front().Subject->Declaration->getNameAsString();
  for (const KernelSites &Instance : Subject.Instances)
    for (const KernelResources *Original : Build.kernelsLike(Instance.Subject->Symbol)) {
      std::string Spelled = demangledName(Original->Symbol);
      llvm::StringRef Arguments = llvm::StringRef(Spelled).split(Name + "<").second;
      std::string Copy = Subject.Code.CopyName + "<" +
                         (Arguments.empty() ? "" : Arguments.drop_back().str() + ", ") +
                         "warpfit::";
      for (const KernelResources &Each : Build.Kernels)
        if (llvm::StringRef(demangledName(Each.Symbol)).contains("::" + Copy) &&
            roundingOf(Build.Ptx, Each.Symbol) != roundingOf(Build.Ptx, Original->Symbol))
          return false;
    }
  return true;
}

/// Compiles the candidates together and, if that fails, in halves.
llvm::Error vet(const Unit &Parsed, llvm::ArrayRef<Candidate *> Subjects, const EditSet &Earlier) {
  llvm::Expected<FileContents> Files = combinedEdits(Parsed, Subjects, Earlier).apply(Parsed);
  llvm::Expected<DeviceBuild> Build = Files
                                          ? buildDeviceCode(Parsed.job(), *Files)
                                          : DeviceBuild{.Error = llvm::toString(Files.takeError())};
  if (!Build)
    return Build.takeError();
  if (Build->Error.empty()) {
    for (Candidate *Each : Subjects)
      if (const clang::FunctionDecl &Declared = *Each->Instances.front().Subject->Declaration;
          !roundsAlike(*Each, *Build))
        Each->decline(Parsed.refusal(Reason::Rounding, quoted(Declared), Declared.getLocation()));
    return llvm::Error::success();
  }
  if (Subjects.size() == 1) {
    Subjects.front()->decline({Reason::NoCompile, Build->Error, {}});
    return buildOriginal(Parsed.job()).takeError();
  }
  if (llvm::Error Failure = vet(Parsed, Subjects.take_front(Subjects.size() / 2), Earlier))
    return Failure;
  return vet(Parsed, Subjects.drop_front(Subjects.size() / 2), Earlier);
}

} // namespace

llvm::Error runGathers(const PassInput &Input, PassResult &Result) {
  if (Input.Parsed.kernels().empty())
    return llvm::Error::success();
  std::vector<Candidate> Candidates = findCandidates(Input);
  std::vector<Candidate *> Prepared;
  for (Candidate &Each : Candidates) {
    if (llvm::all_of(Each.Instances,
                     [](const KernelSites &Instance) { return Instance.Reads.Sites.empty(); }))
      continue;
    if (llvm::Error Failure = prepare(Input, Each, Result.Edits))
      Each.decline(takeRefusal(std::move(Failure)));
    else
      Prepared.push_back(&Each);
  }
  if (!Prepared.empty())
    if (llvm::Error Failure = vet(Input.Parsed, Prepared, Result.Edits))
      return Failure;

  Result.Edits = combinedEdits(Input.Parsed, Prepared, Result.Edits);
  for (const Candidate &Each : Candidates)
    for (const KernelSites &Instance : Each.Instances)
      llvm::append_range(Result.Findings, Instance.Findings);
  return llvm::Error::success();
}

} // namespace warpfit
