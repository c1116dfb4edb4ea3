#include "warpfit/Gathers/Gathers.h"

#include "Generate.h"

#include "warpfit/Frontend/DeviceIR.h"
#include "warpfit/Nvcc/Ptx.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SmallVectorExtras.h"

namespace warpfit {
namespace {

/// All instantiations of one kernel, which share their text.
struct Candidate {
  std::vector<KernelSites> Instances;
  Variants Wanted;
  Generated Code;
  bool IsDeclined = false;
  /// Whether `Code` has yet to be compiled.
  bool IsUnvetted = true;

  const clang::FunctionDecl &declaration() const { return *Instances.front().Subject->Declaration; }

  bool hasGathers() const {
    return llvm::any_of(Instances, [](const KernelSites &Each) {
      return Each.Reads && !Each.Reads->Sites.empty();
    });
  }

  bool isInFocus(const PassInput &Input) const {
    return llvm::any_of(Instances, [&](const KernelSites &Each) {
      return !Input.Wanted || llvm::any_of(Each.Findings, [&](const Finding &Found) {
        return Input.isInFocus(Found.Where);
      });
    });
  }

  void decline(const Refusal &Cause) {
    Code = {};
    IsDeclined = true;
    for (KernelSites &Instance : Instances)
      for (Finding &Found : Instance.Findings)
        if (!Found.Declined)
          Found.decline(Cause);
  }
};

std::vector<Candidate> findCandidates(const PassInput &Input, const EditSet &Earlier) {
  const Unit &Parsed = Input.Parsed;
  auto TextOf = [&](const Kernel &Each) {
    return spanAt(Parsed, writtenFormOf(*Each.Declaration).getEndLoc()).identity();
  };
  std::vector<std::string> Symbols;
  std::set<std::pair<llvm::StringRef, unsigned>> Rewritten;
  for (const Kernel &Each : Parsed.kernels()) {
    Symbols.push_back(Each.Symbol);
    if (isRewritten(Parsed, Each))
      Rewritten.insert(TextOf(Each));
  }
  std::unique_ptr<llvm::Module> IR = flattenedModule(Parsed, Symbols);

  llvm::MapVector<std::pair<llvm::StringRef, unsigned>, Candidate> ByText;
  for (const Kernel &Each : Parsed.kernels()) {
    llvm::Function *Function = IR->getFunction(Each.Symbol);
    bool IsAnalyzed = Function && !Function->isDeclaration() && Input.IsSelected(Each) &&
                      !Rewritten.contains(TextOf(Each)) &&
                      Function->arg_size() == Each.Declaration->getNumParams();
    ByText[TextOf(Each)].Instances.push_back(
        IsAnalyzed ? findSites(FlatKernel(Input, Earlier, Each, *Function)) : KernelSites{&Each});
  }
  auto Candidates = llvm::make_second_range(ByText);
  return {Candidates.begin(), Candidates.end()};
}

/// What the generated code of each instantiation relies on, by its symbol.
std::map<std::string, std::string> factsOf(llvm::ArrayRef<Candidate> Candidates) {
  std::map<std::string, std::string> Facts;
  for (const Candidate &Each : Candidates)
    for (const KernelSites &Instance : Each.Instances)
      if (Instance.Reads)
        Facts[Instance.Subject->Symbol] = Instance.Reads->facts();
  return Facts;
}

/// One text serves all architectures, and the code may do something else on an older one.
void compareArchitectures(const PassInput &Input, const EditSet &Earlier,
                          std::vector<Candidate> &Candidates) {
  if (llvm::none_of(Candidates, std::mem_fn(&Candidate::hasGathers)))
    return;
  std::map<std::string, std::string> Newest = factsOf(Candidates);
  for (Compilation Job = Input.Parsed.job(); Job.Targets.size() > 1;) {
    Job.Targets.pop_back();
    std::map<std::string, std::string> Older;
    llvm::consumeError(parse(Job, {}, [&](const Unit &Parsed) {
      Older = factsOf(
          findCandidates({Parsed, [](const Kernel &) { return true; }, Input.CanEdit}, Earlier));
      return llvm::Error::success();
    }));
    for (Candidate &Each : Candidates)
      if (llvm::any_of(Each.Instances, [&](const KernelSites &Own) {
            return Own.Reads && Older[Own.Subject->Symbol] != Newest[Own.Subject->Symbol];
          }))
        Each.decline(Input.Parsed.refusal(Reason::Architecture, Job.architecture(),
                                          Each.declaration().getLocation()));
  }
}

llvm::Error checkPromises(const Unit &Parsed) {
  for (const Kernel &Each : Parsed.kernels())
    if (const Annotation *Promise = Parsed.annotation(AnnotationKind::Stable, *Each.Declaration))
      for (const std::string &Name : Promise->Names)
        if (!hasParameterOrMember(*Each.Declaration, Name))
          return llvm::createStringError("'// warpfit: stable' names '" + Name +
                                         "', which is not a parameter of " +
                                         quoted(*Each.Declaration) + " or a member of one");
  return llvm::Error::success();
}

llvm::Error prepare(const PassInput &Input, Candidate &Subject, const EditSet &Earlier,
                    Names &Naming) {
  const clang::FunctionDecl &Declared = Subject.declaration();
  if (Input.Parsed.annotation(AnnotationKind::Off, Declared))
    return refuse(Input.Parsed.refusal(Reason::Off, quoted(Declared), Declared.getLocation()));
  if (llvm::Error Failure =
          generate(Input.Parsed, Subject.Instances, Subject.Wanted, Earlier, Naming)
              .moveInto(Subject.Code))
    return Failure;
  return Input.checkEditable(Subject.Code.Edits);
}

/// Generates the code of those that are not declined, and returns them.
std::vector<Candidate *> prepareAll(const PassInput &Input, std::vector<Candidate> &Candidates,
                                    const EditSet &Earlier) {
  Names Naming(Input.Parsed);
  std::vector<Candidate *> Prepared;
  for (Candidate &Each : Candidates) {
    if (!Each.hasGathers() || Each.IsDeclined)
      continue;
    if (llvm::Error Failure = prepare(Input, Each, Earlier, Naming))
      Each.decline(takeRefusal(std::move(Failure)));
    else
      Prepared.push_back(&Each);
  }
  return Prepared;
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

/// A variant must round like the original with the same template arguments, and a rehearsal not at all.
bool roundsAlike(const Candidate &Subject, llvm::StringRef Variant, const DeviceBuild &Build) {
  std::string Name = Subject.declaration().getNameAsString();
  for (const KernelSites &Instance : Subject.Instances)
    for (const KernelResources *Original : Build.kernelsLike(Instance.Subject->Symbol)) {
      std::string Spelled = demangledName(Original->Symbol);
      llvm::StringRef Arguments = llvm::StringRef(Spelled).split(Name + "<").second;
      std::string Copy = Subject.Code.CopyName + "<" +
                         (Arguments.empty() ? "" : Arguments.drop_back().str() + ", ") +
                         "warpfit::" + Variant.str() + "<";
      std::set<std::string> Expected = Variant == "Rehearsal"
                                           ? std::set<std::string>()
                                           : roundingOf(Build.Ptx, Original->Symbol);
      for (const KernelResources &Each : Build.Kernels)
        if (llvm::StringRef(demangledName(Each.Symbol)).contains("::" + Copy) &&
            roundingOf(Build.Ptx, Each.Symbol) != Expected)
          return false;
    }
  return true;
}

void dropUnlikeVariants(const Unit &Parsed, Candidate &Subject, const DeviceBuild &Build) {
  Variants &Wanted = Subject.Wanted;
  llvm::erase_if(Wanted.Planned,
                 [&](llvm::StringRef Each) { return !roundsAlike(Subject, Each, Build); });
  Subject.IsUnvetted = !roundsAlike(Subject, Wanted.recorder(), Build);
  if (Subject.IsUnvetted && std::exchange(Wanted.Rehearses, true))
    Subject.decline(Parsed.refusal(Reason::Rounding, quoted(Subject.declaration()),
                                   Subject.declaration().getLocation()));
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
      dropUnlikeVariants(Parsed, *Each, *Build);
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

llvm::Error addVettedEdits(const PassInput &Input, std::vector<Candidate> &Candidates,
                           EditSet &Edits) {
  compareArchitectures(Input, Edits, Candidates);
  std::vector<Candidate *> Prepared = prepareAll(Input, Candidates, Edits);
  for (auto IsUnvetted = std::mem_fn(&Candidate::IsUnvetted); llvm::any_of(Prepared, IsUnvetted);
       Prepared = prepareAll(Input, Candidates, Edits))
    if (llvm::Error Failure =
            vet(Input.Parsed, llvm::filter_to_vector(Prepared, IsUnvetted), Edits))
      return Failure;
  Edits = combinedEdits(Input.Parsed, Prepared, Edits);
  return llvm::Error::success();
}

} // namespace

llvm::Error runGathers(const PassInput &Input, PassResult &Result) {
  if (Input.Parsed.kernels().empty())
    return llvm::Error::success();
  if (llvm::Error Failure = checkPromises(Input.Parsed))
    return Failure;
  std::vector<Candidate> Candidates = findCandidates(Input, Result.Edits);
  llvm::erase_if(Candidates, [&](const Candidate &Each) { return !Each.isInFocus(Input); });
  if (!Input.Vets)
    prepareAll(Input, Candidates, Result.Edits);
  else if (llvm::Error Failure = addVettedEdits(Input, Candidates, Result.Edits))
    return Failure;
  for (const Candidate &Each : Candidates)
    for (const KernelSites &Instance : Each.Instances)
      llvm::append_range(Result.Findings, Instance.Findings);
  return llvm::Error::success();
}

} // namespace warpfit
