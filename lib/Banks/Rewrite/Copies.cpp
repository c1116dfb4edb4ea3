// Copies of the functions that are passed a pointer into a rewritten array. The originals stay for
// their other callers.
#include "Rewrite.h"

#include "warpfit/Edit/FunctionText.h"

#include "llvm/ADT/StringExtras.h"

namespace warpfit {
namespace {

using namespace clang;

class Copier {
public:
  Copier(const Unit &Parsed, const EditSet &InPlace) : Parsed(Parsed), InPlace(InPlace) {}

  llvm::Error redirectCalls(Scope &Caller) {
    for (Scope &Call : llvm::make_second_range(Caller.Calls)) {
      llvm::Expected<std::string> Name = copy(Call);
      if (!Name)
        return Name.takeError();
      Caller.Edits.replace(Call.CalleeName, *Name);
    }
    return llvm::Error::success();
  }

  const EditSet &additions() const { return Additions; }

private:
  /// The edits that make one declaration of the callee take `warpfit::Ptr`s.
  llvm::Expected<EditSet> signature(const FunctionDecl &Declared, const FunctionText &Text,
                                    const Scope &Call) {
    Retyping Types;
    SmallVector<std::string> Layouts;
    for (unsigned Number : Call.Pointers) {
      if (Number >= Declared.getNumParams() || Declared.getParamDecl(Number)->isParameterPack())
        return refuse(Parsed.refusal(Reason::OpaqueCall, quoted(Declared), Call.CalleeName.Start));
      const ParmVarDecl &Parameter = *Declared.getParamDecl(Number);
      llvm::Expected<WrittenType> Type = WrittenType::of(Parsed, Parameter);
      if (!Type)
        return Type.takeError();
      if (Type->IsDeduced)
        continue;
      Layouts.push_back("class " + layoutParameter(Parsed, Number));
      if (llvm::Error Failure = Types.retype(Parsed, Parameter,
                                             "warpfit::Ptr<" + Type->itemFor(Parameter) + ", " +
                                                 layoutParameter(Parsed, Number) + ">"))
        return Failure;
    }
    EditSet Edits;
    if (!Layouts.empty())
      Text.addTemplateParameters(Edits, llvm::join(Layouts, ", "));
    if (llvm::Error Failure = Types.addTo(Parsed, Edits))
      return Failure;
    return Edits;
  }

  /// Renders one declaration under a new name, or with the old one if `Name` is empty.
  llvm::Expected<std::pair<Span, std::string>> render(const FunctionDecl &Declared,
                                                      const Scope &Call, StringRef Name) {
    llvm::Expected<FunctionText> Text = FunctionText::of(Parsed, Declared);
    if (!Text)
      return Text.takeError();
    llvm::Expected<EditSet> Edits = signature(Declared, *Text, Call);
    if (!Edits)
      return Edits.takeError();
    if (!Name.empty())
      Edits->replace(Text->Name, Name);
    if (Declared.doesThisDeclarationHaveABody()) {
      Edits->merge(Call.Edits);
      Edits->mergeInside(InPlace, Text->Whole);
    }
    llvm::Expected<std::string> Copy = Edits->render(Parsed, Text->Whole);
    if (!Copy)
      return Copy.takeError();
    return std::pair(Text->Whole, *Copy);
  }

  llvm::Error emit(const FunctionDecl &Declared, const Scope &Call, StringRef Name) {
    auto Rendered = render(Declared, Call, Name);
    if (!Rendered)
      return Rendered.takeError();
    auto &[Whole, Copy] = *Rendered;
    if (Declared.doesThisDeclarationHaveABody() && !Declared.isExternallyVisible() &&
        !Declared.isTemplated())
      Additions.wrap(Whole.before(), "__attribute__((unused)) ", "");
    return appendCopy(Parsed, Declared, Whole, Copy, Additions);
  }

  llvm::Expected<std::string> copy(Scope &Call) {
    if (llvm::Error Failure =
            llvm::joinErrors(redirectCalls(Call), Call.Types.addTo(Parsed, Call.Edits)))
      return Failure;
    const FunctionDecl &Callee = *Call.Callee;
    auto Unnamed = render(Callee, Call, "");
    if (!Unnamed)
      return Unnamed.takeError();
    auto [Known, IsNew] = Names.try_emplace({Unnamed->first.identity(), Unnamed->second});
    if (!IsNew)
      return Known->second;

    Known->second =
        unusedName(Parsed, Callee.getNameAsString() + "_warpfit", [&](const std::string &Name) {
          return llvm::is_contained(llvm::make_second_range(Names), Name);
        });
    if (Callee.getFirstDecl() != &Callee)
      if (llvm::Error Failure = emit(*Callee.getFirstDecl(), Call, Known->second))
        return Failure;
    if (llvm::Error Failure = emit(Callee, Call, Known->second))
      return Failure;
    return Known->second;
  }

  const Unit &Parsed;
  const EditSet &InPlace;
  EditSet Additions;
  /// Calls that need the same text share one copy.
  std::map<std::pair<std::pair<StringRef, unsigned>, std::string>, std::string> Names;
};

} // namespace

std::string layoutParameter(const Unit &Parsed, unsigned Number) {
  return unusedName(Parsed, "LayoutOfArgument" + std::to_string(Number + 1));
}

llvm::Error addCopies(const Unit &Parsed, Scope &Source) {
  EditSet InPlace = Source.Edits;
  Copier Copies(Parsed, InPlace);
  if (llvm::Error Failure = Copies.redirectCalls(Source))
    return Failure;
  Source.Edits.merge(Copies.additions());
  return llvm::Error::success();
}

} // namespace warpfit
