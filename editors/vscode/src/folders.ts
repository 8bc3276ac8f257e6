// Which workspace folder's settings and server a document gets.

import * as vscode from "vscode";

/** Undefined in a window with no folder. */
export type Folder = vscode.WorkspaceFolder | undefined;

export const NOTEBOOK_TYPE = "jupyter-notebook";

/** The innermost folder that holds the file. One that is outside them all, or unsaved, gets the first. */
export function folderOf(uri: vscode.Uri): Folder {
  return vscode.workspace.getWorkspaceFolder(uri) ?? vscode.workspace.workspaceFolders?.[0];
}

export function keyOf(folder: Folder): string {
  return folder?.uri.toString() ?? "";
}

/** The Python file that the document is, or the notebook that it is a Python cell of. */
export function programOf(document: vscode.TextDocument): vscode.Uri | undefined {
  if (document.languageId !== "python") {
    return undefined;
  }
  const notebook = vscode.workspace.notebookDocuments.find(
    (each) => each.notebookType === NOTEBOOK_TYPE && each.getCells().some((cell) => cell.document === document),
  );
  const uri = notebook?.uri ?? document.uri;
  return ["file", "untitled"].includes(uri.scheme) ? uri : undefined;
}
