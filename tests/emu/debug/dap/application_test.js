// An application that launches kernels through a driver.
const assert = require("node:assert/strict");
const { editorTest, inRepository } = require("./editor.js");

const HOST = { program: process.env.DEBUG_HOST, args: ["sum.cl"], cwd: inRepository("samples/opencl") };

editorTest("a kernel stops inside its application, which then runs to its end", async (editor) => {
  await editor.open({ ...HOST, options: ["--mcpu", "gfx900", "--check"] });
  await editor.ask("setFunctionBreakpoints", { breakpoints: [{ name: "sum", condition: "workgroup == 1" }] });
  assert.equal((await editor.move("configurationDone")).reason, "function breakpoint");
  assert.equal(await editor.evaluate("get_group_id(0)"), "1");
  await editor.ask("setFunctionBreakpoints", { breakpoints: [] });
  const { line } = await editor.move("next");
  await editor.move("next");
  await editor.stopsAt("stepBack", "step", line);
  assert.equal(await editor.finish("continue"), 0);
  assert.match(editor.printed.stdout, /^gfx900.*: \d+/);
});

editorTest("a HIP program stops at its race, where its arrays and buffers can be read", async (editor) => {
  await editor.open({ program: process.env.HIP_BUGS, args: ["lds-race"], options: ["--check"], stopOnEntry: true });
  const entry = await editor.move("configurationDone");
  assert.equal(editor.frames[0].name, "forget_barrier");
  // The first wave passes on what the second has yet to store.
  assert.equal((await editor.move("continue")).description, "lds-uninitialized");
  const race = await editor.move("continue");
  assert.equal(race.description, "lds-race");
  assert.ok(entry.line <= race.line && entry.line >= race.line - 2, "the entry is shown in another function");
  assert.equal(await editor.evaluate("tile[5] + blockDim.x"), "133");
  assert.match((await editor.row("Arguments", "in", "[127]")).value, /^127\b/);
  assert.equal(await editor.finish("terminate"), 128 + 15);
});

editorTest("a program on PATH gets its arguments and variables, and gives its status", async (editor) => {
  const exited = editor.waitForEvent("exited");
  const script = 'echo "$1 $WORD"; echo warning >&2; exit 7';
  await editor.launch({ program: "sh", args: ["-c", script, "sh", "a b"], env: { WORD: "c" } });
  assert.equal((await exited).body.exitCode, 7);
  assert.deepEqual([editor.printed.stdout, editor.printed.stderr.split("\n")[0]], ["a b c\n", "warning"]);
});

editorTest("only the first process that launches a kernel is debugged", async (editor) => {
  await editor.open({ ...HOST, program: "sh", args: ["-c", '"$0" sum.cl && "$0" sum.cl', HOST.program], stopOnEntry: true });
  assert.equal((await editor.move("configurationDone")).reason, "entry");
  assert.equal(await editor.finish("continue"), 0);
  assert.match(editor.printed.stderr, /is not debugged/);
});

editorTest("an application that has stopped in a kernel can be ended", async (editor) => {
  await editor.open({ ...HOST, stopOnEntry: true });
  await editor.move("configurationDone");
  assert.equal(await editor.finish("terminate"), 128 + 15);
});

editorTest("an application that will not end is killed", async (editor) => {
  const printed = editor.waitForEvent("output");
  await editor.launch({ program: "sh", args: ["-c", "trap '' TERM; echo ready; sleep 100"] });
  await printed;
  assert.deepEqual((await editor.ask("threads")).threads, []);
  assert.equal(await editor.finish("terminate"), 128 + 9);
});
