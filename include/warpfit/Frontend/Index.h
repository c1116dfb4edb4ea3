// Who refers to what in the user's code, template instantiations included.
#pragma once

#include "clang/AST/ASTContext.h"
#include "clang/AST/ExprCXX.h"

#include <vector>

namespace warpfit {

template <class Node> struct Occurrence {
  const Node *Expression;
  const clang::FunctionDecl *Function;
};

using Reference = Occurrence<clang::DeclRefExpr>;
using Call = Occurrence<clang::CallExpr>;

/// The upward links of one function's body. Instantiations share nodes, so each has its own.
class Body {
public:
  explicit Body(const clang::FunctionDecl &Function);

  const clang::Stmt *parentOf(const clang::Stmt &Child) const { return Parents.lookup(&Child); }
  /// The variable whose whole initializer is `Value`, if there is one.
  const clang::VarDecl *initializedBy(const clang::Stmt &Value) const;

private:
  llvm::DenseMap<const clang::Stmt *, const clang::Stmt *> Parents;
};

class Index {
public:
  explicit Index(clang::ASTContext &Context);

  /// The definitions that are not templates themselves, in source order. Lambdas count.
  llvm::ArrayRef<const clang::FunctionDecl *> functions() const { return Functions; }
  llvm::ArrayRef<const clang::VarDecl *> sharedVariables() const { return SharedVariables; }

  llvm::ArrayRef<Reference> referencesTo(const clang::ValueDecl &Declared) const;
  llvm::ArrayRef<Call> callsOf(const clang::FunctionDecl &Callee) const;
  /// Every place that names a variable, also in types and in templates that nothing instantiates.
  llvm::ArrayRef<clang::SourceLocation> mentionsOf(const clang::VarDecl &Variable) const;
  /// What initializers and plain assignments give a member, in any object.
  std::vector<const clang::Expr *> valuesGivenTo(const clang::FieldDecl &Field) const;
  /// `Root` and the functions that it can call, in the user's code.
  std::vector<const clang::FunctionDecl *> reachableFrom(const clang::FunctionDecl &Root) const;

  const Body &bodyOf(const clang::FunctionDecl &Function) const;

private:
  class Builder;

  std::vector<const clang::FunctionDecl *> Functions;
  std::vector<const clang::VarDecl *> SharedVariables;
  llvm::DenseMap<const clang::Decl *, std::vector<Reference>> References;
  llvm::DenseMap<const clang::Decl *, std::vector<Call>> Calls;
  llvm::DenseMap<const clang::Decl *, std::vector<const clang::FunctionDecl *>> Callees;
  llvm::DenseMap<clang::SourceLocation, std::vector<clang::SourceLocation>> Mentions;
  llvm::DenseMap<const clang::Decl *, std::vector<const clang::Expr *>> MemberValues;
  mutable llvm::DenseMap<const clang::Decl *, std::unique_ptr<Body>> Bodies;
};

/// Visits a statement and all below it, parents first. A lambda's body is a function of its own.
void forEachStatement(const clang::Stmt &Root, llvm::function_ref<void(const clang::Stmt &)> Visit);

/// The declaration whose text an instantiation comes from, or the function itself.
const clang::FunctionDecl &writtenFormOf(const clang::FunctionDecl &Function);

} // namespace warpfit
