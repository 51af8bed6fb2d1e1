// A bad request gets a reason, and the session goes on.
const assert = require("node:assert/strict");
const { spawnSync } = require("node:child_process");
const { test } = require("node:test");
const { SWAP, editorTest, inRepository } = require("./editor.js");

editorTest("a launch that cannot begin says why", async (editor) => {
  await editor.initializeRequest();
  for (const [configuration, reason] of [
    [{}, /'program' must be a string/],
    [{ program: "missing.s" }, /missing\.s/],
    [{ ...SWAP, cwd: "/missing" }, /cannot work in '\/missing'/],
    [{ ...SWAP, args: ["--globl", "64"] }, /did you mean '--global'/],
    [{ ...SWAP, args: "--global 64" }, /'args' must be a list/],
    [{ ...SWAP, global: 64 }, /put --global into 'args'/],
    [{ ...SWAP, args: ["--lds", 60000] }, /refused/],
    [{ program: inRepository("samples/race.cl"), args: ["-D", "item=1"] }, /race\.cl:\d+:\d+: error/],
  ]) {
    await assert.rejects(editor.launchRequest(configuration), reason);
  }
  await assert.rejects(editor.ask("stackTrace", { threadId: 1 }), /needs a launch/);
  await editor.launchRequest(SWAP);
  assert.equal(await editor.finish("configurationDone"), 0);
});

editorTest("requests about what is not there", async (editor) => {
  await editor.open({ ...SWAP, stopOnEntry: true });
  await editor.move("configurationDone");
  const stale = await editor.row("Registers");
  await editor.move("next");
  for (const [command, parameters, reason] of [
    ["launch", SWAP, /has had its launch/],
    ["goto", {}, /no request 'goto'/],
    ["next", { threadId: 3 }, /no thread 3/],
    ["stackTrace", { threadId: "1" }, /'threadId' must be a whole number/],
    ["scopes", { frameId: 99 }, /no frame 99/],
    ["variables", stale, /not of this stop/],
    ["evaluate", { expression: "lds[512]" }, /outside the workgroup's window/],
    ["exceptionInfo", { threadId: 1 }, /not at a fault/],
    ["readMemory", { memoryReference: "lds:0", count: 4 }, /not a memory reference/],
    ["readMemory", { memoryReference: "0x0", count: 2 ** 40 }, /at most/],
    ["writeMemory", { memoryReference: "lds:1:0:510", data: "AAAAAA==" }, /outside/],
    ["writeMemory", { memoryReference: "lds:1:0:0", data: "?" }, /not base64/],
    ["disassemble", { memoryReference: "0x0", instructionCount: 2 ** 40 }, /at most/],
  ]) {
    await assert.rejects(editor.send(command, parameters), reason);
  }
  editor.program = inRepository("samples/race.cl");
  assert.match((await editor.breakAt({ line: 10 }))[0].message, /no code comes from/);
  assert.equal((await editor.ask("dataBreakpointInfo", { name: "1 + 1" })).dataId, null);
  await editor.stopsAt("next", "step", 4);
});

test("what is not the protocol ends the adapter with a message", () => {
  const framed = (content) => `Content-Length: ${content.length}\r\n\r\n${content}`;
  for (const [input, reason] of [
    ["hello\r\n\r\n", /no Content-Length/],
    ["x".repeat(5000), /header is longer/],
    ["Content-Length: 99999999999\r\n\r\n", /99999999999/],
    ["Content-Length: 9\r\n\r\n{", /ends inside/],
    [framed("{]"), /not a JSON object/],
    [framed("[".repeat(30000)), /nested/],
  ]) {
    const { status, stdout, stderr } = spawnSync(process.env.GCNEMU, ["dap"], { input, encoding: "utf8" });
    assert.deepEqual([status, stdout], [2, ""]);
    assert.match(stderr, reason);
  }
});
