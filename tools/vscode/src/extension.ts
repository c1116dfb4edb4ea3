import * as vscode from "vscode";
import { LanguageClient } from "vscode-languageclient/node";

let client: LanguageClient | undefined;

function createClient(): LanguageClient {
  const settings = vscode.workspace.getConfiguration("warpfit");
  const buildFolder = settings.get<string>("buildFolder", "");
  const profile = settings.get<string>("profile", "");
  const server = {
    command: settings.get<string>("path", "warpfit-lsp"),
    args: [
      ...(buildFolder ? ["-p", buildFolder] : []),
      ...(profile ? ["--profile", profile] : []),
      "--",
      ...settings.get<string[]>("flags", []),
    ],
  };
  return new LanguageClient("warpfit", server, {
    documentSelector: [
      { scheme: "file", language: "cuda-cpp" },
      { scheme: "file", pattern: "**/*.{h,hh,hpp,hxx,inl}" },
    ],
  });
}

async function restart(): Promise<void> {
  await deactivate();
  client = createClient();
  try {
    await client.start();
  } catch {
    void vscode.window.showErrorMessage(
      "warpfit-lsp did not start. Put it on your PATH, or name it in the setting warpfit.path.",
    );
  }
}

export async function activate(context: vscode.ExtensionContext): Promise<void> {
  // Settings can change faster than a server starts.
  let latest = restart();
  const queueRestart = () => (latest = latest.then(() => restart()));
  context.subscriptions.push(
    vscode.commands.registerCommand("warpfit.restart", queueRestart),
    vscode.workspace.onDidChangeConfiguration(async (change) => {
      if (change.affectsConfiguration("warpfit")) await queueRestart();
    }),
  );
  await latest;
}

export async function deactivate(): Promise<void> {
  if (client?.isRunning()) await client.dispose();
  client = undefined;
}
