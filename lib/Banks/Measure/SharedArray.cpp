#include "SharedArray.h"

#include "warpfit/Frontend/Tokens.h"
#include "warpfit/Stored/Marks.h"

#include "clang/AST/Attr.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

namespace warpfit {
namespace {

using namespace clang;
using FieldPath = SmallVector<const FieldDecl *>;

unsigned sizeOf(const Unit &Parsed, QualType Type) {
  return Type->isIncompleteType() ? 0 : Parsed.context().getTypeSizeInChars(Type).getQuantity();
}

SharedArray describe(const Unit &Parsed, const VarDecl &Variable, Storage Kind, QualType Type) {
  SharedArray Array{.Variable = &Variable, .Kind = Kind, .Name = Variable.getNameAsString()};
  Array.Bytes = {Kind == Storage::Dynamic ? "" : Parsed.symbolOf(Variable), 0,
                 sizeOf(Parsed, Type)};
  while (const ArrayType *Outer = Parsed.context().getAsArrayType(Type)) {
    Type = Outer->getElementType();
    Array.Strides.push_back(sizeOf(Parsed, Type));
  }
  if (!Array.Strides.empty())
    Array.Sizes = {Array.Strides.back(), Array.Strides.front(), Array.Bytes.Bytes};
  auto [Path, Offset] = spanAt(Parsed, Variable.getLocation()).identity();
  Array.Text = {Path, Offset, Array.Name};
  for (const Reference &Use : Parsed.index().referencesTo(Variable))
    Array.Users.push_back(Use.Function);

  if (Parsed.annotation<OffAnnotation>(Variable))
    Array.Blocked = Parsed.refusal(Reason::Off, Array.quotedName(), Variable.getLocation());
  else if (Parsed.job().Relocatable && Kind != Storage::Dynamic && Variable.isExternallyVisible())
    Array.Blocked = Parsed.refusal(Reason::Linkage, Array.quotedName(), Variable.getLocation());
  return Array;
}

SharedArray describeDeclared(const Unit &Parsed, const VarDecl &Variable) {
  SharedArray Array = describe(Parsed, Variable, Storage::Declared, Variable.getType());
  for (const Reference &Use : Parsed.index().referencesTo(Variable))
    Array.Roots.push_back({Use.Expression, Use.Function});
  SourceRange Text = expandedRange(Parsed, {Variable.getLocation(), Variable.getEndLoc()});
  Array.HasStoredPadding = spanAt(Parsed, Text.getBegin())
                               .through(spanAt(Parsed, Text.getEnd()))
                               .text()
                               .contains(marks::Padding);
  return Array;
}

std::optional<StoredType> storedTypeOf(const Unit &Parsed, const RecordDecl &Record) {
  const auto *Typed = dyn_cast<ClassTemplateSpecializationDecl>(&Record);
  const auto *Alias =
      Record.lookup(&Parsed.context().Idents.get("Layout")).find_first<TypedefNameDecl>();
  if (!Typed || !Alias)
    return std::nullopt;
  PrintingPolicy Policy = Parsed.context().getPrintingPolicy();
  Policy.SuppressTagKeyword = true;
  std::optional<Layout> Own =
      Layout::fromSpelling(Alias->getUnderlyingType().getCanonicalType().getAsString(Policy));
  QualType Declared = Typed->getTemplateArgs()[0].getAsType();
  if (!Own || !Own->isValid())
    return std::nullopt;
  return StoredType{*Own, sizeOf(Parsed, Parsed.context().getBaseElementType(Declared)),
                    sizeOf(Parsed, Declared)};
}

/// Finds the uses of the member at `Path`. A use of a struct around it could reach it unseen.
void findMemberRoots(const Unit &Parsed, const FieldPath &Path, SharedArray &Array) {
  for (const Reference &Use : Parsed.index().referencesTo(*Array.Variable)) {
    const Body &Links = Parsed.index().bodyOf(*Use.Function);
    const Expr *Reached = Use.Expression;
    ArrayRef<const FieldDecl *> Rest = Path;
    const MemberExpr *Access = nullptr;
    while (!Rest.empty() && (Access = dyn_cast_or_null<MemberExpr>(Links.parentOf(*Reached))) &&
           Access->getMemberDecl() == Rest.front()) {
      Reached = Access;
      Rest = Rest.drop_front();
    }
    bool IsOtherField = Access && isa<FieldDecl>(Access->getMemberDecl());
    if (Rest.empty())
      Array.Roots.push_back({Reached, Use.Function});
    else if (!IsOtherField && !Array.Blocked &&
             !unevaluatedOperandAround(Parsed, {Reached, Use.Function}))
      Array.Blocked = Parsed.refusal(Reason::Escapes, "hidden in a use of the struct around it",
                                     Reached->getExprLoc());
  }
}

void describeMembers(const Unit &Parsed, const VarDecl &Variable, const RecordDecl &Record,
                     FieldPath Path, std::deque<SharedArray> &Arrays) {
  if (Parsed.sources().isInSystemHeader(Record.getLocation()))
    return;
  for (const FieldDecl *Field : Record.fields()) {
    Path.push_back(Field);
    if (const RecordDecl *Inner = Field->getType()->getAsRecordDecl()) {
      describeMembers(Parsed, Variable, *Inner, Path, Arrays);
    } else if (Field->getType()->isConstantArrayType()) {
      SharedArray Array = describe(Parsed, Variable, Storage::Member, Field->getType());
      for (const FieldDecl *Step : Path) {
        Array.Name += Step->getName().empty() ? "" : "." + Step->getNameAsString();
        Array.Bytes.Offset += Parsed.context().getFieldOffset(Step) / CHAR_BIT;
        if (Step->getParent()->isUnion() && !Array.Blocked)
          Array.Blocked = Parsed.refusal(Reason::Overlaid, quoted(*Field), Field->getLocation());
      }
      std::get<std::string>(Array.Text) = Array.Name;
      findMemberRoots(Parsed, Path, Array);
      Arrays.push_back(std::move(Array));
    }
    Path.pop_back();
  }
}

/// Whether a function only hands out the buffer, as the usual `SharedMemory<T>` helper does.
bool isReturned(const Unit &Parsed, const Reference &Use) {
  const Body &Links = Parsed.index().bodyOf(*Use.Function);
  const Stmt *Parent = Links.parentOf(*Use.Expression);
  while (isa_and_nonnull<CastExpr, ParenExpr>(Parent))
    Parent = Links.parentOf(*Parent);
  unsigned Returns = 0;
  forEachStatement(*Use.Function->getBody(),
                   [&](const Stmt &Each) { Returns += isa<ReturnStmt>(Each); });
  return isa_and_nonnull<ReturnStmt>(Parent) && Returns == 1 &&
         Use.Function->getReturnType()->isPointerType();
}

/// Types are told apart by their sizes, since not all of them can be spelled.
std::string conditionFor(const Unit &Parsed, const FunctionDecl &Function) {
  const FunctionTemplateDecl *Template = writtenFormOf(Function).getDescribedFunctionTemplate();
  const TemplateArgumentList *Arguments = Function.getTemplateSpecializationArgs();
  if (!Template || !Arguments)
    return "";
  SmallVector<std::string> Tests;
  for (auto [Parameter, Given] :
       llvm::zip(*Template->getTemplateParameters(), Arguments->asArray())) {
    if (Parameter->getName().empty() || Parameter->isImplicit())
      continue;
    if (Given.getKind() == TemplateArgument::Integral)
      Tests.push_back(llvm::formatv("int({0}) == {1}", Parameter->getName(),
                                    Given.getAsIntegral().extOrTrunc(32).getSExtValue()));
    else if (Given.getKind() == TemplateArgument::Type && Given.getAsType()->isObjectType() &&
             !Given.getAsType()->isIncompleteType())
      Tests.push_back(llvm::formatv("sizeof({0}) == {1}", Parameter->getName(),
                                    sizeOf(Parsed, Given.getAsType())));
  }
  return Tests.empty() ? "true" : llvm::join(Tests, " && ");
}

void describeDynamic(const Unit &Parsed, const VarDecl &Variable, std::deque<SharedArray> &Arrays) {
  llvm::MapVector<const FunctionDecl *, std::vector<Occurrence<Expr>>> RootsByFunction;
  for (const Reference &Use : Parsed.index().referencesTo(Variable)) {
    if (!isReturned(Parsed, Use))
      RootsByFunction[Use.Function].push_back({Use.Expression, Use.Function});
    else
      for (const Call &Each : Parsed.index().callsOf(*Use.Function))
        RootsByFunction[Each.Function].push_back({Each.Expression, Each.Function});
  }
  for (auto &[Function, Roots] : RootsByFunction) {
    QualType Type = Roots.front().Expression->getType();
    if (Type->isPointerType())
      Type = Parsed.context().getIncompleteArrayType(Type->getPointeeType(),
                                                     ArraySizeModifier::Normal, 0);
    SharedArray Array = describe(Parsed, Variable, Storage::Dynamic, Type);
    // A helper's specializations may name the buffer differently, behind one call's text.
    auto [Path, Offset] = spanAt(Parsed, writtenFormOf(*Function).getLocation()).identity();
    Array.Text = {Path, Offset, ""};
    Array.Sizes.Instantiation = conditionFor(Parsed, *Function);
    Array.Roots = std::move(Roots);
    Array.Users = {Function};
    Arrays.push_back(std::move(Array));
  }
}

} // namespace

std::deque<SharedArray> findSharedArrays(const Unit &Parsed) {
  std::deque<SharedArray> Arrays;
  for (const VarDecl *Variable : Parsed.index().sharedVariables()) {
    const RecordDecl *Record = Variable->getType()->getAsRecordDecl();
    if (Variable->getType()->isIncompleteArrayType()) {
      describeDynamic(Parsed, *Variable, Arrays);
    } else if (Variable->getType()->isConstantArrayType()) {
      Arrays.push_back(describeDeclared(Parsed, *Variable));
    } else if (Record && belongsToRuntime(*Record)) {
      SharedArray &Array =
          Arrays.emplace_back(describe(Parsed, *Variable, Storage::Declared, Variable->getType()));
      Array.Blocked =
          Parsed.refusal(Reason::Rewritten, Array.quotedName(), Variable->getLocation());
      Array.Stored = storedTypeOf(Parsed, *Record);
    } else if (Record) {
      describeMembers(Parsed, *Variable, *Record, {}, Arrays);
    }
  }
  return Arrays;
}

const Expr *unevaluatedOperandAround(const Unit &Parsed, Occurrence<Expr> Use) {
  const Body &Links = Parsed.index().bodyOf(*Use.Function);
  for (const Stmt *Node = Use.Expression; isa_and_nonnull<Expr>(Node); Node = Links.parentOf(*Node))
    if (const auto *Trait = dyn_cast<UnaryExprOrTypeTraitExpr>(Node);
        Trait && !Trait->isArgumentType())
      return Trait->getArgumentExpr();
  return nullptr;
}

} // namespace warpfit
