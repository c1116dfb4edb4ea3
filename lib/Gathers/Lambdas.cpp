#include "Lambdas.h"

#include "warpfit/Edit/FunctionText.h"
#include "warpfit/Frontend/Launch.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

namespace warpfit {
namespace {

using namespace clang;

struct LambdaText {
  Span Whole;
  /// The parenthesis before the parameters, and the brace before the body.
  Span Parenthesis, Brace;

  static llvm::Expected<LambdaText> of(const Unit &Parsed, const CXXRecordDecl &Closure) {
    const FunctionDecl &Written = *Closure.getLambdaCallOperator();
    FunctionTypeLoc Type = Written.getFunctionTypeLoc();
    if (!Type || !Written.getBody() || !Type.getLParenLoc().isFileID() ||
        !Written.getBody()->getBeginLoc().isFileID() || Type.getLParenLoc().isInvalid())
      return refuse(Parsed.refusal(Reason::Macro, "the lambda", Closure.getLocation()));
    LambdaText Text;
    if (llvm::Error Failure = llvm::joinErrors(
            spanOf(Parsed, {Closure.getLocation(), Written.getBody()->getEndLoc()}, "the lambda")
                .moveInto(Text.Whole),
            llvm::joinErrors(
                spanOf(Parsed, Type.getLParenLoc(), "the lambda").moveInto(Text.Parenthesis),
                spanOf(Parsed, Written.getBody()->getBeginLoc(), "the lambda")
                    .moveInto(Text.Brace))))
      return Failure;
    return Text;
  }
};

} // namespace

bool canCopyLambda(const Unit &Parsed, const FunctionDecl &CallOperator) {
  const auto &Method = cast<CXXMethodDecl>(CallOperator);
  const CXXRecordDecl &Closure = *Method.getParent();
  const auto *Outer = dyn_cast_or_null<FunctionDecl>(Closure.getParentFunctionOrMethod());
  auto IsPlainCopy = [](const LambdaCapture &Each) {
    return Each.getCaptureKind() == LCK_ByCopy && !Each.getCapturedVar()->isInitCapture() &&
           !Each.getCapturedVar()->isParameterPack();
  };
  std::optional<LambdaText> Text = llvm::expectedToOptional(LambdaText::of(Parsed, Closure));
  return Text && Outer && !mayRunOnDevice(*Outer) && mayRunOnDevice(Method) && Method.isConst() &&
         Closure.getLambdaExplicitTemplateParameters().empty() &&
         llvm::all_of(Closure.captures(), IsPlainCopy) &&
         !llvm::errorToBool(checkRepeatable(Parsed, Method, Text->Whole));
}

llvm::Error addLambdaCopy(const Unit &Parsed, const CXXRecordDecl &Closure, unsigned Number,
                          StringRef Added, EditSet Marks, const EditSet &Earlier, EditSet &Beside) {
  llvm::Expected<LambdaText> Text = LambdaText::of(Parsed, Closure);
  if (!Text)
    return Text.takeError();
  SmallVector<StringRef> Names;
  std::string Mentions, Types;
  for (const LambdaCapture &Each : Closure.captures()) {
    StringRef Name = Names.emplace_back(Each.getCapturedVar()->getName());
    Mentions += (" (void)&reinterpret_cast<const volatile char &>(" + Name + ");").str();
    if (Each.getCapturedVar()->getType().getNonReferenceType()->isRecordType())
      Types += (", decltype(" + Name + ")").str();
  }
  Span Rest = Text->Parenthesis.through(Text->Whole);
  Marks.mergeInside(Earlier, Rest);
  Marks.append(Text->Parenthesis,
               Added + (Closure.getLambdaCallOperator()->param_empty() ? "" : ", "));
  llvm::Expected<std::string> Copy = Marks.render(Parsed, Rest);
  if (!Copy)
    return Copy.takeError();
  // A closure's members are in the order of their first use, which compilers need not agree on otherwise.
  Beside.append(Text->Brace, Mentions);
  Beside.wrap(
      Text->Whole, llvm::formatv("warpfit::withCopy<{0}{1}>(", Number, Types),
      "," + numberedLike(Parsed, Rest, "[" + llvm::join(Names, ", ") + "] __device__ " + *Copy) +
          resumeAfter(Parsed, Text->Whole) + ")");
  return llvm::Error::success();
}

} // namespace warpfit
