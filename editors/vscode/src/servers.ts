// Keeps one server running for each folder in which Python has been opened.

import * as vscode from "vscode";
import type { LanguageClient } from "vscode-languageclient/node";
import { clientFor } from "./client";
import { type Folder, folderOf, keyOf, programOf } from "./folders";
import { launchFor, NotFound, settingsOf } from "./launch";
import type { SelectedEnvironment } from "./selectedEnvironment";

export class Servers {
  /** By folder. One that is turned off or failed to start has no client, and waits for a restart. */
  private readonly tried = new Map<string, { folder: Folder; client?: LanguageClient }>();
  /** A client cannot be stopped while it starts, so each change waits for the one before. */
  private turn = Promise.resolve();

  constructor(
    private readonly selected: SelectedEnvironment,
    private readonly log: vscode.LogOutputChannel,
  ) {}

  startMissing(): Promise<void> {
    return this.inTurn(async () => {
      for (const program of vscode.workspace.textDocuments.map(programOf)) {
        if (program && !this.tried.has(keyOf(folderOf(program)))) {
          await this.start(folderOf(program));
        }
      }
    });
  }

  restart(isAffected: (folder: Folder) => boolean = () => true): Promise<void> {
    void this.stop(isAffected);
    return this.startMissing();
  }

  stop(isAffected: (folder: Folder) => boolean = () => true): Promise<void> {
    return this.inTurn(async () => {
      for (const [key, { folder, client }] of this.tried) {
        if (isAffected(folder)) {
          this.tried.delete(key);
          await client?.dispose().catch((error) => this.log.warn(`The server did not stop cleanly: ${error}`));
        }
      }
    });
  }

  private inTurn(change: () => Promise<void>): Promise<void> {
    this.turn = this.turn.then(change).catch((error) => this.log.error(String(error)));
    return this.turn;
  }

  private async start(folder: Folder): Promise<void> {
    this.tried.set(keyOf(folder), { folder });
    if (!settingsOf(folder).get("enable")) {
      return;
    }
    try {
      const launch = await launchFor(folder, this.selected);
      this.log.info(`In ${launch.cwd}: ${[launch.program, "server", ...launch.options].join(" ")}`);
      const client = clientFor(folder, launch, this.log);
      this.tried.set(keyOf(folder), { folder, client });
      await client.start();
    } catch (error) {
      this.log.error(String(error));
      if (error instanceof NotFound) {
        void offerHelp(error.message); // The client reports the other failures itself.
      }
    }
  }
}

async function offerHelp(problem: string): Promise<void> {
  const choice = await vscode.window.showWarningMessage(problem, "Open Settings", "Try Again");
  if (choice === "Open Settings") {
    await vscode.commands.executeCommand("workbench.action.openSettings", "placelint.path");
  } else if (choice === "Try Again") {
    await vscode.commands.executeCommand("placelint.restart");
  }
}
