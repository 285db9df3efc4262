// Starts `pnet lsp` for .pnet files. Everything else is the server's work.
"use strict";

const vscode = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

let client;

async function stop() {
  const running = client;
  client = undefined;
  if (running && running.isRunning()) await running.dispose();
}

async function restart() {
  await stop();
  const command = vscode.workspace.getConfiguration("pnet").get("path") || "pnet";
  const documentSelector = ["file", "untitled"].map((scheme) => ({ scheme, language: "pnet" }));
  client = new LanguageClient("pnet", "pnet", { command, args: ["lsp"] }, { documentSelector });
  client.start().catch(() => offerSettings(command));
}

async function offerSettings(command) {
  const message = `Cannot run '${command} lsp'. Install pnet, or set pnet.path to where it is.`;
  if (await vscode.window.showErrorMessage(message, "Open settings"))
    await vscode.commands.executeCommand("workbench.action.openSettings", "pnet.path");
}

// The server registers watchers for sheets in the workspace. This is for those outside it, or with
// other endings: told of any change, the server looks at all files of its models.
function reportChanges() {
  if (client && client.isRunning())
    client.sendNotification("workspace/didChangeWatchedFiles", { changes: [] });
}

function activate(context) {
  context.subscriptions.push(
    vscode.commands.registerCommand("pnet.restart", restart),
    vscode.workspace.onDidSaveTextDocument(reportChanges),
    vscode.window.onDidChangeWindowState((state) => state.focused && reportChanges()),
    vscode.workspace.onDidChangeConfiguration((event) => {
      if (event.affectsConfiguration("pnet.path")) restart();
    })
  );
  return restart();
}

module.exports = { activate, deactivate: stop };
