#include "Callables.h"

namespace warpfit {
namespace {

using namespace clang;

SourceLocation placeOf(const CXXRecordDecl &Class) {
  const CXXRecordDecl *Pattern =
      Class.isLambda() ? nullptr : Class.getTemplateInstantiationPattern();
  return (Pattern ? Pattern : &Class)->getLocation();
}

class Collector {
public:
  void addArguments(ArrayRef<TemplateArgument> Arguments) {
    for (const TemplateArgument &Each : Arguments)
      if (Each.getKind() == TemplateArgument::Pack)
        addArguments(Each.pack_elements());
      else if (Each.getKind() == TemplateArgument::Type)
        add(Each.getAsType());
  }

  Callables Found;

private:
  void add(QualType Type) {
    const CXXRecordDecl *Class = Type.getNonReferenceType()->getAsCXXRecordDecl();
    if (!Class || !Seen.insert(Class).second)
      return;
    if (const auto *Instance = dyn_cast<ClassTemplateSpecializationDecl>(Class))
      addArguments(Instance->getTemplateArgs().asArray());
    if (!Class->hasDefinition())
      return;
    Found.insert(placeOf(*Class->getDefinition()));
    for (const CXXBaseSpecifier &Each : Class->bases())
      add(Each.getType());
    for (const FieldDecl *Each : Class->fields())
      if (Class->isLambda())
        add(Each->getType());
  }

  llvm::DenseSet<const CXXRecordDecl *> Seen;
};

} // namespace

SourceLocation callableOf(const Hop &Call) {
  const auto *Method = dyn_cast<CXXMethodDecl>(Call.Callee);
  return Method ? placeOf(*Method->getParent()) : SourceLocation();
}

Callables heldBy(const Kernel &Subject) {
  Collector Types;
  if (const TemplateArgumentList *Arguments = Subject.Declaration->getTemplateSpecializationArgs())
    Types.addArguments(Arguments->asArray());
  return Types.Found;
}

Callables ownersOf(const KernelSites &Instance) {
  Callables Held = heldBy(*Instance.Subject), Owners;
  for (const Route &Calls : Instance.Reads ? Instance.Reads->routes() : std::set<Route>())
    if (Held.contains(callableOf(Calls.back())))
      Owners.insert(callableOf(Calls.back()));
  return Owners;
}

} // namespace warpfit
