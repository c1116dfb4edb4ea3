// Stands in for CUPTI, and reports the launches that Main.cpp makes up.
#include "Launch.h"

#include <cupti.h>

#include <cstdlib>
#include <cstring>
#include <mutex>
#include <sstream>
#include <vector>

#include <dlfcn.h>

namespace {

struct State {
  std::mutex Mutex;
  std::vector<CUpti_ActivityKernel9> Pending;
  CUpti_BuffersCallbackRequestFunc Lend = nullptr;
  CUpti_BuffersCallbackCompleteFunc Collect = nullptr;
  CUpti_CallbackFunc OnLaunch = nullptr;
};

State &Own = *new State;

} // namespace

// NOLINTBEGIN(readability-identifier-naming): these are CUPTI's declarations.
CUptiResult cuptiActivityRegisterCallbacks(CUpti_BuffersCallbackRequestFunc Lend,
                                           CUpti_BuffersCallbackCompleteFunc Collect) {
  Own.Lend = Lend;
  Own.Collect = Collect;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityEnable(CUpti_ActivityKind /*Kind*/) {
  return std::getenv("CUPTI_IS_BUSY") ? CUPTI_ERROR_UNKNOWN : CUPTI_SUCCESS;
}

CUptiResult cuptiSubscribe(CUpti_SubscriberHandle * /*Handle*/, CUpti_CallbackFunc OnLaunch,
                           void * /*Data*/) {
  Own.OnLaunch = OnLaunch;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiEnableCallback(uint32_t /*Enable*/, CUpti_SubscriberHandle /*Handle*/,
                                CUpti_CallbackDomain /*Domain*/, CUpti_CallbackId /*Id*/) {
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityGetNextRecord(uint8_t *Buffer, size_t Bytes, CUpti_Activity **Record) {
  uint8_t *Next =
      *Record ? reinterpret_cast<uint8_t *>(*Record) + sizeof(CUpti_ActivityKernel9) : Buffer;
  *Record = reinterpret_cast<CUpti_Activity *>(Next);
  return Next < Buffer + Bytes ? CUPTI_SUCCESS : CUPTI_ERROR_MAX_LIMIT_REACHED;
}

CUptiResult cuptiActivityFlushAll(uint32_t /*Flags*/) {
  std::scoped_lock Lock(Own.Mutex);
  uint8_t *Buffer = nullptr;
  size_t Bytes = 0, Most = 0, Used = Own.Pending.size() * sizeof(CUpti_ActivityKernel9);
  Own.Lend(&Buffer, &Bytes, &Most);
  std::memcpy(Buffer, Own.Pending.data(), Used);
  Own.Pending.clear();
  Own.Collect(nullptr, 0, Buffer, Bytes, Used);
  return CUPTI_SUCCESS;
}
// NOLINTEND(readability-identifier-naming)

void launch(void *Timer, const std::string &Description) {
  static uint64_t Clock = 1000;
  static uint32_t Launches = 0;
  std::string Symbol, Served;
  uint64_t Nanoseconds = 0;
  CUpti_ActivityKernel9 Record{};
  std::istringstream(Description) >> Symbol >> Nanoseconds >> Record.blockX >> Served;
  Record.kind = CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL;
  Record.name = strdup(Symbol.c_str());
  Record.blockY = Record.blockZ = 1;
  Record.dynamicSharedMemory = 4 * Record.blockX;
  Record.correlationId = ++Launches;
  Record.start = Served.empty() ? Clock : Clock - 500;
  Record.end = Clock += Nanoseconds;
  if (!Served.empty()) {
    reinterpret_cast<void (*)(const char *)>(dlsym(Timer, "warpfitServe"))(Served.c_str());
    CUpti_CallbackData Call{.callbackSite = CUPTI_API_ENTER, .correlationId = Launches};
    Own.OnLaunch(nullptr, CUPTI_CB_DOMAIN_DRIVER_API, 0, &Call);
  }
  std::scoped_lock Lock(Own.Mutex);
  Own.Pending.push_back(Record);
}
