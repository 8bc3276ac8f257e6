// The placement page, beside the program that it shows.

import { execFile } from "node:child_process";
import * as path from "node:path";
import * as vscode from "vscode";
import { folderOf } from "./folders";
import { type Launch, launchFor } from "./launch";
import type { SelectedEnvironment } from "./selectedEnvironment";

// A webview adds styles of its own, and cancels each click on a link, which is how the page is navigated.
const FOR_A_WEBVIEW = `
<style>
  :root { color-scheme: light; }
  :root:has(.vscode-dark, .vscode-high-contrast:not(.vscode-high-contrast-light)) { color-scheme: dark; }
</style>
<script>
  document.getElementById("_defaultStyles")?.remove();
  addEventListener("click", ({ target }) => {
    const link = target.closest('a[href^="#"]');
    if (link) location.hash = link.hash;
  });
</script>`;

export class PlacementPage implements vscode.Disposable {
  private panel?: vscode.WebviewPanel;
  private program?: vscode.Uri;
  private drawing?: AbortController;

  constructor(private readonly selected: SelectedEnvironment) {}

  async show(program: vscode.Uri): Promise<void> {
    const progress = { location: vscode.ProgressLocation.Window, title: "placelint: placing" };
    try {
      const html = await vscode.window.withProgress(progress, () => this.draw(program));
      if (html !== undefined) {
        this.panel ??= this.newPanel();
        this.fill(this.panel, program, html);
        this.panel.reveal(undefined, true);
      }
    } catch (error) {
      void vscode.window.showErrorMessage(reasonFor(error));
    }
  }

  /** Call it when a file or a setting has changed. */
  async refresh(): Promise<void> {
    const { panel, program } = this;
    if (panel && program) {
      const html = await this.draw(program).catch((error) => notice(reasonFor(error)));
      if (html !== undefined && panel === this.panel) {
        this.fill(panel, program, html);
      }
    }
  }

  dispose(): void {
    this.drawing?.abort();
    this.panel?.dispose();
  }

  /** Undefined if a later call has overtaken this one. */
  private async draw(program: vscode.Uri): Promise<string | undefined> {
    this.drawing?.abort();
    const { signal } = (this.drawing = new AbortController());
    try {
      const html = await place(program, await launchFor(folderOf(program), this.selected), signal);
      return signal.aborted ? undefined : html;
    } catch (error) {
      if (signal.aborted) {
        return undefined;
      }
      throw error;
    }
  }

  private newPanel(): vscode.WebviewPanel {
    const options = { enableScripts: true, localResourceRoots: [], retainContextWhenHidden: true };
    const where = { viewColumn: vscode.ViewColumn.Beside, preserveFocus: true };
    const panel = vscode.window.createWebviewPanel("placelint", "Placement", where, options);
    panel.onDidDispose(() => {
      this.drawing?.abort();
      this.panel = this.program = undefined;
    });
    return panel;
  }

  private fill(panel: vscode.WebviewPanel, program: vscode.Uri, html: string): void {
    this.program = program;
    panel.title = `Placement: ${path.basename(program.fsPath)}`;
    panel.webview.html = html + FOR_A_WEBVIEW; // VS Code leaves the page as it is if this is the same.
  }
}

function place(program: vscode.Uri, launch: Launch, signal: AbortSignal): Promise<string> {
  const file = path.resolve(launch.cwd, program.fsPath);
  const text = unsavedText(program);
  const input = text === undefined ? [] : [`--stdin-filename=${file}`];
  const words = ["place", "--output-format=html", ...launch.options, ...input, file];
  const env = { ...process.env, PYTHONIOENCODING: "utf-8", NO_COLOR: "1" };
  return new Promise((resolve, reject) => {
    const options = { cwd: launch.cwd, env, signal, maxBuffer: Infinity };
    const child = execFile(launch.program, words, options, (error, html, complaint) =>
      error ? reject(new Error(complaint.trim() || error.message)) : resolve(html),
    );
    child.stdin?.on("error", () => {}); // If it ends without reading, its own message says why.
    child.stdin?.end(text);
  });
}

function unsavedText(program: vscode.Uri): string | undefined {
  const isUnsaved = (each: vscode.TextDocument | vscode.NotebookDocument) =>
    each.uri.toString() === program.toString() && (each.isDirty || each.isUntitled);
  const notebook = vscode.workspace.notebookDocuments.find(isUnsaved);
  if (!notebook) {
    return vscode.workspace.textDocuments.find(isUnsaved)?.getText();
  }
  const cells = notebook.getCells().map(({ kind, document }) => ({
    cell_type: kind === vscode.NotebookCellKind.Code && document.languageId !== "raw" ? "code" : "markdown",
    source: document.getText(),
  }));
  return JSON.stringify({ cells });
}

function reasonFor(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** It replaces a page that is no longer true. */
function notice(text: string): string {
  const escaped = text.replaceAll("&", "&amp;").replaceAll("<", "&lt;");
  return `<!DOCTYPE html><meta http-equiv="Content-Security-Policy" content="default-src 'none'"><p>${escaped}</p>`;
}
