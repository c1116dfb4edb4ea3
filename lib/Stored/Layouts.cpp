#include "Layouts.h"

#include "warpfit/Stored/Marks.h"

#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/StringExtras.h"

namespace warpfit {
namespace {

using llvm::StringRef;
using Number = TokenText::Number;

constexpr StringRef StatementWords[] = {"return", "else", "do"};
/// These bind more loosely than `+`.
constexpr StringRef LooseOperators[] = {
    "?", ",", "=", "+=", "-=", "<<", "<", ">", "<=", ">=", "==", "!=", "&", "^", "|", "&&", "||"};

bool startsArrayType(const TokenText &Text, Number At) {
  return Text.spells(At, "warpfit :: Array <") || Text.spells(At, "warpfit :: Swizzled <");
}

class LayoutRemover {
public:
  LayoutRemover(TokenText &Text, const TypedArrays &Arrays, bool HasPointers)
      : Text(Text), Arrays(Arrays), HasPointers(HasPointers) {}

  void run() {
    for (Number At = 0; At < Text.size(); ++At) {
      if (Text.spells(At, "warpfit ::"))
        At = qualified(At);
      else if (Text[At] == "auto" && Text[At + 2] == "=" &&
               mentionsLayout(At + 3, Text.find(At + 3, {";"})))
        Declared.insert(At + 1);
      else if (Text[At] == ".")
        method(At);
      else if (Text[At] == "(" && HasPointers)
        joinSubscript(At);
    }
  }

private:
  bool isOperand(Number At) const {
    return Text.isName(At) && !llvm::is_contained(StatementWords, Text[At]);
  }

  /// A parameter's scope is the body that follows it.
  Number endOfScope(Number Declared) const {
    Number Open = Text.openerAround(Declared);
    if (Text[Open] == "(")
      Open = Text.find(Text.closerOf(Open) + 1, {"{", ";"});
    return Text[Open] == ";" ? Open : Text.closerOf(Open);
  }

  /// Of the names that this is asked about, none is ever multiplied or compared as it stands.
  bool isDeclaration(Number Name) const {
    Number Type = Name - 1;
    while (Text[Type] == "&" || Text[Type] == "*")
      --Type;
    bool IsNextInList = Text[Type] == "," && llvm::is_contained({"(", "{", "="}, Text[Name + 1]);
    return (isOperand(Type) || Text[Type] == ">" || IsNextInList) && Text.directiveOf(Name) < 0 &&
           Text[Name + 1] != "[" && Text[Name + 1] != ".";
  }

  /// Whether a name stands for an array with a layout, or for a pointer into one.
  bool hasLayout(Number Name) const {
    if (Text[Name - 1] == "." || Text[Name - 1] == "->")
      return false;
    for (Number At = Name - 1; At >= 0; --At) {
      if (Text[At] != Text[Name])
        continue;
      if (Text[At - 1] == "define")
        return Text.directiveOf(At + 1) == At - 2 &&
               Arrays.contains(Text[At + (Text[At + 1] == "(" ? 2 : 1)]);
      if (isDeclaration(At) && Name < endOfScope(At))
        return Declared.contains(At);
    }
    return Arrays.lookup(Text[Name]);
  }

  bool mentionsLayout(Number First, Number End) const {
    return llvm::any_of(llvm::seq(First, std::max(First, End)), [&](Number At) {
      return Text[At] == "warpfit" || (Text.isName(At) && hasLayout(At));
    });
  }

  /// `Type<float[H][W], ...> name` becomes `float name[H][W]`, or a pointer to that. Returns the name.
  Number redeclare(Number At, bool IsPointer) {
    Number First = At + 4, Comma = Text.find(First, {","}, true), Name = Text.closerOf(At + 3) + 1;
    Number Bounds = Text.find(First, {"[", ","}, true);
    if (Name >= Text.size() || Comma >= Name)
      return At;
    // A prototype's parameter may have no name.
    bool IsNamed = Text.isName(Name);
    std::string Declarator = IsNamed ? Text[Name].str() : "";
    if (IsPointer)
      Declarator = Bounds < Comma ? "(*" + Declarator + ")" : "*" + Declarator;
    StringRef Gap = Text.gapBefore(Name);
    Text.replace(through(Text[At], Text.gapBefore(First)));
    Text.replace(through(Text.gapBefore(Bounds), Text[IsNamed ? Name : Name - 1]),
                 (Gap.empty() || Gap.contains('\n') ? " " : Gap) + Declarator +
                     Text.range(Bounds, Comma - 1));
    StringRef After = Text.gapBefore(Name + 2);
    if (size_t Mark = After.find(marks::Swizzle); Text[Name + 1] == ";" && Mark != StringRef::npos)
      Text.replace(
          After.slice(After.take_front(Mark).rtrim(' ').size(), After.find("*/", Mark) + 2));
    Declared.insert(Name);
    return Name - 1;
  }

  /// Returns the last token that is dealt with.
  Number qualified(Number At) {
    StringRef Name = Text[At + 2];
    if (startsArrayType(Text, At) || Text.spells(At + 2, "Ptr <"))
      return redeclare(At, Name == "Ptr");
    Number Open = Text[At + 3] == "<" ? Text.closerOf(At + 3) + 1 : At + 3;
    Number Close = Text.closerOf(Open);
    if (Text[Open] != "(" || Close == Text.size())
      return At;
    if (Name == "dynamic" || Name == "view" || Name == "terms") {
      // A conversion operator was told which pointer to give.
      Number Comma = Name == "terms" ? Open : Text.find(At + 4, {",", ">"}, true);
      bool Converts = Text[Comma] == ",";
      Text.replace(Text.range(At, Open),
                   Converts ? "static_cast<" + Text.range(Comma + 1, Open - 2) + " *>("
                            : llvm::Twine());
      Text.replace(Text[Close], Converts ? ")" : "");
    } else if (Name == "cast") {
      Text.replace(Text.range(At, At + 3), "((");
      Text.replace(Text[Open - 1], ")");
      Text.replace(Text[Close], "))");
    } else if (Name == "pitch") {
      Text.replace(Text.range(At, Close), Text.range(Text.find(At + 4, {","}, true) + 2, Open - 3));
      return Close;
    } else {
      return At;
    }
    return Open;
  }

  /// The first token of the argument, subscript or statement that holds this one.
  Number argumentStart(Number At) const {
    for (int Depth = 0; At > 0; --At) {
      StringRef Before = Text[At - 1];
      Depth += int(Before == ")" || Before == "]") - int(Before == "(" || Before == "[");
      // The numbers of a layout's type have commas too.
      bool EndsArgument = Depth == 0 && Before == "," && !llvm::isDigit(Text[At].front());
      if (Depth < 0 || EndsArgument || llvm::is_contained({";", "{", "}"}, Before))
        break;
    }
    return At;
  }

  void method(Number Dot) {
    StringRef Name = Text[Dot + 1];
    if ((Name == "write" || (HasPointers && (Name == "begin" || Name == "declared"))) &&
        Text.spells(Dot + 2, "( )") && Text.isName(Dot - 1) && hasLayout(Dot - 1))
      Text.replace(through(Text.gapBefore(Dot), Text[Dot + 3]));
    if (!HasPointers || !Text.spells(Dot + 1, "member ("))
      return;
    // `.member(i, &Cell::east)`
    Number Comma = Text.find(Dot + 3, {","}), Close = Text.closerOf(Dot + 2);
    if (!Text.spells(Comma, ", &") || Text[Close - 2] != "::" ||
        !mentionsLayout(argumentStart(Dot), Dot))
      return;
    Text.replace(Text.range(Dot, Dot + 2), "[");
    Text.replace(Text.range(Comma, Close), "]." + Text[Close - 1]);
  }

  /// `(a + y * W)[x]` becomes `a[y * W + x]`. With a plain pointer, the two differ where an
  /// unsigned term wraps around.
  void joinSubscript(Number Open) {
    Number Close = Text.closerOf(Open), Plus = Open + 2;
    bool IsCall = isOperand(Open - 1) || (Text[Open - 1] == ">" && Text.gapBefore(Open).empty());
    if (IsCall || Text[Close + 1] != "[")
      return;
    if (Text.spells(Open + 1, "warpfit ::"))
      Plus = Text.closerOf(Open + 4) + 1;
    else if (Text[Open + 1] == "(")
      Plus = Text.closerOf(Open + 1) + 1;
    if (!mentionsLayout(Open + 1, Plus))
      return;
    while (Text[Plus] == "[" || Text[Plus] == "(")
      Plus = Text.closerOf(Plus) + 1;
    if (Text[Plus] != "+" || Text.find(Plus, LooseOperators) != Close ||
        Text[Text.find(Close + 2, LooseOperators)] != "]")
      return;
    Text.replace(Text[Open]);
    // From a pointer into the middle, the sum can be negative.
    bool IsStart =
        Text[Open + 1] == "warpfit" ? Text[Open + 3] != "cast" : Arrays.contains(Text[Open + 1]);
    Text.replace(through(Text.gapBefore(Plus), Text.gapBefore(Plus + 1)), IsStart ? "[" : "[int(");
    Text.replace(Text[Text.closerOf(Close + 1)], IsStart ? "]" : ")]");
    Text.replace(Text.range(Close, Close + 1), " + ");
  }

  TokenText &Text;
  const TypedArrays &Arrays;
  bool HasPointers;
  /// The names, in their declarations, of all that has a layout.
  llvm::DenseSet<Number> Declared;
};

} // namespace

void addTypedArrays(const TokenText &Text, TypedArrays &Arrays) {
  for (Number At = 0; At < Text.size(); ++At)
    if (startsArrayType(Text, At)) {
      Number Open = Text.openerAround(At);
      Arrays[Text[Text.closerOf(At + 3) + 1]] |=
          Open < 0 || llvm::any_of(
                          llvm::seq(1, 3),
                          [&](Number Back) {
                            return Text[Open - Back] == "namespace" ||
                                   Text[Open - Back] == "extern";
                          });
    }
}

void removeLayouts(TokenText &Text, const TypedArrays &Arrays, bool HasPointers) {
  LayoutRemover(Text, Arrays, HasPointers).run();
}

void removePadding(TokenText &Text) {
  for (Number At = 1; At < Text.size(); ++At) {
    StringRef Gap = Text.gapBefore(At + 1);
    size_t Mark = Gap.find(marks::Padding);
    if (Mark == StringRef::npos || !llvm::isDigit(Text[At].front()))
      continue;
    if (Text[At - 1] == "+") {
      StringRef Space = Text.gapBefore(At - 1);
      Text.replace(through(Space.drop_front(Space.rtrim(' ').size()),
                           Gap.take_front(Mark + marks::Padding.size())));
    } else if (Text.spells(At + 1, "+ (")) {
      Text.replace(Text.range(At, At + 2));
      Text.replace(Text[Text.closerOf(At + 2)]);
    }
  }
}

} // namespace warpfit
