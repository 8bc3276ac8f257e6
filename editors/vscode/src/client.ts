// The language client of one folder.

import * as vscode from "vscode";
import { LanguageClient, type LanguageClientOptions } from "vscode-languageclient/node";
import { type Folder, folderOf, keyOf, NOTEBOOK_TYPE } from "./folders";
import type { Launch } from "./launch";

// Programs read these, so the server needs their unsaved text too.
const SETTINGS_FILES = "**/*.{json,yaml,yml,toml,ini,cfg,conf,config,gin,env,pbtxt,prototxt,textproto,flags,args}";

export function clientFor(folder: Folder, launch: Launch, log: vscode.LogOutputChannel): LanguageClient {
  // A selector cannot leave out a folder within this one, or take in the files outside all of them.
  const owns = ({ uri }: { uri: vscode.Uri }) => keyOf(folderOf(uri)) === keyOf(folder);
  const ifOwned = async (document: vscode.TextDocument, next: (document: vscode.TextDocument) => Promise<void>) =>
    owns(document) ? next(document) : undefined;

  const options: LanguageClientOptions = {
    documentSelector: [
      { scheme: "file", language: "python" },
      { scheme: "untitled", language: "python" },
      { notebook: NOTEBOOK_TYPE, language: "python" },
      { scheme: "file", pattern: SETTINGS_FILES },
    ],
    workspaceFolder: folder,
    outputChannel: log,
    notebookDocumentOptions: { filterCells: (notebook, cells) => (owns(notebook) ? cells : []) },
    middleware: {
      didOpen: ifOwned,
      didSave: ifOwned,
      didClose: ifOwned,
      didChange: async (event, next) => (owns(event.document) ? next(event) : undefined),
      // The server has its settings from its command line, and would refuse the extension's own.
      workspace: { configuration: ({ items }) => items.map(() => null) },
    },
  };
  const server = { command: launch.program, args: ["server", ...launch.options], options: { cwd: launch.cwd } };
  return new LanguageClient("placelint", "placelint", server, options);
}
