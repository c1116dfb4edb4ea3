#include "Disguises.h"

#include "clang/Basic/CharInfo.h"
#include "llvm/ADT/StringExtras.h"

namespace warpfit {

using namespace clang;

/// A dollar sign, which programs seldom use, a letter, and a blank before the next token.
constexpr size_t ShortestMacro = 3;

void Disguises::retype(const std::string &Path, const std::string &Text) {
  std::string &Hidden = Disguised[Path] = Real[Path] = Text;
  for (size_t At = 0; (At = Hidden.find("\n#line ", At)) != std::string::npos;)
    Hidden.replace(At, 3, "\n//");
  if (auto Buffer = Buffers.find(Path); Buffer != Buffers.end())
    llvm::copy(Hidden, Buffer->second->getBufferStart());
}

void Disguises::adopt(const Concessions &Earlier) {
  Made = Earlier;
  for (const auto &[Path, Lines] : Earlier.Lines) {
    if (!Real.contains(Path))
      Disguised[Path] = Real[Path] = llvm::expectedToOptional(readFile(Path)).value_or("");
    for (StringRef Line : llvm::split(Real[Path], '\n'))
      if (auto Known = Lines.find(Line); Known != Lines.end())
        Disguised[Path].replace(Line.begin() - Real[Path].data(), Line.size(), Known->second);
  }
}

void Disguises::change(const SourceManager &Sources, SourceLocation At,
                       llvm::function_ref<void(std::string &, size_t)> Change) {
  auto [File, Offset] = Sources.getDecomposedSpellingLoc(At);
  OptionalFileEntryRef Entry = Sources.getFileEntryRefForID(File);
  if (!Entry)
    return;
  std::string Path = Sources.getFileManager().getCanonicalName(*Entry).str();
  StringRef Parsed = Sources.getBufferData(File);
  StringRef Before = Disguised.contains(Path) ? Disguised[Path] : Parsed;
  std::string Text = Before.str();
  Change(Text, Offset);
  if (Text == Before)
    return;
  Real.try_emplace(Path, Parsed);
  Disguised[Path] = Text;
  for (StringRef Old : llvm::split(Real[Path], '\n'))
    if (std::string New = Text.substr(Old.begin() - Real[Path].data(), Old.size());
        Old != New && !Old.starts_with("#line "))
      Made.Lines[Path][Old.str()] = New;
  FoundMore = true;
}

void Disguises::replace(std::string &Text, size_t Offset, size_t Length,
                        const std::string &Expansion) {
  StringRef Old = StringRef(Text).substr(Offset, Length);
  if (Old.size() < ShortestMacro || Old.find_first_of("$\n") != StringRef::npos)
    return;
  for (size_t Number = 0;; ++Number) {
    std::string Name = "$" + llvm::toString(llvm::APInt(64, Number), 36, /*Signed=*/false);
    if (Name.size() >= Old.size())
      return;
    if (Made.Macros.try_emplace(Name, Expansion).first->second == Expansion) {
      Name.resize(Old.size(), ' ');
      Text.replace(Offset, Name.size(), Name);
      return;
    }
  }
}

void Disguises::insert(const SourceManager &Sources, SourceLocation At, StringRef Words) {
  change(Sources, At, [&](std::string &Text, size_t Offset) {
    auto IsInToken = [&](size_t Next) {
      return (isAsciiIdentifierContinue(Text[Next - 1]) && isAsciiIdentifierContinue(Text[Next])) ||
             (Text[Next - 1] == ':' && Text[Next] == ':');
    };
    size_t End = Offset + ShortestMacro;
    while (End < Text.size() && IsInToken(End))
      ++End;
    replace(Text, Offset, End - Offset, (Words + " " + Text.substr(Offset, End - Offset)).str());
  });
}

std::string Disguises::macros() const {
  std::string Text;
  for (const auto &[Name, Expansion] : Made.Macros)
    Text += (llvm::Twine("#define ") + Name + " " + Expansion + "\n").str();
  return Text;
}

void Disguises::remap(PreprocessorOptions &Preprocessing) {
  FoundMore = false;
  Buffers.clear();
  for (const auto &[Path, Bytes] : Disguised) {
    Buffers[Path] = llvm::WritableMemoryBuffer::getNewUninitMemBuffer(Bytes.size(), Path).release();
    llvm::copy(Bytes, Buffers[Path]->getBufferStart());
    Preprocessing.addRemappedFile(Path, Buffers[Path]);
  }
}

void Disguises::reveal() {
  for (const auto &[Path, Buffer] : Buffers)
    llvm::copy(Real.at(Path), Buffer->getBufferStart());
}

} // namespace warpfit
