#include "Declarations.h"

#include "warpfit/Frontend/DeviceIdentity.h"
#include "warpfit/Frontend/UsersCode.h"

#include <set>

namespace warpfit {
namespace {

using namespace clang;

class Lister : public UsersCodeVisitor {
public:
  explicit Lister(const Unit &Parsed) : Policy(Parsed.context().getLangOpts()) {
    ShouldVisitTemplateInstantiations = true;
    Policy.AnonymousTagLocations = false;
    Policy.PrintAsCanonical = true;
    visitAll(Parsed.context());
  }

  std::multiset<std::string> All;

private:
  bool enters(const Decl &Declared) override {
    if (const FunctionDecl *Function = Declared.getAsFunction();
        Function && isOnlyForDevice(*Function))
      return false;
    QualType Type;
    if (const auto *Value = dyn_cast<ValueDecl>(&Declared))
      Type = Value->getType();
    else if (const auto *Alias = dyn_cast<TypedefNameDecl>(&Declared))
      Type = Alias->getUnderlyingType();
    if (!Type.isNull())
      All.insert(cast<NamedDecl>(Declared).getQualifiedNameAsString() + " " +
                 Type.getAsString(Policy));
    return !isa<FunctionDecl>(Declared);
  }

  PrintingPolicy Policy;
};

} // namespace

bool keepsDeclarations(const Unit &Original, const Unit &Rewritten) {
  return std::ranges::includes(Lister(Rewritten).All, Lister(Original).All);
}

} // namespace warpfit
