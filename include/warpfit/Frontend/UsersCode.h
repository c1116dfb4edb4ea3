// A visitor of all declarations outside the system's headers.
#pragma once

#include "clang/AST/ASTContext.h"
#include "clang/AST/DynamicRecursiveASTVisitor.h"
#include "clang/Basic/SourceManager.h"

namespace warpfit {

class UsersCodeVisitor : public clang::ConstDynamicRecursiveASTVisitor {
public:
  /// It leaves out the precompiled declarations, which are slow to load.
  void visitAll(const clang::ASTContext &Context) {
    // A lambda's class is reached through its expression.
    for (const clang::Decl *Each : Context.getTranslationUnitDecl()->noload_decls())
      if (const auto *Class = llvm::dyn_cast<clang::CXXRecordDecl>(Each);
          !Class || !Class->isLambda())
        TraverseDecl(Each);
  }

  bool TraverseDecl(const clang::Decl *Declared) final {
    return !Declared ||
           Declared->getASTContext().getSourceManager().isInSystemHeader(Declared->getLocation()) ||
           !enters(*Declared) || clang::ConstDynamicRecursiveASTVisitor::TraverseDecl(Declared);
  }

protected:
  /// Sees each declaration first, and says whether to visit it and all inside it.
  virtual bool enters(const clang::Decl & /*Declared*/) { return true; }
};

} // namespace warpfit
