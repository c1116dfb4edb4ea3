// A parsed translation unit: its AST, and the device IR from the same parse.
#pragma once

#include "warpfit/Frontend/Index.h"
#include "warpfit/Frontend/Parse.h"
#include "warpfit/Frontend/PreprocessorLog.h"
#include "warpfit/Support/Refusal.h"
#include "warpfit/Support/Symbols.h"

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

/// Inside a macro, this is where the text stands in a file: the argument or the expansion.
Location locate(const clang::SourceManager &Sources, clang::SourceLocation At);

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
  /// Null for one that is not among them.
  const Kernel *findKernel(llvm::StringRef Symbol) const;
  std::string symbolOf(const clang::VarDecl &Variable) const;

  /// One in a function that the kernel calls, or null. Nothing can be shown about such a kernel.
  const Gap *gapReachedBy(llvm::StringRef Symbol) const;

  Location locate(clang::SourceLocation At) const { return warpfit::locate(sources(), At); }
  Refusal refusal(Reason Why, const llvm::Twine &Subject, clang::SourceLocation At) const {
    return {Why, Subject.str(), locate(At)};
  }

  /// The annotation of this kind on a declaration, a place's line, or a line of a range. Null if none.
  template <class Kind> const Kind *annotation(const auto &Annotated) const {
    for (const Annotation *Each : annotationsOn(Annotated))
      if (const Kind *Found = std::get_if<Kind>(Each))
        return Found;
    return nullptr;
  }

  std::vector<const Annotation *> annotationsOn(clang::SourceRange Range) const;
  std::vector<const Annotation *> annotationsOn(const clang::DeclaratorDecl &Declared) const;
  std::vector<const Annotation *> annotationsOn(const Location &Line) const;

private:
  const Compilation &Job;
  clang::ASTContext &Context;
  clang::Preprocessor &Lexing;
  const PreprocessorLog &Log;
  clang::CodeGenerator &Generator;
  Index Names;
  std::vector<Kernel> Kernels;
};

/// Whether a declaration is part of warpfit's runtime headers.
bool belongsToRuntime(const clang::Decl &Declared);

/// The name in quotes, for messages.
std::string quoted(const clang::NamedDecl &Declared);

} // namespace warpfit
