import assert from "node:assert/strict";
import fs from "node:fs";
import test from "node:test";
import { claudeSample, codexIDs, context, copy, fromContext, read, resumesAsShown, run, scratch, sess } from "./lib.mjs";

function repaired(file) {
  const result = sess("repair", "--guess", "--cwd", scratch(), file) || file;
  sess("check", "--fail-on", "warning", "--disable", "duplicate-session,wrong-folder", result);
  return result;
}

for (const folder of ["damaged", "resaved"]) {
  test(`pi resumes every ${folder} sample once it is repaired`, () => {
    const dir = copy(`pi/${folder}`);
    for (const name of fs.readdirSync(dir)) {
      const file = repaired(`${dir}/${name}`);
      const history = resumesAsShown(file);
      for (const prompt of ["Why is the café total wrong?", "Add the tax.", "Now test it."]) assert.ok(history.includes(`user: ${prompt}`), name);
      assert.equal(history.includes("user: Tax added."), name.startsWith("compaction"), `${name}: ${history}`);
      history.forEach((line, i) => line.startsWith("result") && assert.match(history[i - 1], /^call/, name));
    }
  });
}

// Each takes the lines of a file and the index of one in the middle that holds a prompt.
const damages = {
  glued: (lines, i) => lines.toSpliced(i - 1, 2, lines[i - 1] + lines[i]),
  "torn then glued": (lines, i) => lines.with(i, lines[i].slice(0, 60) + lines[i]),
  padded: (lines, i) => lines.with(i, "\0".repeat(64) + lines[i]),
  masked: (lines, i) => lines.with(i, lines[i].replace('"timestamp"', '"note":"a\\***b","timestamp"')),
  "torn tail": (lines, i) => lines.with(-1, lines[i].slice(0, 70)),
  indented: (lines) => lines.map((line) => line && JSON.stringify(JSON.parse(line), null, 2)),
  "invalid UTF-8": (lines, i) => lines.with(i, lines[i].replace('"timestamp"', '"note":"\u00ff","timestamp"')),
};
const chainDamages = {
  dangling: (lines, i) => lines.with(i, lines[i].replace(/"parentUuid":"[0-9a-f]{8}/, '"parentUuid":"deadbeef').replace(/"timestamp":"2026/, '"timestamp":"2027')),
  cycle: (lines, i) => lines.map((line) => line.replace('"parentUuid":null', `"parentUuid":"${JSON.parse(lines[i]).uuid}"`)),
  twice: (lines, i) => lines.toSpliced(i, 0, lines[i]),
  "stale pointer": (lines, i) => lines
    .toSpliced(i, 0, `{"type":"system","subtype":"turn_duration","uuid":"old","parentUuid":"${JSON.parse(lines[i]).parentUuid}"}`)
    .with(-1, '{"type":"last-prompt","leafUuid":"old"}\n'),
};

for (const [agent, file, isPrompt, kinds] of [
  ["Claude Code", `${copy("claude-code")}/${claudeSample("parallel-tools")}`, /"type":"user".*"Read both files slowly"/, { ...damages, ...chainDamages }],
  ["Codex", sess("ls", "-d", copy("codex/home"), codexIDs.basic), /"response_item".*"List the files"/, { ...damages, headless: (lines) => lines.slice(1) }],
]) {
  const lines = read(file).split("\n");
  const want = fromContext(context(file));
  for (const [kind, damage] of Object.entries(kinds)) {
    test(`${agent} resumes a repaired file: ${kind}`, () => {
      fs.writeFileSync(file, damage(lines, lines.findIndex((line) => isPrompt.test(line))).join("\n"), "latin1");
      run("sess", ["check", "--fail-on", "note", file], { status: 1 });
      assert.deepEqual(resumesAsShown(repaired(file)), want);
    });
  }
}
