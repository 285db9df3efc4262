"""The packed extension is whole: its manifests agree, and its code finds all that it requires."""

import json
import os
import subprocess
import zipfile
from xml.etree import ElementTree

from support import ProgramTest

# Resolves every require() that the extension can reach; VS Code itself supplies `vscode`.
FOLLOW_REQUIRES = r"""
const seen = new Set([require.resolve("./extension")]);
for (const file of seen) {
  if (!file.startsWith("/")) continue;
  const resolve = require("module").createRequire(file).resolve;
  const code = require("fs").readFileSync(file, "utf8");
  for (const [, name] of code.matchAll(/require\(["'](.*?)["']/g))
    if (name !== "vscode") seen.add(resolve(name));
}
console.log(JSON.stringify([...seen].filter((file) => file.startsWith("/"))));
"""

# Runs the extension against stand-ins for VS Code and its client, and prints what it sends.
SAVE_AND_FOCUS = r"""
const sent = [], on = {};
const events = new Proxy({}, { get: (_, name) =>
  name === "getConfiguration" ? () => new Map() : (listener) => (on[name] = listener) });
class LanguageClient {
  async start() {}
  isRunning() { return true; }
  sendNotification(method) { sent.push(method); }
}
const extension = {};
new Function("require", "module", require("fs").readFileSync("extension/extension.js", "utf8"))(
  () => ({ LanguageClient, commands: events, workspace: events, window: events }), extension);
extension.exports.activate({ subscriptions: [] }).then(() => {
  on.onDidSaveTextDocument({});
  for (const focused of [false, true]) on.onDidChangeWindowState({ focused });
  console.log(JSON.stringify(sent));
});
"""


class Vsix(ProgramTest):
    def setUp(self):
        super().setUp()
        with zipfile.ZipFile(os.environ["VSIX"]) as archive:
            archive.extractall(self.folder)
        self.package = json.loads(self.read("extension/package.json"))

    def test_the_manifests_agree_with_the_contents(self):
        manifest = ElementTree.parse(self.folder / "extension.vsixmanifest")
        version = manifest.find(".//{*}Identity").get("Version")
        self.assertEqual(version, self.package["version"])
        self.assertEqual(self.pnet("--version").stdout, f"pnet {version}\n")
        contributes = self.package["contributes"]
        paths = [asset.get("Path") for asset in manifest.iterfind(".//{*}Asset")]
        paths += [f"extension/{contributes['languages'][0]['configuration']}"]
        paths += [f"extension/{contributes['grammars'][0]['path']}"]
        self.assertEqual([(self.folder / path).is_file() for path in paths], [True] * 4)
        types = ElementTree.parse(self.folder / "[Content_Types].xml").getroot()
        self.assertLessEqual({".js", ".json", ".vsixmanifest"}, {t.get("Extension") for t in types})

    def test_it_reports_saves_and_a_return_to_the_window(self):
        sent = json.loads(subprocess.check_output(["node", "-e", SAVE_AND_FOCUS], cwd=self.folder))
        self.assertEqual(sent, ["workspace/didChangeWatchedFiles"] * 2)

    def test_it_holds_its_libraries_and_no_test_tools(self):
        command, environment = ["node", "-e", FOLLOW_REQUIRES], {**os.environ, "NODE_PATH": ""}
        files = json.loads(subprocess.check_output(command, cwd=self.folder, env=environment))
        self.assertTrue(any("vscode-jsonrpc" in file for file in files))
        self.assertEqual([f for f in files if not f.startswith(str(self.folder.resolve()))], [])
        self.assertFalse((self.folder / "extension/node_modules/vscode-textmate").exists())
