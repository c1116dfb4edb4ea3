#include "warpfit/Frontend/DeviceIdentity.h"

#include "warpfit/Frontend/Launch.h"
#include "warpfit/Frontend/Tokens.h"
#include "warpfit/Frontend/UsersCode.h"

#include "clang/AST/Attr.h"
#include "llvm/IR/InstrTypes.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/StructuralHash.h"

#include <set>

namespace warpfit {
namespace {

using namespace clang;

/// Finds the host code that matters to the device only through the templates that it instantiates.
class HostCodeFinder : public UsersCodeVisitor {
public:
  explicit HostCodeFinder(const Unit &Parsed) : Parsed(Parsed) {
    for (const FunctionDecl *Each : Parsed.index().functions())
      if (isOnlyForDevice(*Each))
        DeviceNames.insert(Each->getName());
    visitAll(Parsed.context());
  }

  bool enters(const Decl &Declared) override {
    if (const auto *Type = dyn_cast<TagDecl>(&Declared); Type && Type->getIdentifier())
      UsersTypes.insert(Type->getName());
    if (const auto *Variable = dyn_cast<VarDecl>(&Declared); Variable && isPlain(*Variable))
      cut(Variable->getSourceRange());
    const auto *Function = dyn_cast<FunctionDecl>(&Declared);
    if (!Function)
      return true;
    if (isPlain(*Function) && (Function->getBody() || !Function->isCXXClassMember()))
      cut(Function->isCXXClassMember() ? Function->getBody()->getSourceRange()
                                       : Function->getSourceRange());
    return false;
  }

  /// From where each starts, to where it ends.
  std::map<SourceLocation, SourceLocation> Ranges;
  std::set<StringRef> UsersTypes;

private:
  static bool isPlain(const VarDecl &Variable) {
    return Variable.isFileVarDecl() && !Variable.hasAttrs() && !Variable.isTemplated() &&
           Variable.getType()->isScalarType() && !Variable.getType().isConstQualified() &&
           (!Variable.getInit() || Variable.hasConstantInitialization());
  }

  /// A library can instantiate a template, or a generic lambda, where Clang does not look.
  static bool isPlain(const FunctionDecl &Function) {
    return !mayRunOnDevice(Function) && !Function.isTemplated() &&
           (!Function.isConstexpr() || Function.getParentFunctionOrMethod()) &&
           llvm::all_of(Function.decls(), [](const Decl *Local) {
             const auto *Class = dyn_cast<CXXRecordDecl>(Local);
             return Class && Class->isLambda() ? isPlain(*Class->getLambdaCallOperator())
                                               : !isa<TagDecl>(Local);
           });
  }

  void cut(SourceRange Code) {
    SourceRange Text = expandedRange(Parsed, Code);
    auto IsInside = [&](SourceRange Skipped) { return encloses(Parsed, Text, Skipped.getBegin()); };
    // A rewrite brings names of its own, and can change a device function's type.
    auto MayChange = [&](StringRef Name) {
      return Name.contains_insensitive("warpfit") || DeviceNames.contains(Name);
    };
    bool StartsText = Code.getBegin().isFileID() ||
                      Lexer::isAtStartOfMacroExpansion(Code.getBegin(), Parsed.sources(),
                                                       Parsed.context().getLangOpts());
    if (StartsText && Code.getEnd().isFileID() && Text.isValid() &&
        llvm::none_of(namesIn(Parsed, Text, /*ExpandsLibraries=*/false).keys(), MayChange) &&
        Parsed.sources().isWrittenInSameFile(Text.getBegin(), Text.getEnd()) &&
        llvm::none_of(Parsed.log().Gaps, [&](const Gap &Each) { return IsInside(Each.Body); }) &&
        llvm::none_of(Parsed.log().Skipped, [&](SourceRange Each) {
          return IsInside(Each) && Parsed.job().Targets.size() > 1;
        }))
      Ranges[Text.getBegin()] = std::max(Ranges[Text.getBegin()], Text.getEnd());
  }

  const Unit &Parsed;
  llvm::StringSet<> DeviceNames;
};

llvm::DenseSet<const ValueDecl *> namedInHostCode(const Unit &Parsed) {
  llvm::DenseSet<const ValueDecl *> Named;
  for (const FunctionDecl *Each : Parsed.index().functions())
    if (!mayRunOnDevice(*Each))
      forEachStatement(*Each->getBody(), [&](const Stmt &Code) {
        if (const auto *Name = dyn_cast<DeclRefExpr>(&Code))
          Named.insert(Name->getDecl());
        else if (const auto *Member = dyn_cast<MemberExpr>(&Code))
          Named.insert(Member->getMemberDecl());
        else if (const auto *Construction = dyn_cast<CXXConstructExpr>(&Code))
          Named.insert(Construction->getConstructor());
      });
  return Named;
}

/// The user's device functions that host code calls, which a rewrite can change, and the templates
/// of libraries, which can launch kernels that Clang does not see.
std::set<std::string> tiesOfHostCode(const Unit &Parsed, const std::set<StringRef> &UsersTypes) {
  PrintingPolicy Policy = Parsed.context().getPrintingPolicy();
  Policy.AnonymousTagLocations = false;
  std::set<std::string> Names;
  for (const ValueDecl *Each : namedInHostCode(Parsed)) {
    const FunctionDecl *Function = Each->getAsFunction();
    bool IsLibrary = Parsed.sources().isInSystemHeader(Each->getLocation());
    if (!Function || !(IsLibrary ? Function->isTemplateInstantiation() : mayRunOnDevice(*Function)))
      continue;
    std::string Name;
    llvm::raw_string_ostream Out(Name);
    Each->getNameForDiagnostic(Out, Policy, /*Qualified=*/true);
    auto Mentions = [&](StringRef Type) { return StringRef(Name).contains(Type); };
    // The standard library and the CUDA runtime launch nothing of their own accord.
    bool IsPassive = Name.starts_with("std::") || (IsLibrary && Name.starts_with("cudaM"));
    if (!IsPassive || Mentions("lambda") || llvm::any_of(UsersTypes, Mentions))
      Names.insert(Name);
  }
  return Names;
}

/// The code of a file, without comments and without the numbers of its lines. `Keeps` is asked about
/// each token outside directives, and `NoteLine` gets the first token that is kept of each line.
std::string codeOf(StringRef Text, llvm::function_ref<bool(size_t Offset)> Keeps,
                   llvm::function_ref<void(size_t Offset)> NoteLine) {
  LangOptions Language;
  Language.LineComment = Language.CPlusPlus = Language.CPlusPlus11 = Language.CPlusPlus14 = true;
  Language.RawStringLiterals = true;
  Lexer Raw({}, Language, Text.begin(), Text.begin(), Text.end());
  std::string Code;
  StringRef Directive;
  size_t LineEnd = 0;
  for (Token Next; Raw.LexFromRawLexer(Next), Next.isNot(tok::eof);) {
    size_t Offset = Raw.getCurrentBufferOffset() - Next.getLength();
    if (Next.isAtStartOfLine())
      Directive = Next.is(tok::hash) ? Text.substr(Offset) : "";
    if (Directive.empty() ? !Keeps(Offset) : Directive.starts_with("#line "))
      continue;
    if (Offset >= LineEnd) {
      LineEnd = Text.find('\n', Offset);
      Code += Next.isAtStartOfLine() ? "\n" : "\\\n";
      NoteLine(Offset);
    }
    Code.append(Next.hasLeadingSpace() ? " " : "").append(Text.substr(Offset, Next.getLength()));
  }
  return Code;
}

/// It moves with every line of host code above it, and decides no verdict.
bool isLineOfAssertion(const llvm::Instruction *Step, unsigned Operand) {
  const auto *Call = dyn_cast<llvm::CallBase>(Step);
  return Call && Operand == 2 && Call->getCalledOperand()->getName().contains("__assert_fail");
}

void addFile(const Unit &Parsed, FileID File, const std::string &Path, const HostCodeFinder &Host,
             DeviceIdentity &Result) {
  const SourceManager &Sources = Parsed.sources();
  StringRef Text = Sources.getBufferData(File);
  auto PlaceOf = [&](size_t Offset) { return Sources.getComposedLoc(File, Offset); };
  size_t CutEnd = 0;
  auto Keeps = [&](size_t Offset) {
    if (auto Cut = Host.Ranges.find(PlaceOf(Offset));
        Cut != Host.Ranges.end() && Offset >= CutEnd) {
      CutEnd = Sources.getFileOffset(Cut->second);
      CutEnd += Text.substr(CutEnd).starts_with(";") ? 1 : 0;
      size_t Break = Text.take_front(Offset).rfind('\n');
      Result.HostCode[Path].push_back(
          Text.slice(Break == StringRef::npos ? 0 : Break, CutEnd).str());
    }
    return Offset >= CutEnd;
  };
  Result.Parts.push_back(Path);
  Result.Parts.push_back(codeOf(
      Text, Keeps, [&](size_t Offset) { Result.Lines.push_back(Parsed.locate(PlaceOf(Offset))); }));
}

} // namespace

bool isOnlyForDevice(const FunctionDecl &Function) {
  return Function.hasAttr<CUDADeviceAttr>() && !Function.hasAttr<CUDAHostAttr>() &&
         Function.getIdentifier();
}

std::vector<std::string> DeviceIdentity::partsOf(const FileContents &Rewritten) const {
  std::vector<std::string> All;
  for (auto [Path, Text] : Rewritten) {
    All.push_back(Path);
    size_t At = 0;
    auto Own = HostCode.find(Path);
    for (const std::string &Each :
         Own == HostCode.end() ? ArrayRef<std::string>() : ArrayRef(Own->second)) {
      size_t Found = Text.find(Each, At);
      if (Found == std::string::npos)
        All.push_back(Each);
      else
        Text.erase(At = Found, Each.size());
    }
    All.push_back(codeOf(Text, [](size_t) { return true; }, [](size_t) {}));
  }
  return All;
}

DeviceIdentity::DeviceIdentity(const Unit &Parsed) {
  const SourceManager &Sources = Parsed.sources();
  std::vector<FileID> Users = {Sources.getMainFileID()};
  for (const Inclusion &Each : Parsed.log().Inclusions)
    if (!Each.IsSystem)
      Users.push_back(Sources.translateFile(Each.File));
  HostCodeFinder Host(Parsed);
  for (FileID File : Users)
    if (OptionalFileEntryRef Entry = Sources.getFileEntryRefForID(File))
      if (std::string Path = realPath(Entry->getName());
          Files.try_emplace(Path, Sources.getBufferData(File)).second)
        addFile(Parsed, File, Path, Host, *this);

  llvm::append_range(Parts, tiesOfHostCode(Parsed, Host.UsersTypes));
  for (const llvm::GlobalValue &Each : Parsed.module().global_values())
    Parts.push_back(Each.getName().str());
  for (const llvm::Function &Each : Parsed.module())
    Parts.push_back(
        std::to_string(llvm::StructuralHashWithDifferences(Each, isLineOfAssertion).FunctionHash));
}

} // namespace warpfit
