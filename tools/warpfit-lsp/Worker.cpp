// The server sends a text, or null to cancel one. The worker answers each text once: with an
// analysis, with null if it was cancelled, or with an object that says `last` when it ends.
#include "Worker.h"

namespace warpfit {
namespace {

namespace json = llvm::json;

json::Object failureAt(const Location &Where, const llvm::Twine &Text) {
  json::Object Fields =
      toJSON(Location{Where.isKnown() ? realPath(Where.File) : "", Where.Line, Where.Column});
  Fields["failure"] = asUtf8(Text.str());
  return Fields;
}

json::Object encode(llvm::Expected<Outcome> Result) {
  if (!Result) {
    json::Object Answer;
    llvm::handleAllErrors(
        llvm::handleErrors(Result.takeError(),
                           [](llvm::FileError &Error) {
                             llvm::Error Cause = Error.takeError();
                             return Cause.isA<ParseError>()
                                        ? std::move(Cause)
                                        : llvm::createFileError(Error.getFileName(),
                                                                std::move(Cause));
                           }),
        [&](const ParseError &Error) {
          Answer = failureAt(Error.firstPlace(), Error.verdict() + ": " + Error.firstMessage());
        },
        [&](const llvm::ErrorInfoBase &Error) { Answer = failureAt({}, Error.message()); });
    return Answer;
  }
  useRealPaths(*Result);
  std::string Json;
  llvm::raw_string_ostream Out(Json);
  printJson(*Result, Out);
  return json::Object{{"report", Json},
                      {"inputs", json::Array(llvm::map_range(Result->Inputs, asUtf8))}};
}

json::Object crashed() { return failureAt({}, "the analysis crashed"); }

std::optional<Analysis> decode(const json::Value &Answer) {
  json::Path::Root Root;
  json::ObjectMapper Fields(Answer, Root);
  if (Remark Failure;
      Fields && Fields.map("failure", Failure.Text) && fromJSON(Answer, Failure.Where, Root))
    return Analysis{{}, {}, Failure};
  std::string Json;
  std::vector<std::string> Inputs;
  if (!Fields || !Fields.map("report", Json) || !Fields.map("inputs", Inputs))
    return std::nullopt;
  return Analysis{llvm::cantFail(parseReport(Json, allPasses())), {Inputs.begin(), Inputs.end()}};
}

/// The worker's own side.
class Responder {
public:
  Responder(const Settings &Given, const std::string &Path, const Fork &Server)
      : Given(Given), Path(Path), Server(Server), Database(databaseStamp(Given, Path)) {}

  [[noreturn]] void run(const FileContents &Open) {
    Request Wanted{.Unsaved = Open, .Vets = false};
    Wanted.Paused = {Path, [&](Pause::Fits Fits) { return forkForEachText(Open.at(Path), Fits); }};
    json::Object Answer = encode(analyzeOpenFile(Given, Path, Wanted));
    Answer["last"] = !Finisher;
    (Finisher ? *Finisher : Server).finish(std::move(Answer));
  }

private:
  /// Returns only in the copies.
  std::string forkForEachText(std::string Text, Pause::Fits Fits) {
    do {
      if (llvm::Error Failure = Fork::create().moveInto(Finisher)) {
        llvm::consumeError(std::move(Failure));
        return Text;
      }
      if (Finisher->isChild())
        return Text;
      if (firstReadable({Server.socket(), Finisher->socket()}, -1) == Server.socket())
        Server.send(nullptr);
      else
        Server.send(Finisher->receive().value_or(crashed()));
      Finisher.reset();
      Text = nextText();
    } while (Fits(Text) && Database == databaseStamp(Given, Path));
    Server.finish(json::Object{{"last", true}});
  }

  std::string nextText() const {
    while (std::optional<json::Value> Message = Server.receive())
      if (std::optional<llvm::StringRef> Text = Message->getAsString())
        return Text->str();
    Server.finish(nullptr);
  }

  const Settings &Given;
  const std::string &Path;
  const Fork &Server;
  std::string Database;
  std::unique_ptr<Fork> Finisher;
};

} // namespace

llvm::Expected<Worker> Worker::start(const Settings &Given, const std::string &Path,
                                     const FileContents &Open) {
  llvm::Expected<std::unique_ptr<Fork>> Process = Fork::create();
  if (!Process)
    return Process.takeError();
  if ((*Process)->isChild())
    Responder(Given, Path, **Process).run(Open);
  return Worker(std::move(*Process));
}

void Worker::analyze(const std::string &Text) {
  IsBusy = true;
  Process->send(Text);
}

void Worker::cancel() {
  if (IsBusy && !std::exchange(IsCancelled, true))
    Process->send(nullptr);
}

std::optional<Analysis> Worker::collect() {
  std::optional<json::Value> Answer = Process->receive();
  const json::Object *Fields = Answer ? Answer->getAsObject() : nullptr;
  HasEnded = !Answer || (Fields && Fields->getBoolean("last") == true);
  bool IsWanted = std::exchange(IsBusy, false) && !std::exchange(IsCancelled, false);
  return IsWanted ? decode(Answer.value_or(crashed())) : std::nullopt;
}

} // namespace warpfit
