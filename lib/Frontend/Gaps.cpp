#include "Gaps.h"

#include "warpfit/Frontend/Launch.h"
#include "warpfit/Frontend/UsersCode.h"

namespace warpfit {
namespace {

using namespace clang;

/// The user's functions as they are written, less those that lie inside another.
class OuterFunctions : public UsersCodeVisitor {
public:
  explicit OuterFunctions(const ASTContext &Context) : Sources(Context.getSourceManager()) {
    visitAll(Context);
  }

  bool enters(const Decl &Declared) override {
    const auto *Function = dyn_cast<FunctionDecl>(&Declared);
    if (Function && Function->doesThisDeclarationHaveABody() && Function->getBody())
      All.push_back(Function);
    return !Function;
  }

  /// Null if there is none.
  const FunctionDecl *around(SourceLocation At) const {
    auto Found = llvm::find_if(All, [&](const FunctionDecl *Each) {
      CharSourceRange Body = Sources.getExpansionRange(Each->getBody()->getSourceRange());
      return Sources.isPointWithin(Sources.getExpansionLoc(At), Body.getBegin(), Body.getEnd());
    });
    return Found == All.end() ? nullptr : *Found;
  }

private:
  const SourceManager &Sources;
  std::vector<const FunctionDecl *> All;
};

/// Clang's recovery drops statements in silence, so no device code may be made from its result.
bool holdsDeviceCode(const FunctionDecl &Function) {
  return mayRunOnDevice(Function) || Function.isConstexpr() ||
         llvm::any_of(Function.decls(), [](const Decl *Local) {
           const auto *Class = dyn_cast<CXXRecordDecl>(Local);
           return Class && llvm::any_of(Class->decls(), [](const Decl *Member) {
                    return Member->getAsFunction() && holdsDeviceCode(*Member->getAsFunction());
                  });
         });
}

Gap::Kind kindOf(const FunctionDecl &Function, bool IsInBody) {
  if (mayRunOnDevice(Function) && !Function.hasAttr<CUDAGlobalAttr>())
    return Gap::Kind::DeviceFunction;
  // An error in what a function instantiates leaves a damaged declaration for others to use.
  return IsInBody && !holdsDeviceCode(Function) ? Gap::Kind::HostCode : Gap::Kind::Kernels;
}

std::pair<std::string, unsigned> placeOf(const SourceManager &Sources, SourceLocation At) {
  auto [File, Offset] = Sources.getDecomposedExpansionLoc(At);
  OptionalFileEntryRef Entry = Sources.getFileEntryRefForID(File);
  return {Entry ? Entry->getName().str() : "", Offset};
}

} // namespace

void Gaps::note(DiagnosticsEngine::Level Level, const Diagnostic &Info) {
  bool IsPlaced = Info.hasSourceManager() && Info.getLocation().isValid();
  if (Level == DiagnosticsEngine::Note && IsPlaced && !Errors.empty() &&
      !Errors.back().Places.empty())
    Errors.back().Places.push_back(Info.getLocation());
  if (Level < DiagnosticsEngine::Error)
    return;
  SmallString<128> Text;
  Info.FormatDiagnostic(Text);
  Errors.push_back({Text.str().str()});
  // Our own errors, which are about annotations, are no gaps.
  if (!IsPlaced || Info.getID() >= diag::DIAG_UPPER_LIMIT || Level == DiagnosticsEngine::Fatal) {
    HasOtherError = true;
  } else if (!isExcused(Info.getSourceManager(), Info.getLocation())) {
    HasOtherError = true;
    Errors.back().Places.push_back(Info.getLocation());
  }
}

bool Gaps::isExcused(const SourceManager &Sources, SourceLocation At) const {
  auto [Path, Offset] = placeOf(Sources, At);
  return llvm::any_of(Functions, [&](const Known &Each) {
    return !Each.isSkipped() && Each.Path == Path && Each.Begin <= Offset && Offset <= Each.End;
  });
}

bool Gaps::skips(const FunctionDecl &Function) const {
  return llvm::any_of(Functions, [&](const Known &Each) {
    return Each.isSkipped() &&
           Each.Found.Name ==
               locate(Function.getASTContext().getSourceManager(), Function.getLocation());
  });
}

bool Gaps::learn(ASTContext &Context) {
  const SourceManager &Sources = Context.getSourceManager();
  OuterFunctions Candidates(Context);
  bool HasNew = false;
  for (const Error &Each : Errors) {
    const auto *Inside = llvm::find_if(
        Each.Places, [&](SourceLocation At) { return Candidates.around(At) != nullptr; });
    if (Inside == Each.Places.end())
      continue;
    const FunctionDecl &Function = *Candidates.around(*Inside);
    Location Name = locate(Sources, Function.getLocation());
    Gap::Kind Is = kindOf(Function, /*IsInBody=*/Inside == Each.Places.begin());
    auto Own = llvm::find_if(Functions, [&](const Known &Old) { return Old.Found.Name == Name; });
    if (Own != Functions.end()) {
      HasNew |= Is > Own->Found.Is;
      Own->Found.Is = std::max(Own->Found.Is, Is);
      continue;
    }
    CharSourceRange Body = Sources.getExpansionRange(Function.getBody()->getSourceRange());
    auto [Path, Begin] = placeOf(Sources, Body.getBegin());
    Notice Cause{locate(Sources, *Inside),
                 "warpfit cannot parse " + quoted(Function) + ": " + Each.Message};
    Functions.push_back({Path, Begin, placeOf(Sources, Body.getEnd()).second, {Is, Name, Cause}});
    HasNew = true;
  }
  return HasNew;
}

void Gaps::beginParse() {
  Errors.clear();
  HasOtherError = false;
}

std::vector<Gap> Gaps::in(const SourceManager &Sources) const {
  std::vector<Gap> All;
  for (const Known &Each : Functions)
    if (OptionalFileEntryRef File = Sources.getFileManager().getOptionalFileRef(Each.Path)) {
      SourceLocation Start = Sources.getLocForStartOfFile(Sources.translateFile(*File));
      All.emplace_back(Each.Found).Body = {Start.getLocWithOffset(int(Each.Begin)),
                                           Start.getLocWithOffset(int(Each.End))};
    }
  return All;
}

} // namespace warpfit
