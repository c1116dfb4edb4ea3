#include "warpfit/Support/Process.h"

#include "warpfit/Support/TimeTrace.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/Program.h"

#include <unistd.h>

namespace warpfit {

llvm::Expected<ProcessResult> runProcess(llvm::ArrayRef<std::string> Command,
                                         llvm::ArrayRef<std::string> Variables) {
  TimedStep Step("Run", Command.front());
  llvm::Expected<ScratchFolder> Scratch = ScratchFolder::create();
  if (!Scratch)
    return Scratch.takeError();

  llvm::SmallVector<llvm::StringRef> Words(Command), Environment(Variables);
  for (char **Entry = environ; *Entry; ++Entry) {
    auto SameName = [&](llvm::StringRef Added) {
      return Added.split('=').first == llvm::StringRef(*Entry).split('=').first;
    };
    if (llvm::none_of(Variables, SameName))
      Environment.push_back(*Entry);
  }

  std::string Log = Scratch->file("output"), Problem;
  bool NotStarted = false;
  int ExitCode = llvm::sys::ExecuteAndWait(Words.front(), Words, Environment, {"", Log, Log}, 0, 0,
                                           &Problem, &NotStarted);
  if (NotStarted)
    return llvm::createStringError("cannot run " + Command.front() + ": " + Problem);
  llvm::Expected<std::string> Output = readFile(Log);
  if (!Output)
    return Output.takeError();
  return ProcessResult{ExitCode, std::move(*Output)};
}

std::string variable(llvm::StringRef Name) { return llvm::sys::Process::GetEnv(Name).value_or(""); }

llvm::Error readLimit(llvm::StringRef Name, uint64_t &Number, uint64_t Least) {
  std::string Text = variable(Name);
  if (Text.empty() ||
      (llvm::to_integer(Text, Number, 10) && Number >= Least && Number <= UINT32_MAX))
    return llvm::Error::success();
  return llvm::createStringError(Name + " is '" + Text + "', not a " +
                                 (Least > 0 ? "positive " : "") + "number");
}

} // namespace warpfit
