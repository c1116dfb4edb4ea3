#include "warpfit/Frontend/DeviceIdentity.h"

#include "warpfit/Frontend/Launch.h"
#include "warpfit/Frontend/Tokens.h"

#include "clang/AST/Attr.h"
#include "clang/AST/DynamicRecursiveASTVisitor.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/StructuralHash.h"

#include <set>

namespace warpfit {
namespace {

using namespace clang;

/// Finds the host code that matters to the device only through the templates that it instantiates.
class HostCodeFinder : public ConstDynamicRecursiveASTVisitor {
public:
  explicit HostCodeFinder(const Unit &Parsed) : Parsed(Parsed) {
    for (const Decl *Each : parsedDeclarations(Parsed.context()))
      TraverseDecl(Each);
  }

  bool TraverseDecl(const Decl *Declared) override {
    if (!Declared || Parsed.sources().isInSystemHeader(Declared->getLocation()))
      return true;
    if (const auto *Type = dyn_cast<TagDecl>(Declared); Type && Type->getIdentifier())
      UsersTypes.insert(Type->getName());
    if (const auto *Variable = dyn_cast<VarDecl>(Declared); Variable && isPlain(*Variable))
      cut(Variable->getSourceRange());
    const auto *Function = dyn_cast<FunctionDecl>(Declared);
    if (!Function)
      return ConstDynamicRecursiveASTVisitor::TraverseDecl(Declared);
    if (isPlain(*Function) && (Function->getBody() || !Function->isCXXClassMember()))
      cut(Function->isCXXClassMember() ? Function->getBody()->getSourceRange()
                                       : Function->getSourceRange());
    return true;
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
    if (Code.getBegin().isFileID() && Code.getEnd().isFileID() && Text.isValid() &&
        Parsed.sources().isWrittenInSameFile(Text.getBegin(), Text.getEnd()) &&
        llvm::none_of(Parsed.log().Gaps, [&](const Gap &Each) { return IsInside(Each.Body); }) &&
        llvm::none_of(Parsed.log().Skipped, [&](SourceRange Each) {
          return IsInside(Each) && Parsed.job().Targets.size() > 1;
        }))
      Ranges[Text.getBegin()] = std::max(Ranges[Text.getBegin()], Text.getEnd());
  }

  const Unit &Parsed;
};

/// Clang skips the host code of libraries, and so does not see the kernels that it launches.
std::set<std::string> libraryTemplatesIn(const Unit &Parsed,
                                         const std::set<StringRef> &UsersTypes) {
  llvm::DenseSet<const FunctionDecl *> Called;
  for (const FunctionDecl *Each : Parsed.index().functions())
    if (!mayRunOnDevice(*Each))
      forEachStatement(*Each->getBody(), [&](const Stmt &Code) {
        if (const auto *Name = dyn_cast<DeclRefExpr>(&Code))
          Called.insert(Name->getDecl()->getAsFunction());
        else if (const auto *Member = dyn_cast<MemberExpr>(&Code))
          Called.insert(Member->getMemberDecl()->getAsFunction());
        else if (const auto *Construction = dyn_cast<CXXConstructExpr>(&Code))
          Called.insert(Construction->getConstructor());
      });
  PrintingPolicy Policy = Parsed.context().getPrintingPolicy();
  Policy.AnonymousTagLocations = false;
  std::set<std::string> Names;
  for (const FunctionDecl *Each : Called) {
    if (!Each || !Each->isTemplateInstantiation() ||
        !Parsed.sources().isInSystemHeader(Each->getLocation()))
      continue;
    std::string Name;
    llvm::raw_string_ostream Out(Name);
    Each->getNameForDiagnostic(Out, Policy, /*Qualified=*/true);
    auto Mentions = [&](StringRef Type) { return StringRef(Name).contains(Type); };
    // The standard library launches nothing of its own accord.
    if (!Name.starts_with("std::") || Mentions("lambda") || llvm::any_of(UsersTypes, Mentions))
      Names.insert(Name);
  }
  return Names;
}

/// Directives stay wherever they are, since they act on what follows.
void addText(const Unit &Parsed, FileID File, const HostCodeFinder &Host, DeviceIdentity &Result) {
  const SourceManager &Sources = Parsed.sources();
  std::vector<Token> Tokens =
      writtenTokens(Parsed, {Sources.getLocForStartOfFile(File), Sources.getLocForEndOfFile(File)});
  std::string &Text = Result.Parts.emplace_back();
  SourceLocation CutEnd;
  StringRef Directive;
  unsigned LastLine = 0;
  for (auto [Number, Each] : llvm::enumerate(Tokens)) {
    SourceLocation At = Each.getLocation();
    if (auto Cut = Host.Ranges.find(At); Cut != Host.Ranges.end())
      CutEnd = std::max(CutEnd, Cut->second);
    if (Each.isAtStartOfLine())
      Directive = Each.is(tok::hash) && Number + 1 < Tokens.size()
                      ? StringRef(Sources.getCharacterData(Tokens[Number + 1].getLocation()),
                                  Tokens[Number + 1].getLength())
                      : "";
    bool IsCut = Directive.empty() ? At < CutEnd || (At == CutEnd && Each.is(tok::semi))
                                   : Directive == "line";
    if (IsCut)
      continue;
    if (unsigned Line = Sources.getSpellingLineNumber(At); std::exchange(LastLine, Line) != Line) {
      Text += Each.isAtStartOfLine() ? "\n" : "\\\n";
      Result.Lines.push_back(Parsed.locate(At));
    }
    Text += Each.hasLeadingSpace() ? " " : "";
    Text.append(Sources.getCharacterData(At), Each.getLength());
  }
}

} // namespace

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
          Files.try_emplace(Path, Sources.getBufferData(File)).second) {
        Parts.push_back(Path);
        addText(Parsed, File, Host, *this);
      }

  llvm::append_range(Parts, libraryTemplatesIn(Parsed, Host.UsersTypes));
  for (const llvm::GlobalValue &Each : Parsed.module().global_values())
    Parts.push_back(Each.getName().str());
  Parts.push_back(std::to_string(llvm::StructuralHash(Parsed.module(), /*DetailedHash=*/true)));
}

} // namespace warpfit
