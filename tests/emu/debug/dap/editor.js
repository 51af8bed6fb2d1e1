// What a user does in an editor, on top of Microsoft's client.
const assert = require("node:assert/strict");
const path = require("node:path");
const { test } = require("node:test");
const { DebugClient } = require("@vscode/debugadapter-testsupport");

const inRepository = (name) => path.resolve(__dirname, "../../../..", name);
const SWAP = { program: inRepository("tests/emu/debug/kernels/swap.s"), args: ["--local", "128", "--lds", "512"] };
const VARIABLES = {
  program: inRepository("tests/emu/debug/kernels/variables.cl"),
  args: "--global 256 --local 128 --arg buf:i32:5000 --arg local:512 --arg i32:1000 --arg f32:1,2,3,4".split(" "),
};

class Editor extends DebugClient {
  printed = { stdout: "", stderr: "", console: "" };

  constructor() {
    super(process.env.GCNEMU, "dap", "gcnemu");
    this.defaultTimeout = 120_000;
    this.on("output", ({ body }) => (this.printed[body.category] += body.output));
  }

  async ask(command, parameters) {
    return (await this.send(command, parameters)).body;
  }

  // Up to where breakpoints are set.
  async open(configuration) {
    this.program = configuration.program;
    await Promise.all([this.waitForEvent("initialized"), this.launch(configuration)]);
  }

  async breakAt(...breakpoints) {
    return (await this.ask("setBreakpoints", { source: { path: this.program }, breakpoints })).breakpoints;
  }

  // Sends a request, and gives the stop that follows, with its innermost frame.
  async move(command, parameters = {}) {
    const threadId = this.stopped?.threadId ?? 1;
    const [{ body }] = await Promise.all([this.waitForEvent("stopped"), this.send(command, { threadId, ...parameters })]);
    this.stopped = body;
    this.frames = (await this.ask("stackTrace", { threadId: body.threadId })).stackFrames;
    return { ...body, line: this.frames[0].line };
  }

  async stopsAt(command, reason, line, parameters) {
    const stop = await this.move(command, parameters);
    assert.deepEqual([stop.reason, stop.line], [reason, line]);
    return stop;
  }

  // Gives the exit status.
  async finish(command) {
    const waits = [this.waitForEvent("exited"), this.waitForEvent("terminated"), this.send(command, { threadId: 1 })];
    return (await Promise.all(waits))[0].body.exitCode;
  }

  async evaluate(expression, context = "watch") {
    return (await this.ask("evaluate", { expression, context, frameId: this.frames[0].id })).result;
  }

  async children({ variablesReference }, parameters = {}) {
    return (await this.ask("variables", { variablesReference, ...parameters })).variables;
  }

  // Opens the tree of variables along some names, of which the first is a scope's.
  async row(scope, ...names) {
    const named = (rows, name) => rows.find((row) => row.name === name) ?? assert.fail(`no row '${name}'`);
    let row = named((await this.ask("scopes", { frameId: this.frames[0].id })).scopes, scope);
    for (const name of names) row = { ...named(await this.children(row), name), parent: row.variablesReference };
    return row;
  }
}

function editorTest(name, body) {
  test(name, async () => {
    const editor = new Editor();
    await editor.start();
    try {
      await body(editor);
    } finally {
      await editor.stop();
    }
  });
}

module.exports = { SWAP, VARIABLES, editorTest, inRepository };
