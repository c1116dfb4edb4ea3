#include "Rewrite.h"

#include "warpfit/Edit/FunctionText.h"
#include "warpfit/Frontend/Tokens.h"

#include "llvm/Support/FormatVariadic.h"

namespace warpfit {
namespace {

using namespace clang;

llvm::Error regroup(const Unit &Parsed, const Kernel &Subject, Order Dealt, BodyEdits &Bodies) {
  std::string Ids = llvm::formatv(" {{ WARPFIT_REGROUP({0}, {1}{2});", Dealt.Rows, Dealt.Planes,
                                  Dealt.Adapts ? ", true" : "");
  for (const FunctionDecl *Each : Parsed.index().reachableFrom(*Subject.Declaration)) {
    const FunctionDecl &Written = writtenFormOf(*Each);
    const Stmt *Body = Written.getBody();
    if (!Body || Parsed.sources().isInSystemHeader(Body->getBeginLoc()) ||
        !namesIn(Parsed, expandedRange(Parsed, Body->getSourceRange())).contains("threadIdx"))
      continue;
    llvm::Expected<Span> Text = spanOf(Parsed, Body->getSourceRange(), quoted(Written));
    if (!Text)
      return Text.takeError();
    if (!Text->text().starts_with("{") || !Text->text().ends_with("}"))
      return refuse(Parsed.refusal(Reason::Macro, quoted(Written), Text->Start));
    // In a block of its own, since a gather's copy of the function has a parameter of that name.
    Bodies[&Written].wrap(Text->between(Text->Begin + 1, Text->End - 1), Ids, "} ");
  }
  return llvm::Error::success();
}

std::string kindOf(const Stream &Own) {
  if (Own.Is == Stream::Kind::Row)
    return llvm::formatv("Row<{0}, {1}, {2}>", Own.Reads, Own.Writes, Own.Descends ? -1 : 1);
  if (Own.Is == Stream::Kind::Trail)
    return llvm::formatv("Trail<{0}, {1}>", Own.Leader, Own.Descends ? -1 : 1);
  return Own.Is == Stream::Kind::Cell ? "Cell" : llvm::formatv("Range<{0}>", Own.Writes).str();
}

void widen(const Unit &Parsed, const Walk &Loop, unsigned Bytes, EditSet &Edits) {
  const LoopText &Text = Loop.Text;
  std::string Counter = llvm::formatv("WARPFIT_ROUND({0})", Text.Counter), Parameters, Streams;
  for (auto [Number, Own] : llvm::enumerate(Loop.Streams)) {
    std::string Name = unusedName(Parsed, "warpfitElement" + std::to_string(Number) + "_");
    Parameters += ", auto " + Name;
    std::string Kind = "warpfit::" + kindOf(Own);
    if (Own.Bump)
      Kind = llvm::formatv("warpfit::Bumped<{0}, {1}>", *Own.Bump, Kind);
    Streams +=
        llvm::formatv(", warpfit::stream<{0}>([&]({1}) {{ {2} })", Kind, Counter, Own.Locator);
    for (const Span &Each : Own.Uses)
      Edits.wrap(Each, Name + "(", ")");
    for (const Span &Each : Own.Readers)
      Edits.replace(Each, Name);
  }
  Edits.replace(
      Text.Control,
      llvm::formatv("warpfit::walk<warpfit::While::{0}, {1}{2}>({3}, [&] {{ return {4}; }, "
                    "[&]({5}{6}) {{{7}",
                    Text.Test, Bytes, Text.Rounds ? ", warpfit::Length::Constant" : "",
                    Text.Counter, flatText(Parsed, Text.Bound), Counter, Parameters,
                    Text.HasContinue ? " do" : ""));
  Edits.wrap(Text.Body, "",
             (Text.HasContinue ? " while (false); " : " ") + Text.OtherSteps + "}" + Streams +
                 ");) {}");
}

} // namespace

llvm::Expected<EditSet> rewrite(const Unit &Parsed, const Family &Kernels) {
  const Plan &Made = Kernels.Plans.front();
  BodyEdits Bodies;
  std::vector<const Kernel *> Subjects;
  std::set<std::pair<StringRef, unsigned>> Widened;
  for (const Family::Member &Own : Kernels.Members) {
    Subjects.push_back(&Own.Traced.Subject);
    for (const Walk &Each : Own.Rows.Found)
      if (Made.BatchBytes != 0 && Widened.insert(Each.Text.Control.identity()).second)
        widen(Parsed, Each, Made.BatchBytes, Bodies[&writtenFormOf(*Each.Function)]);
    if (!Made.Dealt.isPlain())
      if (llvm::Error Failure = regroup(Parsed, Own.Traced.Subject, Made.Dealt, Bodies))
        return Failure;
  }
  return confineTo(Parsed, Subjects, Bodies);
}

} // namespace warpfit
