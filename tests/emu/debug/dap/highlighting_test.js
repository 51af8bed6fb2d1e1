// The VS Code sample's grammar, run by VS Code's own tokeniser.
const assert = require("node:assert/strict");
const fs = require("node:fs");
const path = require("node:path");
const { test } = require("node:test");
const oniguruma = require("vscode-oniguruma");
const textmate = require("vscode-textmate");

const sample = path.join(__dirname, "../../../../samples/vscode");
const readJson = (name) => JSON.parse(fs.readFileSync(path.join(sample, name), "utf8"));

test("each kind of word gets its scope", async () => {
  const [{ scopeName, path: file }] = readJson("package.json").contributes.grammars;
  await oniguruma.loadWASM(fs.readFileSync(require.resolve("vscode-oniguruma/release/onig.wasm")));
  const registry = new textmate.Registry({ onigLib: Promise.resolve(oniguruma), loadGrammar: async () => readJson(file) });
  const grammar = await registry.loadGrammar(scopeName);
  const kinds = (line) =>
    grammar.tokenizeLine(line, textmate.INITIAL).tokens
      .filter(({ scopes }) => scopes.length > 1)
      .map(({ startIndex, endIndex, scopes }) => `${line.slice(startIndex, endIndex).trim()} ${scopes[1].split(".")[0]}`);

  assert.deepEqual(kinds("again: ds_read_b32 v1, v[v_base] offset:0x10 ; v2"), [
    "again entity", "ds_read_b32 support", "v1 variable", "v variable", "offset storage", "0x10 constant", "; v2 comment",
  ]);
  assert.deepEqual(kinds('  .include "a;b.inc"'), [".include keyword", '"a;b.inc" string']);
  assert.deepEqual(kinds("s_count = \\n"), ["\\n variable"]);
});
