#include "Declarator.h"

#include "warpfit/Frontend/Tokens.h"

#include "clang/AST/TypeLoc.h"
#include "llvm/ADT/StringExtras.h"

namespace warpfit {
namespace {

using namespace clang;

/// `static const float (*row)[8]` has the specifiers `static const float`, of which `float` is the
/// leaf, and the declarator `(*row)[8]`.
struct Pieces {
  Span Specifiers;
  Span Leaf;
  Span Declarator;
  /// Before the declarator of all but the first variable.
  std::optional<Span> Comma;
  TypeLoc LeafType;
  SmallVector<std::string> Bounds;
};

llvm::Error unsupported(const Unit &Parsed, const VarDecl &Variable) {
  return refuse(Parsed.refusal(Reason::Declaration, quoted(Variable), Variable.getLocation()));
}

SmallVector<const VarDecl *> declaredWith(const VarDecl &Variable) {
  if (isa<ParmVarDecl>(Variable))
    return {&Variable};
  SmallVector<const VarDecl *> Siblings;
  for (const Decl *Each : Variable.getLexicalDeclContext()->decls())
    if (const auto *Other = dyn_cast<VarDecl>(Each);
        Other && Other->getTypeSpecStartLoc() == Variable.getTypeSpecStartLoc())
      Siblings.push_back(Other);
  return Siblings;
}

Span spanOfToken(const Unit &Parsed, const Token &Each) {
  Span Start = spanAt(Parsed, Each.getLocation());
  return Start.between(Start.Begin, Start.Begin + Each.getLength());
}

/// The `*`, `&` or `(` that the declarator starts with, or else the name.
Span declaratorStart(const Unit &Parsed, const Span &From, const Span &Name) {
  std::vector<Token> Tokens = writtenTokens(Parsed, From.through(Name).characters());
  for (auto [Each, Next] : llvm::zip(Tokens, llvm::drop_begin(Tokens)))
    if (Each.isOneOf(tok::star, tok::amp, tok::ampamp) ||
        (Each.is(tok::l_paren) && Next.isOneOf(tok::star, tok::amp)))
      return spanOfToken(Parsed, Each);
  return Name;
}

llvm::Error readType(const Unit &Parsed, const VarDecl &Variable, Pieces &Result) {
  TypeLoc Type = Variable.getTypeSourceInfo()->getTypeLoc();
  for (;; Type = Type.getNextTypeLoc()) {
    TypeLoc Bare = Type.getUnqualifiedLoc();
    if (auto Array = Bare.getAs<ArrayTypeLoc>()) {
      llvm::Expected<Span> Bound = spanOf(Parsed, Array.getBracketsRange(), quoted(Variable));
      if (!Bound)
        return Bound.takeError();
      Result.Bounds.push_back(flatText(Parsed, *Bound));
    } else if (Bare.getAs<PointerTypeLoc>()) {
      Result.Bounds.emplace_back("[]");
    } else if (!Bare.getAs<ParenTypeLoc>() && !Bare.getAs<ReferenceTypeLoc>() &&
               !Bare.getAs<AdjustedTypeLoc>()) {
      break;
    }
    Type = Bare;
  }
  Result.LeafType = Type;
  if (auto Tag = Type.getUnqualifiedLoc().getAs<TagTypeLoc>(); Tag && Tag.isDefinition())
    return unsupported(Parsed, Variable);
  return spanOf(Parsed, Type.getSourceRange(), quoted(Variable)).moveInto(Result.Leaf);
}

llvm::Expected<Pieces> piecesOf(const Unit &Parsed, const VarDecl &Variable) {
  SmallVector<const VarDecl *> Siblings = declaredWith(Variable);
  const auto *Self = llvm::find(Siblings, &Variable);
  if (Self == Siblings.end() || !Variable.getTypeSourceInfo() || Variable.isImplicit() ||
      Variable.isInitCapture())
    return unsupported(Parsed, Variable);
  if (Variable.getLocation().isMacroID() || Siblings.front()->getLocation().isMacroID())
    return refuse(Parsed.refusal(Reason::Macro, quoted(Variable), Variable.getLocation()));

  Pieces Result;
  if (llvm::Error Failure = readType(Parsed, Variable, Result))
    return Failure;
  auto Reach = [&](SourceRange Tokens) {
    SourceRange Characters = expandedRange(Parsed, Tokens);
    return spanAt(Parsed, Characters.getBegin()).through(spanAt(Parsed, Characters.getEnd()));
  };
  Span First = declaratorStart(Parsed, Result.Leaf.after(), Reach(Siblings.front()->getLocation()));
  Result.Specifiers = startOf(Parsed, *Siblings.front()).through(First.before());

  Span Name = Reach(Variable.getLocation()), Start = First;
  if (Variable.getName().empty())
    Name = Name.before();
  if (Self != Siblings.begin()) {
    Span Gap = Reach((*(Self - 1))->getEndLoc()).after().through(Name);
    for (const Token &Each : writtenTokens(Parsed, Gap.characters()))
      if (Each.is(tok::comma))
        Result.Comma = spanOfToken(Parsed, Each);
    if (!Result.Comma)
      return unsupported(Parsed, Variable);
    Start = declaratorStart(Parsed, Result.Comma->after(), Name);
  }
  Span TypeEnd = Reach(Variable.getTypeSourceInfo()->getTypeLoc().getEndLoc());
  Result.Declarator = Start.between(Start.Begin, std::max(Name.End, TypeEnd.End));
  return Result;
}

std::string storageOf(const Unit &Parsed, const Pieces &Parts) {
  const Span &All = Parts.Specifiers;
  std::string Text = flatText(Parsed, All.before().through(Parts.Leaf.before())) + " " +
                     flatText(Parsed, Parts.Leaf.after().through(All));
  std::string Kept;
  for (StringRef Word : llvm::split(Text, ' '))
    if (!Word.empty() && Word != "const" && Word != "volatile")
      Kept += Word.str() + " ";
  return Kept;
}

} // namespace

std::string WrittenType::whole() const { return Element + llvm::join(Bounds, ""); }

std::string WrittenType::pointee() const {
  return Bounds.empty() ? Element : Element + llvm::join(llvm::drop_begin(Bounds), "");
}

std::string WrittenType::itemFor(const VarDecl &Variable) const {
  QualType Type = Variable.getType();
  if (Type->isIntegerType() || Type->isVoidPointerType())
    return Type->isIntegerType() || Type->getPointeeType().isConstQualified() ? "const char"
                                                                              : "char";
  return Bounds.empty() ? "std::remove_pointer_t<std::decay_t<" + Element + ">>" : pointee();
}

llvm::Expected<WrittenType> WrittenType::of(const Unit &Parsed, const VarDecl &Variable) {
  llvm::Expected<Pieces> Parts = piecesOf(Parsed, Variable);
  if (!Parts)
    return Parts.takeError();
  QualType Leaf = Parts->LeafType.getType();
  // An instantiation's qualifiers may be its argument's, so they are read from the text.
  llvm::StringSet<> Words = namesIn(Parsed, Parts->Specifiers.characters());
  std::string Element = flatText(Parsed, Parts->Leaf);
  for (StringRef Qualifier : {"volatile", "const"})
    if (Words.contains(Qualifier) && !namesIn(Parsed, Parts->Leaf.characters()).contains(Qualifier))
      Element.insert(0, Qualifier.str() + " ");
  bool IsDeduced =
      isa<AutoType>(Leaf) ||
      (Parts->Bounds.empty() && isa<TemplateTypeParmType, SubstTemplateTypeParmType>(Leaf));
  return WrittenType{Element, Parts->Bounds, storageOf(Parsed, *Parts), IsDeduced};
}

llvm::Error Retyping::retype(const Unit &Parsed, const VarDecl &Variable, std::string Type,
                             bool KeepsCommas) {
  SmallVector<const VarDecl *> Siblings = declaredWith(Variable);
  if (Siblings.empty())
    return unsupported(Parsed, Variable);
  Declaration &Entry = Declarations[spanAt(Parsed, Siblings.front()->getLocation()).identity()];
  Entry.Variables = Siblings;
  Entry.KeepsCommas = KeepsCommas;
  auto [Known, IsNew] =
      Entry.Types.try_emplace(llvm::find(Siblings, &Variable) - Siblings.begin(), Type);
  if (!IsNew && Known->second != Type)
    return refuse(Parsed.refusal(Reason::Conflict, quoted(Variable), Variable.getLocation()));
  return llvm::Error::success();
}

/// Without `Type` the variable keeps its own, in a new declaration after one that was retyped.
static llvm::Error redeclare(const Unit &Parsed, const VarDecl &Variable, const std::string *Type,
                             bool KeepsCommas, EditSet &Edits) {
  llvm::Expected<Pieces> Parts = piecesOf(Parsed, Variable);
  if (!Parts)
    return Parts.takeError();
  const std::optional<Span> &Comma = Parts->Comma;
  if (Comma && !KeepsCommas)
    Edits.replace(*Comma, Type ? ";" : "; " + flatText(Parsed, Parts->Specifiers) + " ");
  if (Type)
    Edits.replace(Comma ? Parts->Declarator : Parts->Specifiers.through(Parts->Declarator),
                  (Comma && KeepsCommas ? "" : *Type + " ") + Variable.getName());
  return llvm::Error::success();
}

llvm::Error Retyping::addTo(const Unit &Parsed, EditSet &Edits) const {
  for (const Declaration &Entry : llvm::make_second_range(Declarations)) {
    if (Entry.KeepsCommas && Entry.Types.size() != Entry.Variables.size())
      return unsupported(Parsed, *Entry.Variables.front());
    for (auto [Number, Variable] : llvm::enumerate(Entry.Variables)) {
      auto Type = Entry.Types.find(Number);
      if (Type == Entry.Types.end() && !Entry.Types.contains(Number - 1))
        continue;
      if (llvm::Error Failure =
              redeclare(Parsed, *Variable, Type == Entry.Types.end() ? nullptr : &Type->second,
                        Entry.KeepsCommas, Edits))
        return Failure;
    }
  }
  return llvm::Error::success();
}

} // namespace warpfit
