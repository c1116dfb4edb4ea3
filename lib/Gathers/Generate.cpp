#include "Generate.h"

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

llvm::Expected<Signature> signatureOf(const Unit &Parsed, ArrayRef<KernelSites> Instances) {
  const FunctionDecl &Written = writtenFormOf(*Instances.front().Subject->Declaration);
  Refusal Conflict = Parsed.refusal(Reason::Conflict, quoted(Written), Written.getLocation());
  SmallVector<const Signature *> All;
  for (const KernelSites &Each : Instances) {
    const FunctionDecl &Declared = *Each.Subject->Declaration;
    if (!Each.Reads || &writtenFormOf(Declared) != &Written)
      return refuse(Conflict);
    All.push_back(&*Each.Reads);
    if (llvm::Error Failure = checkCopyable(Parsed, Declared))
      return Failure;
    if (llvm::Error Failure = checkNothingSkipped(Parsed, *Each.Subject))
      return Failure;
    // The launcher copies its arguments once more than a launch does.
    for (const ParmVarDecl *Parameter : Declared.parameters())
      if (!Parameter->getType().isTriviallyCopyableType(Parsed.context()))
        return refuse(Parsed.refusal(Reason::Uncopyable,
                                     quoted(*Parameter) + " is not trivially copyable",
                                     Parameter->getLocation()));
  }
  std::optional<Signature> Common = commonSignature(All);
  if (!Common)
    return refuse(Conflict);
  for (const Route &Calls : Common->routes())
    for (const KernelSites &Each : Instances)
      if (!agreesWith(Parsed, *Each.Subject->Declaration, Calls))
        return refuse(Conflict);
  return *Common;
}

llvm::Expected<std::string> copyOf(const Unit &Parsed, const FunctionDecl &Written,
                                   const FunctionText &Text, StringRef Name, const EditSet &Marks,
                                   const EditSet &Earlier) {
  llvm::Expected<Span> Body = spanOf(Parsed, Written.getBody()->getSourceRange(), quoted(Written));
  if (!Body)
    return Body.takeError();
  std::string Type = unusedName(Parsed, "WarpfitVariant"),
              Given = unusedName(Parsed, "warpfitVariant");
  EditSet Edits;
  Edits.mergeInside(Earlier, Text.Whole);
  Edits.merge(Marks);
  Text.addTemplateParameters(Edits, "class " + Type);
  Edits.replace(Text.Name, Name);
  Edits.append(Text.Parameters, ", " + Type + " " + Given);
  Edits.wrap(*Body,
             "{ " + Given + ".run([&](auto &" + unusedName(Parsed, "warpfitReader") +
                 ", const uint3 threadIdx, const uint3 blockIdx) ",
             "); }");
  return Edits.render(Parsed, Text.Whole);
}

template <class Range> std::string namesOf(const Range &Declarations) {
  return llvm::join(
      llvm::map_range(Declarations, [](const NamedDecl *Each) { return Each->getName(); }), ", ");
}

/// The start of a host function with the parameters of one declaration of the kernel.
std::string headOf(const Unit &Parsed, const FunctionText &Text, StringRef Name) {
  std::string Parameters = flatText(Parsed, Text.Parameters);
  StringRef DeviceOnly = "__grid_constant__";
  for (size_t At = 0; (At = Parameters.find(DeviceOnly)) != std::string::npos;)
    Parameters.erase(At, DeviceOnly.size());
  // Another file that includes the kernel may never launch it.
  return (Text.TemplateParameters ? "template <" + flatText(Parsed, *Text.TemplateParameters) + "> "
                                  : "") +
         llvm::formatv("static __attribute__((unused)) void {0}({1})", Name, Parameters).str();
}

std::string launchersOf(const Unit &Parsed, const FunctionDecl &Written, const FunctionText &Text,
                        const Launchers &Targets, StringRef Choices, StringRef Description,
                        StringRef Copy) {
  const FunctionTemplateDecl *Template = Written.getDescribedFunctionTemplate();
  std::string Arguments = Template ? namesOf(*Template->getTemplateParameters()) : "";
  std::string Explicit = Template ? "<" + Arguments + ">" : "";
  std::string All =
      llvm::formatv("{0}{1} {{{0}"
                    "  warpfit::launch<{2}>({0}"
                    "      \"{3}\", \"{4}\",{0}"
                    "      {3}{5}, [](auto {6}) {{ return {7}<{8}decltype({6})>; }, {9});{0}"
                    "}",
                    Text.Whole.newline(), headOf(Parsed, Text, Targets.Plain), Choices,
                    Written.getName(), Description, Explicit, unusedName(Parsed, "warpfitVariant"),
                    Copy, Template ? Arguments + ", " : "", namesOf(Written.parameters()));
  if (Targets.UsesStub)
    All += llvm::formatv("{0}{1} {{{0}  (warpfit::Chevrons(warpfit::pushed()), {2}{3}({4}));{0}}",
                         Text.Whole.newline(), headOf(Parsed, Text, Targets.Stub), Targets.Plain,
                         Explicit, namesOf(Written.parameters()));
  return All;
}

/// The declarations end the kernel's prototype, and take over its semicolon.
llvm::Error declareLaunchers(const Unit &Parsed, const Launchers &Targets, EditSet &Edits) {
  llvm::Expected<FunctionText> Text = FunctionText::of(Parsed, *Targets.DeclaredAfter);
  if (!Text)
    return Text.takeError();
  Edits.append(Text->Whole,
               "; " + headOf(Parsed, *Text, Targets.Plain) +
                   (Targets.UsesStub ? "; " + headOf(Parsed, *Text, Targets.Stub) : ""));
  return llvm::Error::success();
}

} // namespace

SmallVector<Variant> Variants::usableFor(const Signature &Reads) const {
  auto IsUsable = [&](Variant Each) {
    return !RoundDifferently.contains(Each) && (Each != Variant::Staged || Reads.CanStage) &&
           (Each != Variant::Rehearsal || Reads.canRehearse());
  };
  SmallVector<Variant> Usable = {IsUsable(Variant::Recording) ? Variant::Recording
                                                              : Variant::Rehearsal};
  llvm::copy_if(std::array{Variant::Copied, Variant::Mapped, Variant::Staged},
                std::back_inserter(Usable), IsUsable);
  return Usable.size() > 1 && IsUsable(Usable.front()) ? Usable : SmallVector<Variant>();
}

std::string Names::fresh(const llvm::Twine &Wanted) {
  return *Given
              .insert(unusedName(Parsed, Wanted.str(),
                                 [&](const std::string &Name) { return Given.contains(Name); }))
              .first;
}

llvm::Expected<EditSet> generate(const Unit &Parsed, ArrayRef<KernelSites> Instances,
                                 const Variants &Wanted, const EditSet &Earlier, Names &Naming) {
  const FunctionDecl &Written = writtenFormOf(*Instances.front().Subject->Declaration);
  llvm::Expected<Signature> Reads = signatureOf(Parsed, Instances);
  if (!Reads)
    return Reads.takeError();
  SmallVector<Variant> Offered = Wanted.usableFor(*Reads);
  if (Offered.empty())
    return refuse(Parsed.refusal(Reason::Rounding, quoted(Written), Written.getLocation()));
  if (llvm::Error Failure = checkForwardable(Parsed, Written))
    return Failure;
  llvm::Expected<FunctionText> Text = FunctionText::of(Parsed, Written);
  if (!Text)
    return Text.takeError();

  Launchers Targets{Naming.fresh(Written.getName() + "_warpfit")};
  Targets.Stub = Naming.fresh(Targets.Plain + "_stub");
  std::string CopyName = Naming.fresh(Targets.Plain + "_kernel");
  EditSet Result;
  if (llvm::Error Failure = redirectLaunches(Parsed, Instances, Targets, Result))
    return Failure;
  if (Targets.DeclaredAfter)
    if (llvm::Error Failure = declareLaunchers(Parsed, Targets, Result))
      return Failure;
  llvm::Expected<EditSet> Marks = markSites(Parsed, Written, *Reads, Earlier, Naming, Result);
  llvm::Expected<std::string> Copy =
      Marks ? copyOf(Parsed, Written, *Text, CopyName, *Marks, Earlier) : Marks.takeError();
  if (!Copy)
    return Copy.takeError();

  std::string Tag = Naming.fresh(Targets.Plain + "_sites"), Choices = Tag;
  for (Variant Each : Offered)
    Choices += ", warpfit::" + nameOf(Each).str();
  // nvcc's host code cannot name one unnamed namespace inside another.
  bool IsHidden = Written.isInAnonymousNamespace();
  std::string Declarations = llvm::formatv(
      "{0}{0}// warpfit's copy of {1}. It does not follow later edits to {1}.{0}{7}{2}{0}"
      "struct {3} : warpfit::Sites<{4}, {5}> {{};{0}{8}{6}",
      Text->Whole.newline(), Written.getName(), numberedLike(Parsed, Text->Whole, *Copy), Tag,
      Reads->Sites.size(), Reads->gathers(),
      launchersOf(Parsed, Written, *Text, Targets, Choices, Reads->description(), CopyName),
      IsHidden ? "" : "namespace {", IsHidden ? "" : "} // namespace");
  Result.append(Text->Whole, withCxxLinkage(Written, Text->Whole, Declarations) +
                                 resumeAfter(Parsed, Text->Whole));
  return Result;
}

} // namespace warpfit
