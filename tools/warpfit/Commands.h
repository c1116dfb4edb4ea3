// The subcommands of `warpfit`. `Flags` are nvcc's.
#pragma once

#include "Options.h"

#include "warpfit/Pipeline/Project.h"

namespace warpfit {

enum ExitCode : uint8_t { Success = 0, HasFindings = 1, Failed = 2 };

/// Whether the result is for people to keep.
bool stores();
Request requestFor(llvm::ArrayRef<std::string> Flags);
/// The options that a child process needs for the same analysis.
std::vector<std::string> selectingOptions();
llvm::Expected<ProjectOutcome> analyzeAll(llvm::ArrayRef<std::string> Flags);

/// Prints what follows the findings.
ExitCode conclude(const ProjectOutcome &All, const Report &Baseline = {});
/// `check` and `report`.
llvm::Expected<ExitCode> report(llvm::ArrayRef<std::string> Flags);

llvm::Error compare();
llvm::Error tune(llvm::ArrayRef<std::string> Flags);

} // namespace warpfit
