// Breakpoints, and moving in both directions.
const assert = require("node:assert/strict");
const { SWAP, VARIABLES, editorTest, inRepository } = require("./editor.js");

const SPIN = { program: inRepository("tests/emu/debug/dap/spin.s") };

editorTest("source lines are stepped into, out of and backwards", async (editor) => {
  await editor.hitBreakpoint(VARIABLES, { path: VARIABLES.program, line: 34 });
  await editor.stopsAt("stepIn", "step", 14);
  assert.deepEqual(editor.frames.map(({ name, line }) => [name, line]), [["mix_in", 14], ["variables", 34]]);
  await editor.stopsAt("next", "step", 15);
  assert.equal(await editor.evaluate("own + index"), await editor.evaluate("1000 + 2 * (127 - get_local_id(0))"));
  await editor.stopsAt("stepBack", "step", 14);
  await editor.stopsAt("stepOut", "step", 34);
  await assert.rejects(editor.send("stepOut", { threadId: 1 }), /no caller/);
  await editor.stopsAt("next", "step", 35);
});

editorTest("waves are threads, and each can be stepped", async (editor) => {
  await editor.open({ ...SWAP, args: [...SWAP.args, "--global", "256"], stopOnEntry: true });
  await editor.stopsAt("configurationDone", "entry", 2);
  assert.equal((await editor.stopsAt("next", "step", 3, { threadId: 4 })).threadId, 4);
  for (const line of [4, 5, 6]) await editor.stopsAt("next", "step", line);
  assert.equal(await editor.evaluate("v1[2]"), `${4 * 66}`);
  await editor.move("stepIn", { granularity: "instruction" });
  assert.deepEqual((await editor.ask("threads")).threads, [
    { id: 1, name: "workgroup 0, wave 0" },
    { id: 2, name: "workgroup 0, wave 1" },
    { id: 3, name: "workgroup 1, wave 0" },
    { id: 4, name: "workgroup 1, wave 1 (at barrier)" },
  ]);
});

editorTest("conditions, hit counts and log points", async (editor) => {
  await editor.open(SWAP);
  const [lane, count, log, bad, beyond] = await editor.breakAt(
    { line: 4, condition: "v0 == 70" },
    { line: 11, hitCondition: "3" },
    { line: 15, logMessage: "s9 is {s9}" },
    { line: 5, condition: "v0 ==" },
    { line: 99 },
  );
  assert.deepEqual([lane.line, count.line, log.verified, bad.verified, beyond.verified], [4, 12, true, false, false]);
  const stop = await editor.stopsAt("configurationDone", "breakpoint", 4);
  assert.deepEqual([stop.threadId, stop.hitBreakpointIds, await editor.evaluate("v0")], [2, [lane.id], "70"]);
  await editor.stopsAt("continue", "breakpoint", 12);
  assert.equal(await editor.evaluate("s9"), "2");
  assert.match(await editor.evaluate("v0"), /^\{\d+, \d+, /);
  await editor.breakAt({ line: 15, logMessage: "s9 is {s9}" });
  assert.equal(await editor.finish("continue"), 0);
  for (const wave of [0, 1]) assert.ok(editor.printed.console.includes(`[workgroup 0, wave ${wave}] s9 is 5\n`));
});

editorTest("breakpoints on the first instruction, a label and an address", async (editor) => {
  await editor.open(SWAP);
  await editor.ask("setInstructionBreakpoints", { breakpoints: [{ instructionReference: (await editor.breakAt({ line: 2 }))[0].instructionReference, offset: 8 }] });
  await editor.ask("setFunctionBreakpoints", { breakpoints: [{ name: "loop wave 1" }] });
  await editor.stopsAt("configurationDone", "breakpoint", 2);
  await editor.stopsAt("continue", "instruction breakpoint", 4);
  await editor.breakAt();
  await editor.ask("setInstructionBreakpoints", { breakpoints: [] });
  assert.equal((await editor.stopsAt("continue", "function breakpoint", 12)).threadId, 2);
});

editorTest("who wrote this LDS word?", async (editor) => {
  await editor.open(SWAP);
  await editor.ask("setExceptionBreakpoints", { filters: ["end"] });
  assert.equal((await editor.move("configurationDone")).reason, "end");
  const word = await editor.row("LDS", "(window)", "[280]");
  const { dataId, accessTypes } = await editor.ask("dataBreakpointInfo", { variablesReference: word.parent, name: word.name });
  assert.deepEqual([word.value, accessTypes], ["70", ["write", "read", "readWrite"]]);
  await editor.ask("setDataBreakpoints", { breakpoints: [{ dataId }] });
  const stop = await editor.stopsAt("reverseContinue", "data breakpoint", 4);
  assert.match(stop.description, /-> 70, written by workgroup 0, wave 1, lane 6 /);
  await editor.stopsAt("reverseContinue", "entry", 2);
  await editor.ask("setDataBreakpoints", { breakpoints: [{ dataId, accessType: "read" }] });
  assert.match((await editor.move("continue")).description, /: 70, read by workgroup 0, wave 0, lane 57 /);
});

editorTest("a running kernel takes breakpoints and pauses, and a fault ends it", async (editor) => {
  await editor.open(SPIN);
  await editor.configurationDoneRequest();
  await assert.rejects(editor.ask("stackTrace", { threadId: 1 }), /notStopped/);
  assert.equal((await editor.move("pause")).reason, "pause");
  await editor.ask("continue", { threadId: 1 });
  await editor.stopsAt("setBreakpoints", "breakpoint", 4, { source: { path: SPIN.program }, breakpoints: [{ line: 4 }] });
  await editor.ask("setExpression", { expression: "s9", value: "0" });
  await editor.stopsAt("continue", "exception", 6);
  assert.equal((await editor.ask("exceptionInfo", { threadId: 1 })).exceptionId, "trap");
  assert.equal(await editor.finish("continue"), 1);
});

editorTest("a running kernel can be ended", async (editor) => {
  await editor.open(SPIN);
  await editor.configurationDoneRequest();
  await editor.finish("terminate");
  assert.deepEqual((await editor.ask("threads")).threads, []);
});

editorTest("findings stop, and a run goes on into the next launch", async (editor) => {
  await editor.open({ program: "race.toml", cwd: inRepository("samples") });
  editor.program = inRepository("samples/race.cl");
  await editor.breakAt({ line: 19, condition: "item == 0" });
  const found = [];
  for (let stop = await editor.move("configurationDone"); stop.reason === "exception"; stop = await editor.move("continue")) {
    found.push(`${stop.description} at ${stop.line} in ${stop.threadId}`);
  }
  assert.ok(found.includes("lds-race at 10 in 2"), found.join());
  assert.match(editor.printed.stderr, /race\.cl:10:.*\[lds-race\]/);
  assert.deepEqual([editor.frames[0].name, editor.frames[0].source.path], ["reverse", editor.program]);
  assert.equal(await editor.finish("continue"), 1);
  assert.match(editor.printed.stdout, /127,? +126/);
});

editorTest("without debugging, nothing stops it", async (editor) => {
  await editor.open({ ...SWAP, args: [...SWAP.args, "--print", "s9"], noDebug: true, stopOnEntry: true });
  await editor.breakAt({ line: 4 });
  assert.equal(await editor.finish("configurationDone"), 0);
  assert.match(editor.printed.stdout, /^s9\b.*\b5\b/);
});
