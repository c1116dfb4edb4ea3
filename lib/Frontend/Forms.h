// The forms that nvcc lets pass and Clang does not, and the disguise of each.
#pragma once

#include "Disguises.h"

#include "clang/AST/ASTConsumer.h"
#include "clang/Basic/Diagnostic.h"

namespace warpfit {

/// Disguises the form that this error, or this note on the last one, is about.
void disguiseForm(const clang::Diagnostic &Error, clang::SourceLocation LastError,
                  Disguises &Files);

/// Sees declarations before code is generated for them. It finds the forms that are no error in
/// themselves, and finishes the disguises that text alone cannot make.
std::unique_ptr<clang::ASTConsumer> watchDeclarations(Disguises &Files);

} // namespace warpfit
