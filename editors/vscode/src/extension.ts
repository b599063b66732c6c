import { commands, ExtensionContext, workspace } from "vscode";
import { LanguageClient } from "vscode-languageclient/node";

let client: LanguageClient | undefined;

async function restart(): Promise<void> {
  await deactivate();
  const settings = workspace.getConfiguration("formal");
  client = new LanguageClient(
    "formal",
    { command: settings.get("path", "formal"), args: ["lsp", ...settings.get<string[]>("arguments", [])] },
    {
      documentSelector: [
        { scheme: "file", pattern: "**/*.lean" },
        { scheme: "file", pattern: "**/inventory.toml" },
      ],
    },
  );
  // The client shows its own message if the server does not start; a new setting can still mend that.
  await client.start().catch(() => {});
}

export async function activate(context: ExtensionContext): Promise<void> {
  context.subscriptions.push(
    commands.registerCommand("formal.restart", restart),
    workspace.onDidChangeConfiguration((change) => change.affectsConfiguration("formal") && restart()),
  );
  await restart();
}

export async function deactivate(): Promise<void> {
  if (client?.isRunning()) {
    await client.stop();
  }
}
