#include "warpfit/Frontend/Unit.h"

#include "clang/AST/Attr.h"
#include "clang/AST/GlobalDecl.h"
#include "clang/AST/Mangle.h"
#include "llvm/IR/InstIterator.h"

namespace warpfit {

using namespace clang;

static bool isGenerated(const FunctionDecl &Function) {
  return llvm::any_of(Function.parameters(), [](const ParmVarDecl *Parameter) {
    const RecordDecl *Record = Parameter->getType()->getAsRecordDecl();
    return Record && belongsToRuntime(*Record);
  });
}

Unit::Unit(const Compilation &Job, ASTContext &Context, Preprocessor &Lexing,
           const PreprocessorLog &Log, CodeGenerator &Generator)
    : Job(Job), Context(Context), Lexing(Lexing), Log(Log), Generator(Generator), Names(Context) {
  PrintingPolicy Policy = Context.getPrintingPolicy();
  Policy.SuppressUnwrittenScope = true;
  for (const FunctionDecl *Function : Names.functions()) {
    if (!Function->hasAttr<CUDAGlobalAttr>())
      continue;
    Kernel &Found = Kernels.emplace_back(Function);
    Found.IsGenerated = isGenerated(*Function);
    llvm::raw_string_ostream Name(Found.Name);
    Function->getNameForDiagnostic(Name, Policy, /*Qualified=*/true);
    Found.Symbol = Generator.GetMangledName(GlobalDecl(Function, KernelReferenceKind::Kernel));
  }
}

const Kernel *Unit::findKernel(StringRef Symbol) const {
  auto Found = llvm::find_if(Kernels, [&](const Kernel &Each) { return Each.Symbol == Symbol; });
  return Found == Kernels.end() ? nullptr : &*Found;
}

std::string Unit::symbolOf(const VarDecl &Variable) const {
  return Generator.GetMangledName(&Variable).str();
}

const Gap *Unit::gapReachedBy(StringRef Symbol) const {
  llvm::SetVector<const llvm::User *> Reached;
  if (const llvm::Function *Root = Log.Gaps.empty() ? nullptr : module().getFunction(Symbol))
    Reached.insert(Root);
  for (size_t Next = 0; Next < Reached.size(); ++Next) {
    auto Follow = [&](const llvm::User &Each) {
      for (const llvm::Value *Operand : Each.operands())
        if (const auto *Named = dyn_cast<llvm::Constant>(Operand))
          Reached.insert(Named);
    };
    const auto *Function = dyn_cast<llvm::Function>(Reached[Next]);
    if (!Function) {
      Follow(*Reached[Next]);
      continue;
    }
    llvm::for_each(llvm::instructions(*Function), Follow);
    if (const auto *Declared =
            dyn_cast_or_null<FunctionDecl>(Generator.GetDeclForMangledName(Function->getName())))
      for (const FunctionDecl *Each : writtenFormOf(*Declared).redecls())
        if (auto Own = std::ranges::find(Log.Gaps, locate(Each->getLocation()), &Gap::Name);
            Own != Log.Gaps.end())
          return &*Own;
  }
  return nullptr;
}

Location locate(const SourceManager &Sources, SourceLocation At) {
  PresumedLoc Found = Sources.getPresumedLoc(Sources.getFileLoc(At));
  if (Found.isInvalid())
    return {};
  return {Found.getFilename(), Found.getLine(), Found.getColumn()};
}

std::vector<const Annotation *> Unit::annotationsOn(SourceRange Range) const {
  auto LineOf = [&](SourceLocation At) {
    return std::pair(sources().getFileID(sources().getExpansionLoc(At)),
                     sources().getExpansionLineNumber(At));
  };
  std::vector<const Annotation *> Found;
  auto Last = LineOf(Range.getEnd());
  for (auto Each = Log.Annotations.lower_bound(LineOf(Range.getBegin()));
       Each != Log.Annotations.end() && Each->first <= Last; ++Each)
    Found.push_back(&Each->second.Says);
  return Found;
}

std::vector<const Annotation *> Unit::annotationsOn(const DeclaratorDecl &Declared) const {
  const auto *Function = dyn_cast<FunctionDecl>(&Declared);
  if (!Function)
    return annotationsOn({Declared.getBeginLoc(), Declared.getLocation()});
  std::vector<const Annotation *> Found;
  for (const FunctionDecl *Each : writtenFormOf(*Function).redecls()) {
    const Decl *Outermost = Each->getDescribedFunctionTemplate();
    SourceLocation End = Each->doesThisDeclarationHaveABody() && Each->getBody()
                             ? Each->getBody()->getBeginLoc()
                             : Each->getEndLoc();
    llvm::append_range(Found, annotationsOn({(Outermost ? Outermost : Each)->getBeginLoc(), End}));
  }
  return Found;
}

std::vector<const Annotation *> Unit::annotationsOn(const Location &Line) const {
  std::vector<const Annotation *> Found;
  for (const auto &[Target, Each] : Log.Annotations)
    if (Location Own = locate(sources().translateLineCol(Target.first, Target.second, 1));
        Own.Line == Line.Line && Own.File == Line.File)
      Found.push_back(&Each.Says);
  return Found;
}

bool belongsToRuntime(const Decl &Declared) {
  for (const DeclContext *Scope = Declared.getDeclContext(); Scope; Scope = Scope->getParent())
    if (const auto *Namespace = dyn_cast<NamespaceDecl>(Scope))
      if (Namespace->getName() == "warpfit")
        return true;
  return false;
}

std::string quoted(const NamedDecl &Declared) { return "'" + Declared.getNameAsString() + "'"; }

} // namespace warpfit
