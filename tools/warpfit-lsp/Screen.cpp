#include "Screen.h"

#include "warpfit/Support/Json.h"

namespace warpfit {

using llvm::lsp::ErrorCode;

Screened screen(llvm::StringRef Text, Phase Now) {
  llvm::Expected<llvm::json::Value> Json = parseJson(Text);
  if (!Json)
    return {.Error = ErrorCode::ParseError, .Problem = llvm::toString(Json.takeError())};
  const llvm::json::Object *Fields = Json->getAsObject();
  const llvm::json::Value *Id = Fields ? Fields->get("id") : nullptr;
  Screened Result{Id ? *Id : nullptr};
  auto Refuse = [&](ErrorCode Code, const char *Problem) {
    return Screened{Result.Id, false, Code, Problem};
  };
  if (!Fields || Fields->getString("jsonrpc") != "2.0")
    return Refuse(ErrorCode::InvalidRequest, "expected a JSON-RPC 2.0 object");
  std::optional<llvm::StringRef> Method = Fields->getString("method");
  if (!Method && (!Id || Fields->get("method")))
    return Refuse(ErrorCode::InvalidRequest, "expected a method, or the id of a request");
  Result.IsAdmitted = !Method || Method == "exit" ||
                      Now == (Method == "initialize" ? Phase::Starting : Phase::Serving);
  if (Result.IsAdmitted || !Id)
    return Result;
  if (Now == Phase::Starting)
    return Refuse(ErrorCode::ServerNotInitialized, "'initialize' must come first");
  return Refuse(ErrorCode::InvalidRequest,
                Now == Phase::ShutDown ? "the server has shut down" : "the server is initialized");
}

} // namespace warpfit
