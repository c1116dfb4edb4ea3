#include "Rewrite.h"

#include "Swizzled.h"
#include "Widening.h"

#include "warpfit/Edit/FunctionText.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

namespace warpfit {
namespace {

using namespace clang;

llvm::Expected<Span> calleeName(const Unit &Parsed, const CallExpr &Call,
                                const FunctionDecl &Callee) {
  const Expr *Named = Call.getCallee()->IgnoreParenImpCasts();
  if (!isa<DeclRefExpr, MemberExpr>(Named))
    return refuse(Parsed.refusal(Reason::OpaqueCall, quoted(Callee), Call.getExprLoc()));
  const auto *Member = dyn_cast<MemberExpr>(Named);
  return spanOf(Parsed, Member ? Member->getMemberLoc() : cast<DeclRefExpr>(Named)->getLocation(),
                "the call of " + quoted(Callee));
}

llvm::Expected<Scope *> scopeOf(const Unit &Parsed, const CallPath &Path, Scope &Source) {
  Scope *Current = &Source;
  for (const CallStep &Step : Path) {
    const auto &Callee = *cast<FunctionDecl>(Step.Parameter->getDeclContext());
    llvm::Expected<Span> Name = calleeName(Parsed, *Step.Call, Callee);
    if (!Name)
      return Name.takeError();
    Current = &Current->Calls[Name->identity()];
    const FunctionDecl &Written = writtenFormOf(Callee);
    auto Place = [&](const FunctionDecl &Each) {
      return spanAt(Parsed, Each.getLocation()).identity();
    };
    if (Current->Callee && Place(*Current->Callee) != Place(Written))
      return refuse(Parsed.refusal(Reason::Conflict, "the call of " + quoted(Callee), Name->Start));
    if (!Current->Callee)
      if (llvm::Error Failure = checkCopyable(Parsed, Callee))
        return Failure;
    Current->Callee = &Written;
    Current->CalleeName = *Name;
    Current->Pointers.insert(Step.Parameter->getFunctionScopeIndex());
  }
  return Current;
}

llvm::Error redeclare(const Unit &Parsed, const Assignment &Assigned, const VarDecl &Variable,
                      Scope &Source) {
  llvm::Expected<WrittenType> Type = WrittenType::of(Parsed, Variable);
  if (!Type)
    return Type.takeError();
  return Source.Types.retype(Parsed, Variable,
                             llvm::formatv("{0}warpfit::Array<{1}, {2}>", Type->Storage,
                                           Type->whole(), Assigned.spelling()));
}

llvm::Error addAssignment(const Unit &Parsed, const Assignment &Assigned, Scope &Source) {
  for (const SharedArray *Array : Assigned.Arrays)
    if (Array->Kind == Storage::Declared)
      if (llvm::Error Failure = redeclare(Parsed, Assigned, *Array->Variable, Source))
        return Failure;
  for (SourceLocation At : Assigned.Found->Measures) {
    llvm::Expected<Span> Name = spanOf(Parsed, At, Assigned.Arrays.front()->quotedName());
    if (!Name)
      return Name.takeError();
    Source.Edits.wrap(*Name, "warpfit::AsDeclared<decltype(", ")>");
  }
  for (const Change &Needed : llvm::concat<const Change>(Assigned.Found->Changes, Assigned.Loops)) {
    llvm::Expected<Scope *> Within = scopeOf(Parsed, Needed.Path, Source);
    if (!Within)
      return Within.takeError();
    if (llvm::Error Failure = applyChange(Parsed, Assigned, Needed, **Within))
      return Failure;
  }
  return llvm::Error::success();
}

} // namespace

std::string Assignment::spelling() const {
  auto Own = [&](const Shape &Sizes) {
    std::string Type = Layouts.at(Sizes).spelling();
    return WholeLines.contains(Sizes) ? "warpfit::Whole<" + Type + ">" : Type;
  };
  if (!isByShape())
    return Own(Shape());
  SmallVector<std::string> Cases;
  for (const auto &[Sizes, Arrangement] : Layouts)
    if (!Arrangement.isPlain())
      Cases.push_back(
          isByInstantiation()
              ? llvm::formatv("warpfit::If<({0}), {1}>", Sizes.Instantiation, Own(Sizes)).str()
              : llvm::formatv("warpfit::When<{0}, {1}, {2}, {3}>", Sizes.Element, Sizes.Row,
                              Sizes.Total, Own(Sizes))
                    .str());
  return "warpfit::ByShape<" + llvm::join(Cases, ", ") + ">";
}

llvm::Expected<EditSet> rewrite(const Unit &Parsed, ArrayRef<Assignment> Assignments) {
  Scope Source;
  auto IsTyped = [](const Assignment &Each) { return Each.Written == Spelling::Typed; };
  for (const Assignment &Assigned : llvm::make_filter_range(Assignments, IsTyped))
    if (llvm::Error Failure = addAssignment(Parsed, Assigned, Source))
      return Failure;
  if (llvm::Error Failure = Source.Types.addTo(Parsed, Source.Edits))
    return Failure;
  // Only these need the header, and the copies need all edits to their originals.
  EditSet Typed = Source.Edits;
  for (const Assignment &Assigned : llvm::make_filter_range(Assignments, std::not_fn(IsTyped)))
    if (llvm::Error Failure = Assigned.Written == Spelling::Widened
                                  ? addWidening(Parsed, Assigned, Source.Edits)
                                  : addSwizzled(Parsed, Assigned, Source))
      return Failure;
  if (llvm::Error Failure = addCopies(Parsed, Source))
    return Failure;
  Source.Edits.include(Parsed, "warpfit/shared.h", Source.Calls.empty() ? Typed : Source.Edits);
  return std::move(Source.Edits);
}

} // namespace warpfit
