#include "Generate.h"

#include "warpfit/Edit/FunctionText.h"
#include "warpfit/Frontend/Tokens.h"

#include "clang/AST/Attr.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

namespace warpfit {
namespace {

using namespace clang;

/// The launcher passes its parameters on by name, to one function of a known type.
llvm::Error checkForwardable(const Unit &Parsed, const FunctionDecl &Written) {
  auto Refuse = [&](StringRef Why) {
    return refuse(
        Parsed.refusal(Reason::Uncopyable, quoted(Written) + " " + Why, Written.getLocation()));
  };
  SmallVector<const NamedDecl *> Parameters(Written.parameters());
  if (const FunctionTemplateDecl *Template = Written.getDescribedFunctionTemplate())
    llvm::append_range(Parameters, *Template->getTemplateParameters());
  if (llvm::any_of(Parameters, [](const NamedDecl *Each) {
        return Each->getName().empty() || Each->isParameterPack();
      }))
    return Refuse("has a parameter pack or a parameter without a name");
  if (llvm::any_of(Written.parameters(),
                   [](const ParmVarDecl *Each) { return Each->hasDefaultArg(); }))
    return Refuse("has default arguments");
  if (!Written.getDeclContext()->getRedeclContext()->lookup(Written.getDeclName()).isSingleResult())
    return Refuse("is overloaded");
  // The copy would lack attributes that stand only on a prototype.
  for (const Attr *Attribute : Written.attrs())
    if (Attribute->isInherited() && !isa<CUDAGlobalAttr>(Attribute))
      return Refuse("has attributes on an earlier declaration");
  return llvm::Error::success();
}

/// Another architecture's branch could read or write what this analysis has not seen.
llvm::Error checkNothingSkipped(const Unit &Parsed, const Kernel &Subject) {
  for (const FunctionDecl *Function : Parsed.index().reachableFrom(*Subject.Declaration)) {
    SourceRange Text = expandedRange(Parsed, writtenFormOf(*Function).getSourceRange());
    for (SourceRange Skipped : Parsed.log().Skipped)
      if (encloses(Parsed, Text, Skipped.getBegin()))
        return refuse(Parsed.refusal(Reason::Skipped, "the reads of '" + Subject.Name + "'",
                                     Skipped.getBegin()));
  }
  return llvm::Error::success();
}

void wrapReads(const std::set<WrappedRead> &Reads, StringRef Function, StringRef Reader,
               EditSet &Edits) {
  for (auto [Number, Read] : llvm::enumerate(Reads))
    Edits.wrap(Read.Text,
               llvm::formatv("{0}warpfit::{1}<{2}>({3}, {4}", Read.IsPointer ? "&" : "", Function,
                             Number, Reader, Read.IsPointer ? "*(" : ""),
               Read.IsPointer ? "))" : ")");
}

llvm::Expected<std::string> copyOf(const Unit &Parsed, const FunctionDecl &Written,
                                   const FunctionText &Text, const Signature &Reads, StringRef Name,
                                   const EditSet &Earlier) {
  llvm::Expected<Span> Body = spanOf(Parsed, Written.getBody()->getSourceRange(), quoted(Written));
  if (!Body)
    return Body.takeError();
  std::string Variant = unusedName(Parsed, "WarpfitVariant"),
              Given = unusedName(Parsed, "warpfitVariant"),
              Reader = unusedName(Parsed, "warpfitReader");
  EditSet Edits;
  Edits.mergeInside(Earlier, Text.Whole);
  Text.addTemplateParameters(Edits, "class " + Variant);
  Edits.replace(Text.Name, Name);
  Edits.append(Text.Parameters, ", " + Variant + " " + Given);
  Edits.wrap(*Body,
             "{ " + Given + ".run([&](auto &" + Reader +
                 ", const uint3 threadIdx, const uint3 blockIdx) ",
             "); }");
  wrapReads(Reads.Sites, "gather", Reader, Edits);
  wrapReads(Reads.Watched, "watch", Reader, Edits);
  return Edits.render(Parsed, Text.Whole);
}

template <class Range> std::string namesOf(const Range &Declarations) {
  return llvm::join(
      llvm::map_range(Declarations, [](const NamedDecl *Each) { return Each->getName(); }), ", ");
}

std::string listOf(StringRef Name, const std::set<unsigned> &Positions) {
  return llvm::formatv("warpfit::{0}<{1}>", Name,
                       llvm::make_range(Positions.begin(), Positions.end()));
}

std::string listOf(StringRef Name, const std::set<WrappedRead> &Reads) {
  return llvm::formatv(
      "warpfit::{0}<{1}>", Name,
      llvm::map_range(Reads, [](const WrappedRead &Each) { return Each.Argument; }));
}

std::string launcherOf(const Unit &Parsed, const FunctionDecl &Written, const FunctionText &Text,
                       const Signature &Reads, StringRef Name, StringRef Copy) {
  std::string Header, Arguments, Original = Written.getNameAsString();
  if (Text.TemplateParameters) {
    Header = "template <" + flatText(Parsed, *Text.TemplateParameters) + "> ";
    Arguments = namesOf(*Written.getDescribedFunctionTemplate()->getTemplateParameters());
    Original += "<" + Arguments + ">";
    Arguments += ", ";
  }
  return llvm::formatv(
      "{0}void {1}({2}) {{{3}"
      "  warpfit::launch<{4}, {5}, {6}, {7}>({3}"
      "      \"{8}\", {9}, [](auto {10}) {{ return {11}<{12}decltype({10})>; }, {13});{3}"
      "}",
      Header, Name, flatText(Parsed, Text.Parameters), Text.Whole.newline(),
      listOf("Gathered", Reads.Sites), listOf("Watched", Reads.Watched),
      listOf("Written", Reads.Written), listOf("Shaping", Reads.Shaping), Written.getName(),
      Original, unusedName(Parsed, "warpfitVariant"), Copy, Arguments,
      namesOf(Written.parameters()));
}

} // namespace

llvm::Expected<Generated> generate(const Unit &Parsed, ArrayRef<KernelSites> Instances,
                                   const EditSet &Earlier) {
  const Signature &Reads = Instances.front().Reads;
  const FunctionDecl &Written = writtenFormOf(*Instances.front().Subject->Declaration);
  for (const KernelSites &Each : Instances) {
    if (Each.Reads != Reads || &writtenFormOf(*Each.Subject->Declaration) != &Written)
      return refuse(Parsed.refusal(Reason::Conflict, quoted(Written), Written.getLocation()));
    if (llvm::Error Failure = checkCopyable(Parsed, *Each.Subject->Declaration))
      return Failure;
    if (llvm::Error Failure = checkNothingSkipped(Parsed, *Each.Subject))
      return Failure;
  }
  if (llvm::Error Failure = checkForwardable(Parsed, Written))
    return Failure;

  llvm::Expected<FunctionText> Text = FunctionText::of(Parsed, Written);
  if (!Text)
    return Text.takeError();
  std::string Launcher = unusedName(Parsed, Written.getNameAsString() + "_warpfit");
  Generated Result{.CopyName = unusedName(Parsed, Written.getNameAsString() + "_warpfit_kernel")};
  if (llvm::Error Failure = redirectLaunches(Parsed, Instances, Launcher, Result.Edits))
    return Failure;
  llvm::Expected<std::string> Copy =
      copyOf(Parsed, Written, *Text, Reads, Result.CopyName, Earlier);
  if (!Copy)
    return Copy.takeError();

  std::string Declarations = llvm::formatv(
      "{0}namespace {{ // warpfit's copy of {1}. It does not follow later edits to "
      "{1}.{2}{0}{3}{0}}",
      Text->Whole.newline(), Written.getName(), numberedLike(Parsed, Text->Whole, *Copy),
      launcherOf(Parsed, Written, *Text, Reads, Launcher, Result.CopyName));
  Result.Edits.append(Text->Whole, withCxxLinkage(Written, Text->Whole, Declarations) +
                                       resumeAfter(Parsed, Text->Whole));
  return Result;
}

} // namespace warpfit
