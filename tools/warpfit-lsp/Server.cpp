// One thread serves the client and collects from the workers, so nothing needs a lock and a fork
// is safe at any time.
#include "Server.h"

#include "Fixes.h"
#include "Screen.h"

#include "llvm/Support/LSP/Transport.h"

#include <list>

#include <unistd.h>

namespace warpfit {
namespace {

namespace json = llvm::json;
namespace lsp = llvm::lsp;
using Reply = lsp::Callback<json::Value>;

/// Parameters that LLVM's types leave out, or read only in part.
struct Untyped {
  json::Value Whole = nullptr;

  const json::Value &at(llvm::ArrayRef<llvm::StringRef> Keys) const {
    static const json::Value Missing = nullptr;
    const json::Value *Part = &Whole;
    for (llvm::StringRef Key : Keys)
      Part = Part && Part->getAsObject() ? Part->getAsObject()->get(Key) : nullptr;
    return Part ? *Part : Missing;
  }
};

bool fromJSON(const json::Value &Json, Untyped &Read, json::Path /*At*/) {
  Read.Whole = Json;
  return true;
}

/// A request that waits for its file's analysis, or for a fix.
struct Pending {
  json::Value Id;
  std::string Path;
  Reply Answer;
  /// Runs when the analysis is current and then, if it started a fix, with what that gave. Returns
  /// the result, or nothing after starting a fix.
  llvm::unique_function<std::optional<json::Value>(Pending &, const Untyped &Made)> Continue;
  std::unique_ptr<Fork> Fixer;
  /// It follows the answer, because Neovim stands still while it shows a long one.
  std::optional<lsp::ShowMessageParams> Notice;
};

class Server {
public:
  explicit Server(Settings Given)
      : Given(std::move(Given)), Transport(std::make_unique<Input>(*this), llvm::outs()),
        Handler(Transport) {
    Handler.method("initialize", this, &Server::initialize);
    Handler.method("shutdown", this, &Server::shutdown);
    Handler.method("textDocument/hover", this, &Server::hover);
    Handler.method("textDocument/inlayHint", this, &Server::inlayHints);
    Handler.method("textDocument/codeAction", this, &Server::codeActions);
    Handler.method("codeAction/resolve", this, &Server::resolve);
    Handler.method("workspace/executeCommand", this, &Server::preview);
    Handler.notification("initialized", this, &Server::initialized);
    Handler.notification("textDocument/didOpen", this, &Server::didOpen);
    Handler.notification("textDocument/didChange", this, &Server::didChange);
    Handler.notification("textDocument/didClose", this, &Server::didClose);
    Handler.notification("textDocument/didSave", this, &Server::didChangeOnDisk);
    Handler.notification("workspace/didChangeWatchedFiles", this, &Server::didChangeOnDisk);
    Handler.notification("$/cancelRequest", this, &Server::cancelRequest);
  }

  int run() {
    // What stdio holds in a buffer, poll would not see.
    std::setvbuf(stdin, nullptr, _IONBF, 0);
    llvm::consumeError(Transport.run(Handler));
    return Now == Phase::ShutDown ? 0 : 1;
  }

private:
  /// Gets on with the work while the client is silent.
  class Input : public lsp::JSONTransportInput {
  public:
    explicit Input(Server &Owner) : Owner(Owner) {}
    bool hasError() const override { return Client.hasError(); }
    bool isEndOfInput() const override { return Client.isEndOfInput(); }
    llvm::LogicalResult readDelimitedMessage(std::string &) override { return llvm::failure(); }
    llvm::LogicalResult readStandardMessage(std::string &Json) override {
      do {
        while (!firstReadable(STDIN_FILENO, 0))
          Owner.work(/*ListensToClient=*/true);
        Json.clear();
        if (llvm::failed(Client.readStandardMessage(Json)))
          return llvm::failure();
      } while (!Owner.admit(Json));
      return llvm::success();
    }

  private:
    Server &Owner;
    lsp::JSONTransportInputOverFile Client{stdin};
  };

  /// Answers a message that must not reach a handler. LLVM's transport would stop at some of those.
  bool admit(llvm::StringRef Text) {
    Screened Message = screen(Text, Now);
    // LLVM keeps the id from a request's handler, which needs it to honour a cancellation.
    RequestId = Message.Id;
    if (Message.Error)
      Transport.reply(Message.Id, llvm::make_error<lsp::LSPError>(Message.Problem, *Message.Error));
    return Message.IsAdmitted;
  }

  void work(bool ListensToClient) {
    int Wait = Open.startDueWork(Given);
    std::vector<int> Sockets = Open.sockets();
    for (const Pending &Each : Requests)
      if (Each.Fixer)
        Sockets.push_back(Each.Fixer->socket());
    if (ListensToClient)
      Sockets.push_back(STDIN_FILENO);
    std::optional<int> Ready = firstReadable(Sockets, Wait);
    if (!Ready)
      return;
    if (std::optional<std::string> Analyzed = Open.collect(*Ready))
      publish(*Analyzed);
    advanceRequests(*Ready);
  }

  void advanceRequests(int Ready = -1) {
    Requests.remove_if([&](Pending &Each) {
      if (Each.Fixer ? Each.Fixer->socket() != Ready : !Open.find(Each.Path)->IsCurrent)
        return false;
      Untyped Made;
      if (std::unique_ptr<Fork> Fixer = std::move(Each.Fixer))
        Made.Whole = Fixer->receive().value_or(json::Object{{"message", "the fix crashed"}});
      std::optional<json::Value> Result = Each.Continue(Each, Made);
      if (Result)
        Each.Answer(std::move(*Result));
      if (const auto Notice = std::exchange(Each.Notice, std::nullopt))
        Transport.notify("window/showMessage", *Notice);
      return Result.has_value();
    });
  }

  void await(const std::string &Path, Reply Answer, decltype(Pending::Continue) Continue) {
    if (!Open.find(Path))
      return Answer(nullptr);
    Requests.push_back({RequestId, Path, std::move(Answer), std::move(Continue)});
    advanceRequests();
  }

  void abandon(lsp::ErrorCode Why, llvm::function_ref<bool(const Pending &)> IsAffected) {
    Requests.remove_if([&](Pending &Each) {
      if (!IsAffected(Each))
        return false;
      Each.Answer(llvm::make_error<lsp::LSPError>(
          Why == lsp::ErrorCode::ContentModified ? "the text has changed" : "cancelled", Why));
      return true;
    });
  }

  void abandonWorkOn(const std::string &Path) {
    abandon(lsp::ErrorCode::ContentModified, [&](const Pending &Each) {
      return Each.Path == Path ||
             (Each.Fixer && Open.find(Each.Path)->Latest.Inputs.contains(Path));
    });
  }

  void publishFile(const std::string &Path) {
    // LLVM's JSON only refers to the text of a URI.
    lsp::URIForFile Uri = uriOf(Open, Path);
    std::vector<lsp::Diagnostic> Diagnostics = View(Open, Path).diagnostics();
    json::Object Published{{"uri", Uri}, {"diagnostics", Diagnostics}};
    if (const Document *Own = Open.find(Path))
      Published["version"] = Own->Version;
    Transport.notify("textDocument/publishDiagnostics", std::move(Published));
  }

  /// Headers that are not open get their diagnostics from the files that include them.
  void publish(const std::string &Path) {
    publishFile(Path);
    std::set<std::string> Files = std::exchange(Headers[Path], {});
    if (const Document *Own = Open.find(Path))
      for (const Finding &Each : Own->Latest.Findings) {
        Headers[Path].insert(Each.Where.File);
        for (const AccessNote &Site : Each.accesses())
          Headers[Path].insert(Site.Where.File);
      }
    Files.insert(Headers[Path].begin(), Headers[Path].end());
    for (const std::string &Each : Files)
      if (!Each.empty() && Each != Path && !Open.find(Each))
        publishFile(Each);
    if (RefreshHints)
      RefreshHints(nullptr, ++OwnRequests);
  }

  /// Whatever the client answers, nothing follows from it.
  lsp::OutgoingRequest<json::Value> requestOf(llvm::StringLiteral Method) {
    return Handler.outgoingRequest<json::Value, Untyped>(
        Method, [](const json::Value &, llvm::Expected<Untyped> Result) {
          llvm::consumeError(Result.takeError());
        });
  }

  void initialize(const Untyped &Client, Reply Answer) {
    Now = Phase::Serving;
    if (std::optional<llvm::StringRef> Uri = Client.at({"rootUri"}).getAsString())
      if (auto Root = llvm::expectedToOptional(lsp::URIForFile::fromURI(*Uri)))
        Given.Root = realPath(Root->file());
    const json::Array *Lazy =
        Client.at({"capabilities", "textDocument", "codeAction", "resolveSupport", "properties"})
            .getAsArray();
    ResolvesEdits = Lazy && llvm::is_contained(*Lazy, "edit");
    if (Client.at({"capabilities", "workspace", "inlayHint", "refreshSupport"}) == true)
      RefreshHints = requestOf("workspace/inlayHint/refresh");
    if (Client.at({"capabilities", "window", "showDocument", "support"}) == true)
      ShowDocument = requestOf("window/showDocument");
    if (Client.at({"capabilities", "workspace", "didChangeWatchedFiles", "dynamicRegistration"}) ==
        true)
      Register = requestOf("client/registerCapability");

    json::Object Abilities{
        {"textDocumentSync", json::Object{{"openClose", true},
                                          {"change", int(lsp::TextDocumentSyncKind::Incremental)},
                                          {"save", true}}},
        {"hoverProvider", true},
        {"inlayHintProvider", true},
        {"executeCommandProvider", json::Object{{"commands", {PreviewCommand}}}},
        {"codeActionProvider",
         json::Object{{"codeActionKinds", {"quickfix"}}, {"resolveProvider", true}}}};
    Answer(json::Object{
        {"capabilities", std::move(Abilities)},
        {"serverInfo", json::Object{{"name", "warpfit-lsp"}, {"version", WARPFIT_VERSION}}}});
  }

  void initialized(const lsp::NoParams & /*None*/) {
    json::Array Watchers;
    for (const char *Pattern :
         {"**/compile_commands.json", "**/*.{cu,cuh,h,hh,hpp,hxx,inc,inl,ipp,tpp,rsp}"})
      Watchers.push_back(json::Object{{"globPattern", Pattern}});
    json::Object Watching{{"id", "files"},
                          {"method", "workspace/didChangeWatchedFiles"},
                          {"registerOptions", json::Object{{"watchers", std::move(Watchers)}}}};
    if (auto Ask = std::exchange(Register, {}))
      Ask(json::Object{{"registrations", json::Array{std::move(Watching)}}}, ++OwnRequests);
  }

  void shutdown(const lsp::NoParams & /*None*/, Reply Answer) {
    while (!Requests.empty())
      work(/*ListensToClient=*/false);
    Now = Phase::ShutDown;
    Answer(nullptr);
  }

  void didOpen(const lsp::DidOpenTextDocumentParams &Event) {
    const lsp::TextDocumentItem &File = Event.textDocument;
    Open.update(realPath(File.uri.file()), File.uri, File.version, File.text);
  }

  void didChange(const lsp::DidChangeTextDocumentParams &Event) {
    std::string Path = pathOf(Event.textDocument.uri);
    if (!Open.find(Path))
      return;
    std::string Text = Open.find(Path)->Text;
    for (const lsp::TextDocumentContentChangeEvent &Each : Event.contentChanges) {
      SourceText Old(Text);
      size_t Begin = Each.range ? Old.offsetOf(Each.range->start) : 0;
      size_t End = Each.range ? Old.offsetOf(Each.range->end) : Text.size();
      Text.replace(Begin, std::max(Begin, End) - Begin, Each.text);
    }
    abandonWorkOn(Path);
    Open.update(Path, Event.textDocument.uri, Event.textDocument.version, std::move(Text));
  }

  void didClose(const lsp::DidCloseTextDocumentParams &Event) {
    std::string Path = pathOf(Event.textDocument.uri);
    abandonWorkOn(Path);
    Open.close(Path);
    if (Event.textDocument.uri != uriOf(Open, Path))
      Transport.notify(
          "textDocument/publishDiagnostics",
          json::Object{{"uri", Event.textDocument.uri}, {"diagnostics", json::Array()}});
    publish(Path);
  }

  void didChangeOnDisk(const lsp::NoParams & /*Unused*/) { Open.recheck(); }

  void cancelRequest(const Untyped &Event) {
    abandon(lsp::ErrorCode::RequestCancelled,
            [&](const Pending &Each) { return Each.Id == Event.at({"id"}); });
  }

  /// A file keeps the real path that it had when it was opened, even if it is saved or deleted.
  std::string pathOf(const lsp::URIForFile &Uri) const {
    for (const auto &[Path, Each] : Open.documents())
      if (Each.Uri == Uri)
        return Path;
    return realPath(Uri.file());
  }

  void hover(const lsp::TextDocumentPositionParams &Asked, Reply Answer) {
    await(pathOf(Asked.textDocument.uri), std::move(Answer), [this, Asked](Pending &Own, auto &) {
      return json::toJSON(View(Open, Own.Path).hoverAt(Asked.position));
    });
  }

  void inlayHints(const lsp::InlayHintsParams &Asked, Reply Answer) {
    await(pathOf(Asked.textDocument.uri), std::move(Answer), [this, Asked](Pending &Own, auto &) {
      return json::Value(View(Open, Own.Path).hintsIn(Asked.range));
    });
  }

  /// Returns whether the fix is under way.
  bool startFix(Pending &Own, const json::Value &Data) {
    std::optional<Fix> Asked = llvm::expectedToOptional(Handler.parse<Fix>(Data, "", ""));
    if (!Asked || Asked->Version != Open.find(Own.Path)->Version)
      return false;
    if (llvm::Error Failure = Fork::create().moveInto(Own.Fixer))
      Own.Notice.emplace(lsp::MessageType::Error, llvm::toString(std::move(Failure)));
    if (Own.Fixer && Own.Fixer->isChild())
      Own.Fixer->finish(makeFix(Given, Open, *Asked));
    return Own.Fixer != nullptr;
  }

  void codeActions(const lsp::CodeActionParams &Asked, Reply Answer) {
    if (!Asked.context.only.empty() && !llvm::is_contained(Asked.context.only, "quickfix"))
      return Answer(json::Array());
    // A client that cannot come back for an edit gets all of them now, one after the other.
    await(pathOf(Asked.textDocument.uri), std::move(Answer),
          [this, Lines = Asked.range, Actions = json::Array(), Next = size_t()](
              Pending &Own, const Untyped &Made) mutable -> std::optional<json::Value> {
            if (Made.Whole == nullptr)
              Actions = actionsFor(Open, Own.Path, Lines);
            else if (Made.at({"edit"}) == nullptr)
              Actions.erase(Actions.begin() + Next);
            else
              (*Actions[Next++].getAsObject())["edit"] = Made.at({"edit"});
            for (; !ResolvesEdits && Next < Actions.size(); ++Next)
              if (startFix(Own, Untyped{Actions[Next]}.at({"data"})))
                return std::nullopt;
            return std::move(Actions);
          });
  }

  void resolve(const Untyped &Action, Reply Answer) {
    std::string Path = Action.at({"data", "path"}).getAsString().value_or("").str();
    if (Action.at({"edit"}) != nullptr || !Open.find(Path))
      return Answer(Action.Whole);
    await(Path, std::move(Answer),
          [this, Action](Pending &Own, const Untyped &Made) -> std::optional<json::Value> {
            if (Made.Whole == nullptr && startFix(Own, Action.at({"data"})))
              return std::nullopt;
            json::Value Resolved = Action.Whole;
            bool IsMade = Made.at({"edit"}) != nullptr;
            if (IsMade)
              (*Resolved.getAsObject())["edit"] = Made.at({"edit"});
            if (std::string Message = messageIn(Made); !Message.empty())
              Own.Notice.emplace(IsMade ? lsp::MessageType::Info : lsp::MessageType::Warning,
                                 Message);
            return Resolved;
          });
  }

  /// Returns what the user has to be told.
  std::string show(llvm::StringRef Diff) {
    llvm::Expected<ScratchFolder> Folder = ScratchFolder::create();
    if (!Folder)
      return llvm::toString(Folder.takeError());
    std::string Path = Previews.emplace_back(std::move(*Folder)).file("warpfit.diff");
    if (llvm::Error Failure = writeFile(Path, Diff))
      return llvm::toString(std::move(Failure));
    if (!ShowDocument)
      return "The diff is in " + Path;
    ShowDocument(json::Object{{"uri", uriOf(Open, Path).uri().str()}, {"takeFocus", true}},
                 ++OwnRequests);
    return "";
  }

  void preview(const Untyped &Command, Reply Answer) {
    const json::Array *Arguments = Command.at({"arguments"}).getAsArray();
    Untyped Data{Arguments && !Arguments->empty() ? Arguments->front() : nullptr};
    await(Data.at({"path"}).getAsString().value_or("").str(), std::move(Answer),
          [this, Data](Pending &Own, const Untyped &Made) -> std::optional<json::Value> {
            if (Made.Whole == nullptr && startFix(Own, Data.Whole))
              return std::nullopt;
            std::optional<llvm::StringRef> Diff = Made.at({"diff"}).getAsString();
            if (std::string Message = Diff ? show(*Diff) : messageIn(Made); !Message.empty())
              Own.Notice.emplace(lsp::MessageType::Info, Message);
            return json::Value(nullptr);
          });
  }

  static std::string messageIn(const Untyped &Made) {
    return Made.at({"message"})
        .getAsString()
        .value_or("the text has changed since that fix was offered")
        .str();
  }

  Settings Given;
  lsp::JSONTransport Transport;
  lsp::MessageHandler Handler;
  Workspace Open;
  std::list<Pending> Requests;
  /// For each open file, the files in which its last analysis had findings.
  std::map<std::string, std::set<std::string>> Headers;

  json::Value RequestId = nullptr;
  bool ResolvesEdits = false;
  lsp::OutgoingRequest<json::Value> RefreshHints, ShowDocument, Register;
  std::list<ScratchFolder> Previews;
  int OwnRequests = 0;
  Phase Now = Phase::Starting;
};

} // namespace

int serve(Settings Given) { return Server(std::move(Given)).run(); }

} // namespace warpfit
