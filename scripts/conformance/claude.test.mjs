import assert from "node:assert/strict";
import test from "node:test";
import { claudeSample, context, copy, expected, fromClaude, fromContext, inHome, resumesAsShown, rows, samples, scratch, sess } from "./lib.mjs";

const config = copy("claude-code");

for (const [name, replay] of expected("claude-code")) {
  test(`Claude Code ${name}: the context, and a branch at each prompt`, () => {
    const file = `${config}/${claudeSample(name)}`;
    assert.deepEqual(fromContext(context(file)), fromClaude(replay));
    const prompts = rows(sess("tree", "--prompts", "--all", "--json", file));
    assert.ok(prompts.length > 0);
    for (const ref of [file, ...prompts.map((p) => p.ref)]) {
      assert.deepEqual(resumesAsShown(sess("branch", ref)), fromContext(context(ref)), ref);
    }
  });
}

test("Claude Code resumes an empty branch, a subagent's branch, every branch, and imports", () => {
  assert.deepEqual(resumesAsShown(sess("branch", "--before", `${config}/${claudeSample("plain")}:u1`)), []);
  assert.ok(resumesAsShown(sess("branch", "-d", config, "a5adfb2e1f664e5ba")).length > 1);
  assert.equal(resumesAsShown(sess("branch", "--whole", `${config}/${claudeSample("rewind")}:a7e1`)).length, 6);
  for (const name of ["compact-from-here", "parallel-tools"]) {
    const source = `${samples}/claude-code/${claudeSample(name)}`;
    const stored = inHome(scratch(), "import", "--drop-instructions", "--cwd", scratch(), source);
    assert.deepEqual(resumesAsShown(stored), fromContext(context(source)));
  }
});
