// In `a * b + c * d`, nvcc fuses one product, and which one depends on the code around it.
#include "Sites.h"

#include "llvm/IR/InstIterator.h"
#include "llvm/IR/PatternMatch.h"

namespace warpfit {

static bool addsTwoProducts(const llvm::Instruction &Step) {
  using namespace llvm::PatternMatch;
  auto Product = m_FMul(m_Value(), m_Value());
  auto Signed = m_CombineOr(Product, m_FNeg(Product));
  return match(&Step, m_CombineOr(m_FAdd(Signed, Signed), m_FSub(Signed, Signed)));
}

std::vector<Addend> findAddends(const FlatKernel &Flat) {
  const Unit &Parsed = Flat.Parsed;
  std::vector<Addend> All;
  for (const llvm::Instruction &Step : llvm::instructions(Flat.Code)) {
    const llvm::DILocation *At = Step.getDebugLoc();
    std::optional<Destination> Reached =
        At && addsTwoProducts(Step) ? Flat.Paths.to(*At) : std::nullopt;
    if (!Reached)
      continue;
    forEachStatement(*Reached->Function->getBody(), [&](const clang::Stmt &Each) {
      const auto *Sum = llvm::dyn_cast<clang::BinaryOperator>(&Each);
      if (!Sum || !standsAt(Parsed, *Sum, *At))
        return;
      for (const clang::Expr *Operand : {Sum->getLHS(), Sum->getRHS()})
        if (auto Text = llvm::expectedToOptional(spanOf(Parsed, Operand->getSourceRange(), ""));
            Text && Operand->isPRValue())
          All.push_back({{Reached->Calls, *Text},
                         {Text->Path.str(), At->getLine()},
                         Operand == Sum->getRHS()});
    });
  }
  return All;
}

} // namespace warpfit
