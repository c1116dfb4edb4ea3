#include "warpfit/Frontend/Notices.h"

#include "warpfit/Frontend/Launch.h"
#include "warpfit/Frontend/Tokens.h"
#include "warpfit/Frontend/UsersCode.h"

#include "clang/AST/Attr.h"

namespace warpfit {
namespace {

using namespace clang;

/// Finds the annotations that stand where a pass looks for them, in templates too.
class Claimer : public UsersCodeVisitor {
public:
  explicit Claimer(const Unit &Parsed) : Parsed(Parsed) { visitAll(Parsed.context()); }

  bool VisitFunctionDecl(const FunctionDecl *Function) override {
    if (Function->hasAttr<CUDAGlobalAttr>())
      claim<OffAnnotation, BlockAnnotation, StableAnnotation>(*Function);
    if (Function->doesThisDeclarationHaveABody() && Function->getBody())
      forEachStatement(*Function->getBody(), [&](const Stmt &Each) {
        if (mayRunOnDevice(*Function) ? mayAccessMemory(Each) : launchesKernel(Each))
          claim<OffAnnotation>(SourceRange(Each.getBeginLoc()));
      });
    return true;
  }

  bool VisitLambdaExpr(const LambdaExpr *Lambda) override {
    return VisitFunctionDecl(Lambda->getCallOperator());
  }

  bool VisitVarDecl(const VarDecl *Variable) override {
    if (Variable->hasAttr<CUDASharedAttr>())
      claim<OffAnnotation, Layout>(*Variable);
    return true;
  }

  llvm::DenseSet<const Annotation *> Claimed;

private:
  static bool mayAccessMemory(const Stmt &Code) {
    const auto *Unary = dyn_cast<UnaryOperator>(&Code);
    return isa<ArraySubscriptExpr, CallExpr, MemberExpr, CXXDependentScopeMemberExpr, ForStmt,
               WhileStmt, DoStmt, CXXForRangeStmt>(Code) ||
           (Unary && Unary->getOpcode() == UO_Deref);
  }

  static bool launchesKernel(const Stmt &Code) {
    DeclarationName Name;
    if (const auto *Known = dyn_cast<DeclRefExpr>(&Code))
      Name = Known->getDecl()->getDeclName();
    else if (const auto *Open = dyn_cast<OverloadExpr>(&Code))
      Name = Open->getName();
    return isa<CUDAKernelCallExpr>(Code) || Name.getAsString().starts_with("cudaLaunch");
  }

  template <class... Kinds> void claim(const auto &Annotated) {
    for (const Annotation *Each : Parsed.annotationsOn(Annotated))
      if ((std::holds_alternative<Kinds>(*Each) || ...))
        Claimed.insert(Each);
  }

  const Unit &Parsed;
};

StringRef placesFor(const Annotation &Given) {
  if (std::holds_alternative<OffAnnotation>(Given))
    return "a kernel, a shared array, a loop, an access or a launch";
  return std::holds_alternative<Layout>(Given) ? "a shared array" : "a kernel";
}

void addIdleAnnotations(const Unit &Parsed, std::vector<Notice> &All) {
  const PreprocessorLog &Log = Parsed.log();
  if (Log.Annotations.empty())
    return;
  Claimer Uses(Parsed);
  for (const PlacedAnnotation &Each : llvm::make_second_range(Log.Annotations))
    if (!Uses.Claimed.contains(&Each.Says) && llvm::none_of(Log.Skipped, [&](SourceRange Skipped) {
          return encloses(Parsed, Skipped, Each.Comment);
        }))
      All.push_back(
          {Parsed.locate(Each.Comment),
           ("this annotation applies to nothing: it belongs on or above " + placesFor(Each.Says))
               .str()});
}

} // namespace

std::vector<Notice> noticesOn(const Unit &Parsed) {
  std::vector<Notice> All;
  for (const Gap &Each : Parsed.log().Gaps) {
    Notice &Own = All.emplace_back(Each.Cause);
    Own.Is = Each.Is == Gap::Kind::Kernels ? Notice::Kind::Fallback : Notice::Kind::Note;
    for (const Kernel &Caller : Parsed.kernels())
      if (!Own.isFallback() && Parsed.gapReachedBy(Caller.Symbol) == &Each) {
        Own.Is = Notice::Kind::Fallback;
        Own.Text += "; '" + Caller.Name + "' calls it";
      }
  }
  addIdleAnnotations(Parsed, All);
  llvm::sort(All);
  return All;
}

} // namespace warpfit
