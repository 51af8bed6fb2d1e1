// Variables, memory, disassembly and the console. Expected values follow from the kernels' sources.
const assert = require("node:assert/strict");
const { SWAP, VARIABLES, editorTest } = require("./editor.js");

const dwordsOf = ({ data }) => [...new Uint32Array(Uint8Array.from(Buffer.from(data, "base64")).buffer)];

editorTest("source variables, by lane and in LDS", async (editor) => {
  await editor.open(VARIABLES);
  await editor.breakAt({ line: 35, condition: "workgroup == 1 && wave == 1" });
  await editor.stopsAt("configurationDone", "breakpoint", 35);
  for (const [names, value] of [
    [["Locals", "id"], "{64, 65, 66, 67, ..., 127}"],
    [["Locals", "side"], "RIGHT"],
    [["Locals", "half_id", "lane 3"], "33.5"],
    [["Locals", "trio", "lane 3", "[1]"], "68"],
    [["Arguments", "weights", "[2]"], "3"],
    [["Arguments", "out", "[4000..4999]", "[4999]"], "0"],
    [["LDS", "tile", "[5]"], "1005"],
    [["LDS", "cells", "[1]", "sum", "[1]"], "2.5"],
    [["LDS", "extra", "[127]"], "127"],
    [["Registers", "exec"], "0xffffffffffffffff"],
  ]) {
    const row = await editor.row(...names);
    assert.equal(row.value.replace(/\.0$/, ""), value, names.join(" "));
    if (row.evaluateName) assert.equal(await editor.evaluate(row.evaluateName), row.value);
  }
  const out = await editor.row("Arguments", "out");
  const page = await editor.children(out, { filter: "indexed", start: 4998, count: 100 });
  assert.deepEqual([out.indexedVariables, page.map(({ name }) => name)], [5000, ["[4998]", "[4999]"]]);

  const lane = await editor.row("Locals", "mixed", "lane 3");
  await editor.ask("setVariable", { variablesReference: lane.parent, name: lane.name, value: "-5" });
  assert.equal((await editor.row("Locals", "mixed")).value, "{2127, 2125, 2123, -5, ..., 2001}");
  const trio = await editor.row("Locals", "trio", "lane 3");
  assert.deepEqual(dwordsOf(await editor.ask("readMemory", { ...trio, count: 12 })), [67, 68, 1000]);
  const edge = await editor.ask("readMemory", { ...out, offset: 19996, count: 16 });
  assert.deepEqual([dwordsOf(edge), edge.unreadableBytes], [[0], 12]);
});

editorTest("registers and LDS of assembly", async (editor) => {
  await editor.open(SWAP);
  await editor.breakAt({ line: 18, condition: "wave == 0" });
  await editor.stopsAt("configurationDone", "breakpoint", 18);
  const lanes = await editor.children(await editor.row("Registers", "v2"), { format: { hex: true } });
  assert.deepEqual(lanes.slice(7, 9).map(({ name, value }) => [name, value]), [["lane 7", "0x78"], ["lane 8 (inactive)", "0x77"]]);

  const { memoryReference } = await editor.row("LDS", "(window)");
  for (const bytes of [[0xfb], [0xfb, 0xff], [0xfb, 0xff, 0xbe]]) {
    const data = Buffer.from(bytes).toString("base64");
    await editor.ask("writeMemory", { memoryReference, offset: 8, data });
    assert.equal((await editor.ask("readMemory", { memoryReference, offset: 8, count: bytes.length })).data, data);
  }
  assert.deepEqual(dwordsOf(await editor.ask("readMemory", { memoryReference, count: 16 })), [0, 1, 0xbefffb, 3]);
  await editor.move("stepBack");
  assert.equal(await editor.evaluate("lds[8]"), "2");
});

editorTest("disassembly has as many lines as were asked for, around the address", async (editor) => {
  await editor.open(SWAP);
  await editor.breakAt({ line: 5 });
  await editor.move("configurationDone");
  const memoryReference = editor.frames[0].instructionPointerReference;
  const { instructions } = await editor.ask("disassemble", { memoryReference, instructionOffset: -5, instructionCount: 30 });
  const valid = instructions.map((line) => (line.presentationHint === "invalid" ? "-" : "x")).join("");
  assert.equal(valid, "--" + "x".repeat(16) + "-".repeat(12));
  const { address, instruction, instructionBytes, line, location } = instructions[5];
  assert.deepEqual(
    [address, instruction, instructionBytes, line, location.path],
    [memoryReference, "s_waitcnt lgkmcnt(0)", "bf8c007f", 5, SWAP.program],
  );
  assert.deepEqual(dwordsOf(await editor.ask("readMemory", { memoryReference, count: 4 })), [0xbf8c007f]);
});

editorTest("the console takes expressions and the terminal's commands", async (editor) => {
  await editor.open({ ...SWAP, stopOnEntry: true });
  await editor.move("configurationDone");
  const type = (expression) => editor.move("evaluate", { expression, context: "repl", frameId: editor.frames[0].id });
  assert.match(await editor.evaluate("info lds", "repl"), /pool of 65536 bytes/);
  await assert.rejects(editor.evaluate("n", "repl"), /'n'/);
  await assert.rejects(editor.evaluate("continue", "hover"), /'continue'/);
  assert.equal((await type("stepi 2")).line, 4);
  await type("lane 5");
  await editor.stopsAt("next", "step", 5);
  assert.equal(await editor.evaluate("v1 + 1", "repl"), "21");
  const { targets } = await editor.ask("completions", { text: "info br", column: 8 });
  assert.deepEqual(targets, [{ label: "breakpoints", start: 6, length: 2 }]);
  // Columns count UTF-16 units: one for the accent, and two for the emoji.
  const text = "print \u00e9\u{1f600} + exe";
  const wide = await editor.ask("completions", { text: `${text}cute`, column: text.length + 1 });
  assert.deepEqual(wide.targets.find(({ label }) => label === "exec"), { label: "exec", start: 13, length: 3 });
  const [{ id }] = await editor.breakAt({ line: 9 });
  const [{ body }] = await Promise.all([editor.waitForEvent("breakpoint"), editor.evaluate("delete", "repl")]);
  assert.deepEqual([body.reason, body.breakpoint.id], ["removed", id]);
});
