#include "Serving.h"

#include <cstdlib>

#include <dlfcn.h>

namespace warpfit::runtime {

using Hook = void(const char *Symbol);

static Hook *timersHook() {
  static auto *Found = [] {
    const char *Path = std::getenv("CUDA_INJECTION64_PATH");
    void *Timer = Path ? dlopen(Path, RTLD_LAZY | RTLD_NOLOAD) : nullptr;
    return Timer ? reinterpret_cast<Hook *>(dlsym(Timer, "warpfitServe")) : nullptr;
  }();
  return Found;
}

Serving::Serving(const Request &Launch) {
  const char *Symbol = nullptr;
  if (timersHook() &&
      cudaFuncGetName(&Symbol, Launch->Functions[size_t(Variant::Original)]) == cudaSuccess)
    timersHook()(Symbol);
}

Serving::~Serving() {
  if (timersHook())
    timersHook()(nullptr);
}

} // namespace warpfit::runtime
