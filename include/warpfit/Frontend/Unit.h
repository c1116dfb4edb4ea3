// A parsed translation unit: its AST, and the device IR from the same parse.
#pragma once

#include "warpfit/Frontend/Index.h"
#include "warpfit/Frontend/PreprocessorLog.h"
#include "warpfit/Nvcc/DeviceBuild.h"
#include "warpfit/Report/Refusal.h"

#include "clang/CodeGen/ModuleBuilder.h"

namespace warpfit {

struct Kernel {
  const clang::FunctionDecl *Declaration;
  /// As users write it, such as "transpose<float, 32>".
  std::string Name;
  std::string Symbol;
  /// Whether an earlier run of warpfit wrote it.
  bool IsGenerated = false;
};

class Unit {
public:
  Unit(const Compilation &Job, clang::ASTContext &Context, clang::Preprocessor &Lexing,
       const PreprocessorLog &Log, clang::CodeGenerator &Generator);

  const Compilation &job() const { return Job; }
  clang::ASTContext &context() const { return Context; }
  const clang::SourceManager &sources() const { return Context.getSourceManager(); }
  clang::Preprocessor &preprocessor() const { return Lexing; }
  const PreprocessorLog &log() const { return Log; }
  const Index &index() const { return Names; }
  /// As Clang emits it, with source lines and no optimization.
  const llvm::Module &module() const { return *Generator.GetModule(); }

  /// The kernel instantiations that the user's files define.
  llvm::ArrayRef<Kernel> kernels() const { return Kernels; }
  std::string symbolOf(const clang::VarDecl &Variable) const;

  /// Inside a macro, this is where the text stands in a file: the argument or the expansion.
  Location locate(clang::SourceLocation At) const;
  Refusal refusal(Reason Why, const llvm::Twine &Subject, clang::SourceLocation At) const {
    return {Why, Subject.str(), locate(At)};
  }

  /// The annotation on or above one of the lines from `Range`'s beginning to its end.
  const Annotation *annotation(AnnotationKind Kind, clang::SourceRange Range) const;
  const Annotation *annotation(AnnotationKind Kind, const clang::DeclaratorDecl &Declared) const;

private:
  const Compilation &Job;
  clang::ASTContext &Context;
  clang::Preprocessor &Lexing;
  const PreprocessorLog &Log;
  clang::CodeGenerator &Generator;
  Index Names;
  std::vector<Kernel> Kernels;
};

/// The source does not compile. The message is Clang's diagnostics.
class ParseError : public llvm::ErrorInfo<ParseError> {
public:
  static char ID;

  ParseError(std::string First, std::string All) : First(std::move(First)), All(std::move(All)) {}
  const std::string &firstMessage() const { return First; }
  void log(llvm::raw_ostream &Out) const override { Out << All; }
  std::error_code convertToErrorCode() const override { return llvm::inconvertibleErrorCode(); }

private:
  std::string First;
  std::string All;
};

/// Parses the device side, reading `Replaced` in place of the files on disk. The unit lives only
/// as long as the call of `Use`.
llvm::Error parse(const Compilation &Job, const FileContents &Replaced,
                  llvm::function_ref<llvm::Error(const Unit &)> Use);

/// Whether a declaration is part of warpfit's runtime headers.
bool belongsToRuntime(const clang::Decl &Declared);

/// The name in quotes, for messages.
std::string quoted(const clang::NamedDecl &Declared);

} // namespace warpfit
