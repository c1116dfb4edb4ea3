#include "Disguises.h"

#include "clang/Basic/DiagnosticAST.h"
#include "clang/Basic/DiagnosticParse.h"
#include "clang/Basic/DiagnosticSema.h"
#include "clang/Basic/SourceManager.h"

namespace warpfit {

using namespace clang;

/// nvcc ignores the constructor of a `__shared__` object, such as a cuda::barrier.
static void dropShared(std::string &Text, size_t Name) {
  StringRef Keyword = "__shared__";
  size_t Start = Text.find_last_of(";{}\n", Name) + 1;
  StringRef Specifiers = StringRef(Text).slice(Start, Name);
  if (Specifiers.contains(Keyword))
    Text.replace(Start + Specifiers.find(Keyword), Keyword.size(),
                 Specifiers.contains("static") ? "          " : "static    ");
}

/// Some editors format a launch as `kernel << <grid, block >> > (arguments)`.
static void joinChevrons(std::string &Text) {
  for (size_t At = 0; (At = Text.find("<< <", At)) != std::string::npos;) {
    Text.replace(At, 4, "<<< ");
    if (size_t Close = Text.find(">> >", At); Close < Text.find(';', At))
      Text.replace(Close, 4, " >>>");
  }
}

/// nvcc takes a register such as `%clock` with one percent sign.
static void dropPercent(std::string &Text, size_t Within) {
  if (size_t At = Text.rfind('%', Within); At != std::string::npos)
    Text[At] = '_';
}

void Disguises::retype(const std::string &Path, const std::string &Text) {
  std::string &Hidden = Disguised[Path] = Real[Path] = Text;
  for (size_t At = 0; (At = Hidden.find("\n#line ", At)) != std::string::npos;)
    Hidden.replace(At, 3, "\n//");
  if (auto Buffer = Buffers.find(Path); Buffer != Buffers.end())
    llvm::copy(Hidden, Buffer->second->getBufferStart());
}

void Disguises::note(const Diagnostic &Info) {
  if (!Info.hasSourceManager() || Info.getLocation().isInvalid())
    return;
  const SourceManager &Sources = Info.getSourceManager();
  auto [File, Offset] = Sources.getDecomposedSpellingLoc(Info.getLocation());
  OptionalFileEntryRef Entry = Sources.getFileEntryRefForID(File);
  if (!Entry)
    return;
  std::string Path = Sources.getFileManager().getCanonicalName(*Entry).str();
  StringRef Parsed = Sources.getBufferData(File);
  std::string Text = Disguised.contains(Path) ? Disguised[Path] : Parsed.str();
  if (Info.getID() == diag::err_shared_var_init)
    dropShared(Text, Offset);
  else if (Info.getID() == diag::err_expected_expression)
    joinChevrons(Text);
  else if (Info.getID() == diag::err_asm_invalid_escape &&
           Parsed.slice(Offset - 2, Offset + 1).contains('%'))
    dropPercent(Text, Offset);
  if (Text == Parsed)
    return;
  Real.try_emplace(Path, Parsed);
  Disguised[Path] = Text;
  FoundMore = true;
}

void Disguises::remap(PreprocessorOptions &Options) {
  FoundMore = false;
  Buffers.clear();
  for (const auto &[Path, Bytes] : Disguised) {
    Buffers[Path] = llvm::WritableMemoryBuffer::getNewUninitMemBuffer(Bytes.size(), Path).release();
    llvm::copy(Bytes, Buffers[Path]->getBufferStart());
    Options.addRemappedFile(Path, Buffers[Path]);
  }
}

void Disguises::reveal() {
  for (const auto &[Path, Buffer] : Buffers)
    llvm::copy(Real.at(Path), Buffer->getBufferStart());
}

} // namespace warpfit
