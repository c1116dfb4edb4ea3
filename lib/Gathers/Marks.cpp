// Puts the wrappers around the sites, in the kernel's copy and in copies of its callees.
#include "Generate.h"

#include "llvm/Support/FormatVariadic.h"

namespace warpfit {
namespace {

using clang::FunctionDecl;

llvm::StringRef wrapperOf(Role Does) {
  if (Does == Role::Gather)
    return "gather";
  if (Does == Role::Output)
    return "output";
  return Does == Role::Index || Does == Role::Reach ? "watch" : "follow";
}

llvm::Error addCalleeCopy(const Unit &Parsed, const FunctionDecl &Declared, llvm::StringRef Name,
                          EditSet Edits, const EditSet &Earlier, EditSet &Beside) {
  llvm::Expected<FunctionText> Text = FunctionText::of(Parsed, Declared);
  if (!Text)
    return Text.takeError();
  std::string Type = unusedName(Parsed, "WarpfitReader");
  std::string Added = Type + " &" + unusedName(Parsed, "warpfitReader") +
                      ", const uint3 threadIdx, const uint3 blockIdx";
  Edits.mergeInside(Earlier, Text->Whole);
  Text->addTemplateParameters(Edits, "class " + Type);
  Edits.replace(Text->Name, Name);
  if (Declared.param_empty())
    Edits.replace(Text->Parameters, Added);
  else
    Edits.append(Text->Parameters.before(), Added + ", ");
  llvm::Expected<std::string> Copy = Edits.render(Parsed, Text->Whole);
  if (!Copy)
    return Copy.takeError();
  return appendCopy(Parsed, Declared, Text->Whole, *Copy, Beside);
}

} // namespace

llvm::Expected<EditSet> markSites(const Unit &Parsed, const FunctionDecl &Kernel,
                                  const Signature &Reads, const EditSet &Earlier, Names &Naming,
                                  EditSet &Beside) {
  std::string Reader = unusedName(Parsed, "warpfitReader");
  std::map<Route, EditSet> Bodies;
  unsigned Number = 0;
  for (const auto &[Where, Own] : Reads.numbered())
    Bodies[Where.Calls].wrap(Where.Text,
                             llvm::formatv("{0}warpfit::{1}<{2}>({3}, {4}",
                                           Where.IsPointer ? "&" : "", wrapperOf(Own.Does),
                                           Number++, Reader, Where.IsPointer ? "*(" : ""),
                             Where.IsPointer ? "))" : ")");

  // A route sorts after those that it extends, so callees come before their callers here.
  std::set<Route> All = Reads.routes();
  std::map<std::pair<const FunctionDecl *, std::string>, std::string> Copies;
  for (const Route &Calls : llvm::reverse(All)) {
    const Hop &Last = Calls.back();
    const EditSet &Body = Bodies[Calls];
    llvm::Expected<FunctionText> Text = FunctionText::of(Parsed, *Last.Callee);
    llvm::Expected<std::string> Marked = Text ? Body.render(Parsed, Text->Whole) : Text.takeError();
    if (!Marked)
      return Marked.takeError();
    // Calls that only hand the ids on share one copy.
    std::string &Name = Copies[{Last.Callee, *Marked}];
    if (Name.empty()) {
      Name = Naming.fresh(Last.Callee->getName() + "_warpfit_" + Kernel.getName());
      if (const FunctionDecl *First = Last.Callee->getFirstDecl(); First != Last.Callee)
        if (llvm::Error Failure = addCalleeCopy(Parsed, *First, Name, {}, {}, Beside))
          return Failure;
      if (llvm::Error Failure = addCalleeCopy(Parsed, *Last.Callee, Name, Body, Earlier, Beside))
        return Failure;
    }
    EditSet &Caller = Bodies[Route(Calls.begin(), Calls.end() - 1)];
    Caller.replace(Last.Name, Name);
    Caller.append(Last.Arguments,
                  Reader + ", threadIdx, blockIdx" + (Last.HasArguments ? ", " : ""));
  }
  return Bodies[{}];
}

} // namespace warpfit
