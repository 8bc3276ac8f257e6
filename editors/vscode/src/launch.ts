// From a folder's settings to the program to run and its options.

import * as os from "node:os";
import * as path from "node:path";
import * as vscode from "vscode";
import which from "which";
import type { Folder } from "./folders";
import type { SelectedEnvironment } from "./selectedEnvironment";

export interface Launch {
  program: string;
  /** `server` and `place` take the same ones, so the page agrees with the hints. */
  options: string[];
  cwd: string;
}

export class NotFound extends Error {}

export function settingsOf(folder: Folder): vscode.WorkspaceConfiguration {
  return vscode.workspace.getConfiguration("placelint", folder);
}

/** Throws NotFound. */
export async function launchFor(folder: Folder, selected: SelectedEnvironment): Promise<Launch> {
  const settings = settingsOf(folder);
  const cwd = folder?.uri.fsPath ?? os.homedir();
  const text = (name: string) => String(settings.get(name) ?? "").trim();
  const file = (name: string) => text(name) && absolute(text(name), cwd);

  const python = file("python") || (await selected.of(folder)) || "";
  const values = {
    devices: text("devices"),
    profile: text("profiles"),
    tensorflow: text("tensorflow"),
    args: text("args"),
    config: file("config"),
    python,
  };
  const entries = [settings.get<string[]>("entries") ?? []].flat().map((entry) => ["entry", entry]);
  const options = [...Object.entries(values), ...entries]
    .filter(([, value]) => value)
    .map(([name, value]) => `--${name}=${value}`);

  const environments = [python, folder ? path.join(cwd, ".venv") : ""].filter(Boolean);
  const program = text("path") ? await named(text("path"), cwd) : await installed(environments);
  return { program, options, cwd };
}

function absolute(setting: string, cwd: string): string {
  const expanded = setting
    .replace(/^(~(?=$|[\\/])|\$\{userHome\})/, () => os.homedir())
    .replaceAll("${workspaceFolder}", () => cwd);
  return path.resolve(cwd, expanded);
}

async function named(setting: string, cwd: string): Promise<string> {
  const wanted = /[\\/]/.test(setting) ? absolute(setting, cwd) : setting;
  const program = await which(wanted, { nothrow: true });
  if (!program) {
    throw new NotFound(`placelint.path is "${setting}", and there is no such program.`);
  }
  return path.resolve(program);
}

async function installed(environments: string[]): Promise<string> {
  // An environment is named by its folder or its interpreter, and conda's on Windows is not in `Scripts`.
  const inEnvironments = environments.flatMap((each) => [
    path.join(each, "bin"),
    path.join(each, "Scripts"),
    ...(/^python[\d.]*(\.exe)?$/i.test(path.basename(each)) ? [path.dirname(each), `${each}/../Scripts`] : []),
  ]);
  // pipx and uv install there, and an editor that was not started from a shell may not have it on PATH.
  const forUser = path.join(os.homedir(), ".local", "bin", "placelint");
  for (const wanted of [...inEnvironments.map((each) => path.join(each, "placelint")), "placelint", forUser]) {
    const program = await which(wanted, { nothrow: true });
    if (program) {
      return path.resolve(program);
    }
  }
  throw new NotFound("placelint is not in this project's environment or on PATH. Install it, or set placelint.path.");
}
