import assert from "node:assert/strict";
import test from "node:test";
import { codexIDs, context, copy, expected, fromCodex, fromContext, inHome, resumesAsShown, rows, scratch, sess } from "./lib.mjs";

const home = copy("codex/home");
const fileOf = (name) => sess("ls", "-d", home, codexIDs[name]);

for (const [name, replay] of expected("codex")) {
  test(`Codex ${name}: the context, and a branch at each prompt`, () => {
    const file = fileOf(name);
    assert.deepEqual(fromContext(context(file)), fromCodex(replay));
    const prompts = rows(sess("tree", "--prompts", "--all", "--json", file));
    assert.ok(prompts.length > 0);
    for (const ref of [file, ...prompts.map((p) => p.ref)]) {
      assert.deepEqual(resumesAsShown(sess("branch", ref)), fromContext(context(ref)), ref);
    }
  });
}

test("Codex resumes an empty branch, and imports that stand alone", () => {
  resumesAsShown(sess("branch", "--before", `${fileOf("basic")}:u1`));
  for (const name of ["fork-of-fork", "reverted", "v0120-rollback"]) {
    const stored = inHome(scratch(), "import", "--cwd", scratch(), fileOf(name));
    assert.deepEqual(resumesAsShown(stored), fromContext(context(fileOf(name))));
  }
  resumesAsShown(inHome(scratch(), "import", "--drop-instructions", "--cwd", scratch(), fileOf("compacted")));
});
