// Starts the language server, and shows its expansions in a side pane.
import { homedir } from "node:os";
import * as vscode from "vscode";
import { LanguageClient } from "vscode-languageclient/node";

const previewScheme = "cfnx-expansion";
const previewChanged = new vscode.EventEmitter<vscode.Uri>();
let client: LanguageClient | undefined;

export async function activate(context: vscode.ExtensionContext): Promise<void> {
  context.subscriptions.push(
    vscode.workspace.registerTextDocumentContentProvider(previewScheme, {
      onDidChange: previewChanged.event,
      provideTextDocumentContent: expansionOf,
    }),
    vscode.workspace.onDidGrantWorkspaceTrust(restart),
    vscode.workspace.onDidChangeConfiguration(async (change) => {
      if (change.affectsConfiguration("cfnx")) await restart();
    }),
  );
  await restart();
}

export async function deactivate(): Promise<void> {
  if (client?.isRunning()) await client.stop();
}

async function restart(): Promise<void> {
  await deactivate();
  // VS Code gives the user's own values of these settings while the workspace is not trusted.
  const settings = vscode.workspace.getConfiguration("cfnx");
  const allowsMacros = vscode.workspace.isTrusted && settings.get<boolean>("allowMacros");
  const server = {
    command: settings.get("path", "cfnx"),
    args: allowsMacros ? ["lsp", "--allow-macros"] : ["lsp"],
    // Windows looks for a program in the working folder first, so that must not be the workspace.
    options: { cwd: homedir() },
  };
  client = new LanguageClient("cfnx", server, {
    documentSelector: ["file", "untitled"].flatMap((scheme) => [
      { scheme, language: "yaml" },
      { scheme, language: "json" },
      { scheme, pattern: "**/*.{template,toml,env}" },
    ]),
    initializationOptions: { drawsPreview: true },
    middleware: {
      executeCommand: (command, given: unknown[], next): unknown => {
        const [source = activeSource(), detail] = given.map(String);
        if (source === undefined) return undefined;
        return command === "cfnx.showExpansion" ? showExpansion(source, detail) : next(command, [source]);
      },
    },
  });
  client.onNotification("cfnx/expansionChanged", () => {
    for (const { uri } of vscode.workspace.textDocuments) {
      if (uri.scheme === previewScheme) previewChanged.fire(uri);
    }
  });
  await client.start().catch(() => {
    void vscode.window.showErrorMessage(`Cannot start ${server.command}. Install cfnx, or set cfnx.path to its program.`);
  });
}

/** Returns the URI of the template that the user is looking at, also through its expansion. */
function activeSource(): string | undefined {
  const uri = vscode.window.activeTextEditor?.document.uri;
  return uri?.scheme === previewScheme ? decodeURIComponent(uri.query) : uri?.toString();
}

async function showExpansion(source: string, loop = ""): Promise<void> {
  const name = vscode.Uri.parse(source).path.replace(/\.\w+$/, "") + loop.replace("Fn::ForEach::", ".");
  const path = `${name}.expanded.yaml`;
  const uri = vscode.Uri.from({ scheme: previewScheme, path, query: encodeURIComponent(source), fragment: loop });
  await vscode.window.showTextDocument(uri, { viewColumn: vscode.ViewColumn.Beside, preserveFocus: true });
}

async function expansionOf(uri: vscode.Uri): Promise<string> {
  const request = { textDocument: { uri: decodeURIComponent(uri.query) }, loop: uri.fragment };
  const text = await client?.sendRequest<string | null>("cfnx/expansion", request);
  return text?.length ? text : "# There is no expansion: the file is closed, has errors, or is not a template.\n";
}
