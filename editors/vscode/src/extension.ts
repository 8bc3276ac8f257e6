// VS Code activates this only in a trusted workspace, as package.json asks.

import * as vscode from "vscode";
import { keyOf, programOf } from "./folders";
import { PlacementPage } from "./page";
import { SelectedEnvironment } from "./selectedEnvironment";
import { Servers } from "./servers";

let running: Servers | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const { commands, window, workspace } = vscode;
  const log = window.createOutputChannel("placelint", { log: true });
  const selected = new SelectedEnvironment(log);
  const servers = (running = new Servers(selected, log));
  const page = new PlacementPage(selected);
  const restart: Servers["restart"] = (isAffected) => {
    void page.refresh();
    return servers.restart(isAffected);
  };

  context.subscriptions.push(
    log,
    selected,
    page,
    commands.registerCommand("placelint.restart", () => restart()),
    commands.registerCommand("placelint.showLog", () => log.show()),
    commands.registerCommand("placelint.showPlacement", (clicked: unknown) => {
      const program = clicked instanceof vscode.Uri ? clicked : activeProgram();
      return program ? page.show(program) : window.showInformationMessage("Open a Python file or a notebook first.");
    }),
    workspace.onDidOpenTextDocument((document) => document.languageId === "python" && servers.startMissing()),
    workspace.onDidOpenNotebookDocument(() => servers.startMissing()),
    workspace.onDidSaveTextDocument(() => page.refresh()),
    workspace.onDidSaveNotebookDocument(() => page.refresh()),
    workspace.onDidChangeWorkspaceFolders(() => restart()),
    workspace.onDidChangeConfiguration((change) => {
      if (change.affectsConfiguration("placelint")) {
        void restart((folder) => change.affectsConfiguration("placelint", folder));
      }
    }),
    selected.onDidChange((changed) => restart((folder) => !changed || keyOf(folder) === keyOf(changed))),
  );
  void servers.startMissing();
}

export function deactivate(): Promise<void> | undefined {
  return running?.stop();
}

function activeProgram(): vscode.Uri | undefined {
  const { activeTextEditor, activeNotebookEditor } = vscode.window;
  return (activeTextEditor && programOf(activeTextEditor.document)) ?? activeNotebookEditor?.notebook.uri;
}
