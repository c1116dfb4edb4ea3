#include "warpfit/Frontend/Index.h"

#include "warpfit/Frontend/UsersCode.h"

#include "clang/AST/Attr.h"
#include "clang/Basic/SourceManager.h"
#include "llvm/ADT/SetVector.h"

namespace warpfit {

using namespace clang;

static SmallVector<const Stmt *> childrenOf(const Stmt &Parent) {
  const auto *Lambda = dyn_cast<LambdaExpr>(&Parent);
  SmallVector<const Stmt *> Children;
  for (const Stmt *Child : Parent.children())
    if (Child && (!Lambda || Child != Lambda->getBody()))
      Children.push_back(Child);
  return Children;
}

void forEachStatement(const Stmt &Root, llvm::function_ref<void(const Stmt &)> Visit) {
  SmallVector<const Stmt *> Pending = {&Root};
  while (!Pending.empty()) {
    const Stmt *Next = Pending.pop_back_val();
    Visit(*Next);
    SmallVector<const Stmt *> Children = childrenOf(*Next);
    llvm::append_range(Pending, llvm::reverse(Children));
  }
}

const FunctionDecl &writtenFormOf(const FunctionDecl &Function) {
  const FunctionDecl *Pattern = Function.getTemplateInstantiationPattern();
  return Pattern ? *Pattern : Function;
}

Body::Body(const FunctionDecl &Function) {
  forEachStatement(*Function.getBody(), [&](const Stmt &Parent) {
    for (const Stmt *Child : childrenOf(Parent))
      Parents.try_emplace(Child, &Parent);
  });
}

const VarDecl *Body::initializedBy(const Stmt &Value) const {
  if (const auto *Statement = dyn_cast_or_null<DeclStmt>(parentOf(Value)))
    for (const Decl *Declared : Statement->decls())
      if (const auto *Variable = dyn_cast<VarDecl>(Declared);
          Variable && Variable->getInit() == &Value)
        return Variable;
  return nullptr;
}

class Index::Builder : public UsersCodeVisitor {
public:
  explicit Builder(Index &Result) : Result(Result) { ShouldVisitTemplateInstantiations = true; }

  bool VisitFunctionDecl(const FunctionDecl *Function) override {
    if (Function->doesThisDeclarationHaveABody() && Function->getBody() &&
        !Function->isDependentContext() && Added.insert(Function).second) {
      Result.Functions.push_back(Function);
      forEachStatement(*Function->getBody(), [&](const Stmt &Each) {
        note(Each, *Function);
        noteMemberValues(Each);
      });
      if (const auto *Constructor = dyn_cast<CXXConstructorDecl>(Function))
        for (const CXXCtorInitializer *Each : Constructor->inits())
          if (Each->isWritten() && Each->getMember())
            Result.MemberValues[Each->getMember()].push_back(Each->getInit());
    }
    return true;
  }

  bool VisitLambdaExpr(const LambdaExpr *Lambda) override {
    if (const FunctionTemplateDecl *Generic = Lambda->getDependentCallOperator())
      for (const FunctionDecl *Instance : Generic->specializations())
        TraverseDecl(Instance);
    return VisitFunctionDecl(Lambda->getCallOperator());
  }

  bool VisitVarDecl(const VarDecl *Variable) override {
    if (Variable->hasAttr<CUDASharedAttr>() && !Variable->getDeclContext()->isDependentContext() &&
        !Variable->getType()->isDependentType() && Added.insert(Variable).second)
      Result.SharedVariables.push_back(Variable);
    return true;
  }

  bool VisitDeclRefExpr(const DeclRefExpr *Name) override {
    // An instantiated variable has the location of the one in the template.
    if (isa<VarDecl>(Name->getDecl()))
      Result.Mentions[Name->getDecl()->getLocation()].push_back(Name->getLocation());
    return true;
  }

private:
  void noteMemberValues(const Stmt &Code) {
    if (const auto *Assignment = dyn_cast<BinaryOperator>(&Code);
        Assignment && Assignment->getOpcode() == BO_Assign)
      if (const auto *Target = dyn_cast<MemberExpr>(Assignment->getLHS()->IgnoreParens()))
        Result.MemberValues[Target->getMemberDecl()].push_back(Assignment->getRHS());
    const auto *List = dyn_cast<InitListExpr>(&Code);
    if (const RecordDecl *Record = List ? List->getType()->getAsRecordDecl() : nullptr)
      for (auto [Field, Given] : llvm::zip(Record->fields(), List->inits()))
        if (Given && !isa<CXXDefaultInitExpr, ImplicitValueInitExpr>(Given))
          Result.MemberValues[Field].push_back(Given);
  }

  void note(const Stmt &Statement, const FunctionDecl &Function) {
    const Decl *Named = nullptr;
    if (const auto *Name = dyn_cast<DeclRefExpr>(&Statement)) {
      Named = Name->getDecl();
      // Block-scope extern declarations of one name are one entity, but each is met on its own.
      const Decl *Key = isa<VarDecl>(Named) ? Named : Named->getCanonicalDecl();
      Result.References[Key].push_back({Name, &Function});
    } else if (const auto *Member = dyn_cast<MemberExpr>(&Statement)) {
      Named = Member->getMemberDecl();
    } else if (const auto *Construction = dyn_cast<CXXConstructExpr>(&Statement)) {
      Named = Construction->getConstructor();
    } else if (const auto *Lambda = dyn_cast<LambdaExpr>(&Statement)) {
      Named = Lambda->getCallOperator();
    } else if (const auto *Invocation = dyn_cast<CallExpr>(&Statement)) {
      if (const FunctionDecl *Callee = Invocation->getDirectCallee())
        Result.Calls[Callee->getCanonicalDecl()].push_back({Invocation, &Function});
    }
    if (const auto *Callee = dyn_cast_or_null<FunctionDecl>(Named))
      if (const FunctionDecl *Definition = Callee->getDefinition())
        Result.Callees[&Function].push_back(Definition);
  }

  Index &Result;
  llvm::DenseSet<const Decl *> Added;
};

Index::Index(ASTContext &Context) { Builder(*this).visitAll(Context); }

template <class Map, class Key> static auto entriesAt(const Map &Entries, const Key &At) {
  auto Found = Entries.find(At);
  using Result = decltype(ArrayRef(Found->second));
  return Found == Entries.end() ? Result() : Result(Found->second);
}

ArrayRef<Reference> Index::referencesTo(const ValueDecl &Declared) const {
  const Decl *Key = &Declared;
  return entriesAt(References, isa<VarDecl>(Key) ? Key : Key->getCanonicalDecl());
}

ArrayRef<Call> Index::callsOf(const FunctionDecl &Callee) const {
  return entriesAt(Calls, Callee.getCanonicalDecl());
}

ArrayRef<SourceLocation> Index::mentionsOf(const VarDecl &Variable) const {
  return entriesAt(Mentions, Variable.getLocation());
}

std::vector<const Expr *> Index::valuesGivenTo(const FieldDecl &Field) const {
  std::vector<const Expr *> All = entriesAt(MemberValues, &Field);
  if (const Expr *Default = Field.getInClassInitializer())
    All.push_back(Default);
  return All;
}

std::vector<const FunctionDecl *> Index::reachableFrom(const FunctionDecl &Root) const {
  llvm::SetVector<const FunctionDecl *, std::vector<const FunctionDecl *>> Reached;
  Reached.insert(&Root);
  for (size_t Next = 0; Next < Reached.size(); ++Next)
    for (const FunctionDecl *Callee : entriesAt(Callees, Reached[Next]))
      if (!Callee->hasAttr<CUDAGlobalAttr>())
        Reached.insert(Callee);
  return Reached.takeVector();
}

const Body &Index::bodyOf(const FunctionDecl &Function) const {
  std::unique_ptr<Body> &Links = Bodies[&Function];
  if (!Links)
    Links = std::make_unique<Body>(Function);
  return *Links;
}

} // namespace warpfit
