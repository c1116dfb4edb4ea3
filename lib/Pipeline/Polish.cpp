#include "warpfit/Pipeline/Changes.h"

#include "clang/Format/Format.h"
#include "llvm/ADT/StringExtras.h"

namespace warpfit {
namespace {

using llvm::StringRef;

StringRef lastLineOf(StringRef Text) {
  Text.consume_back("\n");
  return Text.substr(Text.rfind('\n') + 1);
}

bool isOwnInclude(StringRef Line) { return Line.starts_with("#include <warpfit/"); }

/// Each `#line` becomes a blank line, unless there is one already or it parts warpfit's includes.
void appendWithoutNumbering(const Hunk &Changed, StringRef Rest, std::string &Text) {
  StringRef Newline = Changed.New.detectEOL();
  // An include takes the place of a blank line. In a block of its own, it upsets no sorted order.
  bool TookBlank = isOwnInclude(Changed.New) && !Changed.Old.empty() && Changed.Old.trim().empty();
  if (TookBlank && !Text.empty() && !isOwnInclude(lastLineOf(Text)))
    Text += Newline;
  bool WantsBlank = false;
  auto Append = [&](StringRef Line) {
    if (std::exchange(WantsBlank, false) && !Line.trim().empty() &&
        !(isOwnInclude(Line) && isOwnInclude(lastLineOf(Text))) && !lastLineOf(Text).trim().empty())
      Text += Newline;
  };
  for (StringRef Lines = Changed.New; !Lines.empty();) {
    StringRef Line = Lines.take_front(Lines.split('\n').first.size() + 1);
    Lines = Lines.drop_front(Line.size());
    if (Line.starts_with("#line ") && !Changed.Old.contains(Line)) {
      WantsBlank = true;
      continue;
    }
    Append(Line);
    Text += Line;
  }
  WantsBlank |= TookBlank;
  Append(Rest.split('\n').first);
}

} // namespace

llvm::Expected<std::string> polish(StringRef Path, StringRef Old, StringRef New) {
  llvm::Expected<std::vector<Hunk>> Hunks = hunksBetween(Old, New);
  if (!Hunks)
    return Hunks.takeError();
  std::string Text;
  std::vector<clang::tooling::Range> Changed;
  const char *Copied = New.begin();
  for (const Hunk &Each : *Hunks) {
    Text.append(Copied, Each.New.begin());
    Copied = Each.New.end();
    size_t Start = Text.size();
    appendWithoutNumbering(Each, New.substr(Copied - New.begin()), Text);
    // A range that takes in its line's end would also format the next line.
    if (StringRef Code = StringRef(Text).substr(Start).trim(); !Code.empty())
      Changed.emplace_back(Code.data() - Text.data(), Code.size());
  }
  Text.append(Copied, New.end());

  llvm::Expected<clang::format::FormatStyle> Style =
      clang::format::getStyle("file", Path, "none", Text, nullptr, /*AllowUnknownOptions=*/true);
  if (!Style)
    return Style.takeError();
  return clang::tooling::applyAllReplacements(Text,
                                              clang::format::reformat(*Style, Text, Changed, Path));
}

} // namespace warpfit
