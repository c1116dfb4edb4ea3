#include "Report.h"

#include <cstdio>
#include <fstream>
#include <iomanip>

#include <unistd.h>

namespace warpfit::runtime {

void writeReport(std::string Path, const std::vector<SiteReport> &Sites) {
  for (size_t At = 0; (At = Path.find("%p", At)) != std::string::npos;)
    Path.replace(At, 2, std::to_string(getpid()));
  std::ofstream Out(Path);
  Out.imbue(std::locale::classic());
  Out << "{\"sites\": [";
  for (const SiteReport &Site : Sites)
    Out << (&Site == &Sites.front() ? "\n" : ",\n") << "  {\"kernel\": " << std::quoted(Site.Kernel)
        << ", \"strategy\": " << std::quoted(Site.Strategy) << ", \"launches\": " << Site.Launches
        << ", \"planned_launches\": " << Site.PlannedLaunches
        << ", \"plan_bytes\": " << Site.PlanBytes << "}";
  Out << "\n]}\n";
  if (!Out.flush())
    std::perror(("warpfit: cannot write the report " + Path).c_str());
}

} // namespace warpfit::runtime
