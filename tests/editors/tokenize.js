// tokenize.js GRAMMAR FILE: prints, for each line, the innermost TextMate scope of each character.
"use strict";

const fs = require("fs");
const oniguruma = require("vscode-oniguruma");
const textmate = require("vscode-textmate");

async function main(grammarPath, path) {
  await oniguruma.loadWASM(fs.readFileSync(require.resolve("vscode-oniguruma/release/onig.wasm")));
  const raw = textmate.parseRawGrammar(fs.readFileSync(grammarPath, "utf8"), grammarPath);
  const registry = new textmate.Registry({ onigLib: oniguruma, loadGrammar: async () => raw });
  const grammar = await registry.loadGrammar("source.pnet");
  const lines = [];
  let state = textmate.INITIAL;
  for (const line of fs.readFileSync(path, "utf8").split("\n")) {
    const { tokens, ruleStack } = grammar.tokenizeLine(line, state);
    const scopesOf = ({ startIndex, endIndex, scopes }) =>
      Array.from(line.slice(startIndex, endIndex), () => scopes[scopes.length - 1]);
    lines.push(tokens.flatMap(scopesOf));
    state = ruleStack;
  }
  console.log(JSON.stringify(lines));
}

main(...process.argv.slice(2));
