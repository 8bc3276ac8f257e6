// The environment that the user chose in Microsoft's Python extension, which need not be installed.

import type { PythonExtension } from "@vscode/python-extension";
import * as vscode from "vscode";
import type { Folder } from "./folders";

export class SelectedEnvironment implements vscode.Disposable {
  private readonly changes = new vscode.EventEmitter<Folder>();
  private environments?: PythonExtension["environments"];
  private subscription?: vscode.Disposable;

  /** Gives the folder whose choice changed, or undefined for all of them. */
  readonly onDidChange = this.changes.event;

  constructor(private readonly log: vscode.LogOutputChannel) {}

  /** Its interpreter. A system Python does not count: that extension picks one when there is no other. */
  async of(folder: Folder): Promise<string | undefined> {
    try {
      const environments = await this.connect();
      const found = await environments?.resolveEnvironment(environments.getActiveEnvironmentPath(folder));
      return found?.environment && (found.executable.uri ?? found.environment.folderUri).fsPath;
    } catch (error) {
      this.log.warn(`The Python extension did not say which environment is selected: ${error}`);
      return undefined;
    }
  }

  private async connect(): Promise<PythonExtension["environments"] | undefined> {
    const api = await vscode.extensions.getExtension<PythonExtension>("ms-python.python")?.activate();
    if (api && !this.environments) {
      this.environments = api.environments;
      this.subscription = api.environments.onDidChangeActiveEnvironmentPath(({ resource }) =>
        this.changes.fire(resource),
      );
    }
    return this.environments;
  }

  dispose(): void {
    this.subscription?.dispose();
    this.changes.dispose();
  }
}
