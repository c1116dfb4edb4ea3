// The command line of `warpfit`.
#pragma once

#include "warpfit/Pipeline/Pipeline.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/CommandLine.h"

namespace warpfit::options {

namespace cl = llvm::cl;

enum class Format : uint8_t { Text, Json, Sarif, Html, Summary };

inline cl::OptionCategory Category("warpfit options");
inline cl::SubCommand Check("check", "Report strided accesses, bank conflicts and irregular reads");
inline cl::SubCommand Rewrite("rewrite", "Fix them");
inline cl::SubCommand Restore("restore", "Take out what warpfit stored in source files");
inline cl::SubCommand Explain("explain", "Draw the conflicts of FILE[:LINE], and compare layouts");
// bin/warpfit runs this one itself.
inline cl::SubCommand Time("profile", "Record the times of a program's kernels");
inline cl::SubCommand Compare("compare", "Compare two profiles, kernel by kernel");
inline cl::SubCommand Tune("tune", "Time the best fixes on a GPU, and keep the winners");
inline cl::SubCommand Merge("report", "Merge JSON reports, or folders of them, into one");
inline cl::SubCommandGroup Analyzing = {&Check, &Rewrite, &Explain, &Tune};
inline cl::SubCommandGroup Reporting = {&Check, &Merge};

inline cl::opt<bool> PrintCflags("cflags", cl::desc("Print the flags that compile rewritten code"),
                                 cl::cat(Category));
inline cl::opt<bool> PrintLibs("libs", cl::desc("Print nvcc's flags that link the runtime"),
                               cl::cat(Category));

inline cl::list<std::string> Sources(cl::Positional, cl::desc("FILE... [-- NVCC_FLAGS]"),
                                     cl::sub(Analyzing), cl::sub(Merge), cl::sub(Restore),
                                     cl::sub(Compare), cl::cat(Category));
inline cl::opt<std::string>
    BuildFolder("p", cl::desc("Take the sources and their flags from compile_commands.json here"),
                cl::value_desc("folder"), cl::sub(Analyzing), cl::cat(Category));
inline const std::string PassesHelp =
    "The passes to run (default: " +
    llvm::join(llvm::map_range(allPasses(), std::mem_fn(&Pass::Name)), ",") + ")";
inline cl::list<std::string> Passes("passes", cl::desc(PassesHelp), cl::value_desc("names"),
                                    cl::CommaSeparated, cl::sub(Analyzing), cl::cat(Category));
inline cl::opt<bool>
    AnyGain("any-gain", cl::desc("Rewrite wherever the counts fall, whatever the estimate says"),
            cl::sub(Analyzing), cl::cat(Category));
inline cl::list<std::string> Only("only", cl::desc("Only the kernels whose name or file matches"),
                                  cl::value_desc("glob"), cl::sub(Analyzing), cl::cat(Category));
inline cl::list<std::string> Skip("skip", cl::desc("Not the kernels whose name or file matches"),
                                  cl::value_desc("glob"), cl::sub(Analyzing), cl::cat(Category));
inline cl::opt<std::string>
    ProfileFile("profile",
                cl::desc("Take block shapes from it, rank by its times, and skip cold kernels"),
                cl::value_desc("file"), cl::sub(Analyzing), cl::sub(Merge), cl::cat(Category));
inline cl::opt<std::string> DecisionsFile("decisions",
                                          cl::desc("Use what 'tune --build' has measured"),
                                          cl::value_desc("file"), cl::sub(Check), cl::sub(Rewrite),
                                          cl::sub(Explain), cl::cat(Category));
inline cl::opt<uint64_t>
    StepLimit("step-limit", cl::desc("Warp instructions that one trace of a kernel may take"),
              cl::init(DefaultStepLimit), cl::sub(Analyzing), cl::cat(Category));

inline cl::opt<uint64_t>
    WorkLimit("work-limit", cl::desc("Instructions that the trial builds of one pass may compile"),
              cl::init(DefaultWorkLimit), cl::sub(Analyzing), cl::cat(Category));
inline cl::opt<std::string>
    TraceFolder("time-trace", cl::desc("Write here, for each source, where the time went"),
                cl::value_desc("folder"), cl::sub(Analyzing), cl::cat(Category));

inline cl::opt<Format> ReportFormat(
    "format", cl::desc("The form of the report"),
    cl::values(clEnumValN(Format::Text, "text", "like a compiler's (default)"),
               clEnumValN(Format::Json, "json", "every finding, with its figures"),
               clEnumValN(Format::Sarif, "sarif", "for code-scanning services"),
               clEnumValN(Format::Html, "html", "one page, with its pictures"),
               clEnumValN(Format::Summary, "summary", "one line on what a build changes")),
    cl::sub(Reporting), cl::sub(Compare), cl::cat(Category));
inline cl::list<std::string>
    RuntimeReports("runtime-report",
                   cl::desc("Show in the page what a program wrote to its WARPFIT_REPORT"),
                   cl::value_desc("json"), cl::sub(Reporting), cl::cat(Category));
inline cl::opt<bool> FailOnFindings("fail-on-findings",
                                    cl::desc("Exit with 1 if anything is fixable or declined"),
                                    cl::sub(Reporting), cl::cat(Category));

inline cl::opt<std::string>
    BaselineFile("baseline", cl::desc("Count only the findings that this JSON report lacks"),
                 cl::value_desc("json"), cl::sub(Reporting), cl::cat(Category));

inline cl::opt<std::string> Output(
    "o",
    cl::desc("Write the result here: the source with changed headers beside it, or the decisions"),
    cl::value_desc("file"), cl::sub(Rewrite), cl::sub(Tune), cl::cat(Category));
inline cl::opt<bool> InPlace("i", cl::desc("Change the files in place"), cl::sub(Rewrite),
                             cl::cat(Category));
inline cl::opt<bool> ShowDiff("diff", cl::desc("Print a unified diff"), cl::sub(Rewrite),
                              cl::cat(Category));
inline cl::opt<std::string> FixesFile("export-fixes",
                                      cl::desc("Write the changes for clang-apply-replacements"),
                                      cl::value_desc("yaml"), cl::sub(Rewrite), cl::cat(Category));

inline cl::opt<std::string>
    BuildCommand("build", cl::desc("The shell command that builds the project, from scratch"),
                 cl::sub(Tune), cl::cat(Category));
inline cl::list<std::string>
    SameFiles("same-file", cl::desc("A file that the command writes, and that must stay the same"),
              cl::value_desc("file"), cl::sub(Tune), cl::cat(Category));
inline cl::list<std::string> IgnoredLines("ignore-lines",
                                          cl::desc("Do not compare the lines of output that match"),
                                          cl::value_desc("regex"), cl::sub(Tune),
                                          cl::cat(Category));
inline cl::opt<std::string>
    TimedCommand("command",
                 cl::desc("The shell command to time. For a FILE, $PROGRAM is each build"),
                 cl::init("\"$PROGRAM\""), cl::sub(Tune), cl::cat(Category));
inline cl::opt<unsigned>
    MaxBuilds("builds", cl::desc("The most builds to make, the original included (default: 8)"),
              cl::init(8), cl::sub(Tune), cl::cat(Category));
inline cl::opt<std::string>
    BundleFolder("bundle",
                 cl::desc("Only build, into a new folder whose 'run' times the builds anywhere"),
                 cl::value_desc("folder"), cl::sub(Tune), cl::cat(Category));
inline cl::opt<std::string> TimedFolder("apply",
                                        cl::desc("Keep the winners of a bundle that has been run"),
                                        cl::value_desc("folder"), cl::sub(Tune), cl::cat(Category));

// The tests reach layouts in types with this.
inline cl::opt<bool> KeepsRows("keep-rows", cl::Hidden, cl::sub(Analyzing));
// These serve warpfit's own child processes.
inline cl::opt<std::string> OverlayFolder("overlay", cl::Hidden, cl::sub(Rewrite));
inline cl::list<std::string> Frozen("freeze", cl::Hidden, cl::sub(Rewrite));
inline cl::opt<bool> StoresOverlay("store", cl::Hidden, cl::sub(Rewrite));
inline cl::opt<bool> KnowsIncluders("knows-includers", cl::Hidden, cl::sub(Rewrite));
inline cl::opt<bool> Forecasts("forecast", cl::Hidden, cl::sub(Rewrite));
inline cl::opt<bool> WithoutRuntime("without-runtime", cl::Hidden, cl::sub(Rewrite));

} // namespace warpfit::options
