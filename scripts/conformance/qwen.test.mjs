import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import test from "node:test";
import {
  asQwenSends, claudeSample, codexIDs, context, copy, expected, fromChat, fromContext, inHome, read, resumesAsShown, rows, samples, scratch, sess, tool,
} from "./lib.mjs";

const index = JSON.parse(read(`${samples}/qwen/index.json`));
const store = copy("qwen");
const sample = (name) => `${store}/${index[name]}`;
const shown = (selector) => fromContext(context(selector));

for (const [name, replay] of expected("qwen")) {
  test(`Qwen Code ${name}: the context, and a branch at each prompt`, () => {
    const file = sample(name);
    assert.deepEqual(shown(file), fromChat(replay));
    const prompts = rows(sess("tree", "--prompts", "--all", "--json", file));
    assert.ok(prompts.length > 0);
    for (const { ref } of prompts) assert.deepEqual(resumesAsShown(sess("branch", ref)), shown(ref), ref);
  });
}

test("Qwen Code resumes an empty branch, a subagent's branch, and a branch between two results", () => {
  assert.deepEqual(resumesAsShown(sess("branch", "--before", `${sample("plain")}:u1`)), []);
  assert.equal(resumesAsShown(sess("branch", "-d", store, "general-purpose-call_3ff2bd")).length, 4);
  assert.equal(resumesAsShown(sess("branch", `${sample("tool-use")}:L17`)).at(-1), "result call_d29ee5");
});

test("Qwen Code resumes behind a compaction after a switch, through our own records", () => {
  const file = sess("branch", "--whole", sample("compacted"));
  sess("switch", `${file}:u3~1`, "--model", "qwen/other");
  sess("label", `${file}:u1`, "start");
  sess("policy", file, "--deny", "*/costly");
  sess("name", file, "Two questions");
  assert.equal(resumesAsShown(file).at(-1), "assistant: Reply to: Second question");
});

test("Qwen Code resumes a rebase, and a copy that is masked and cut", () => {
  assert.deepEqual(resumesAsShown(sess("rebase", sample("rewound"), "--drop", "u1")), shown(sample("rewound")).slice(2));
  const filtered = sess("filter", sample("tool-use"), "--redact-pattern", "cart", "--strip-thinking", "--max-result", "60");
  assert.doesNotMatch(read(filtered), /cart/);
  assert.equal(resumesAsShown(filtered).length, shown(sample("tool-use")).length);
});

test("Qwen Code loses the history behind a record of unknown type, and has it again after a repair", () => {
  const file = path.join(scratch(), path.basename(sample("plain")));
  const records = rows(read(sample("plain")));
  records[5].type = "note";
  records.splice(7, 0, records[7]);
  fs.writeFileSync(file, `\uFEFF${records.map((r) => JSON.stringify(r)).join("\n")}\n`);
  assert.deepEqual(resumesAsShown(file), Array(2).fill("assistant: Reply to: Think about the name"));
  assert.deepEqual(resumesAsShown(sess("repair", file)), shown(sample("plain")));
});

test("sess-resume starts Qwen Code on what was imported, pushed and pulled, and on the chosen model", () => {
  const [first, second, here, there, vault] = [scratch(), scratch(), scratch(), scratch(), scratch()];
  inHome(first, "import", "--cwd", here, sample("subagent"));
  inHome(first, "push", "--vault", vault);
  const [file] = inHome(second, "pull", "--vault", vault, "--map", `${here}=${there}`).split("\n");
  const before = shown(file);
  const requests = rows(tool("stand-in", [second, "sess", "resume", "--model", "qwen/stand-in", file, "--", "--prompt", "Go on"]));
  const turn = requests.find((request) => request.tools?.length);
  assert.equal(turn.model, "stand-in");
  assert.deepEqual(asQwenSends(fromChat(turn.messages)), asQwenSends([...before, "user: Go on"]));
  assert.deepEqual(shown(file), [...before, "user: Go on", "assistant: ok"]);
});

test("@ is the session from which Qwen Code runs sess", () => {
  const home = scratch();
  const file = inHome(home, "import", "--cwd", scratch(), sample("plain"));
  const calls = [{ name: "run_shell_command", input: { command: "cd / && sess ls @", is_background: false } }];
  const requests = rows(tool("stand-in", ["--calls", JSON.stringify(calls), home, "sess", "resume", file, "--", "--yolo", "--prompt", "Where?"]));
  assert.ok(JSON.stringify(requests.at(-1).messages.at(-1)).includes(`Output: ${file}`));
});

test("it works on an active goal by itself, but not once that is imported", () => {
  const last = rows(read(sample("plain"))).at(-1);
  const goal = {
    goalId: "g", revision: 1, objective: "Tidy up", status: "active", evidenceCursor: { recordId: last.uuid },
    turnCount: 0, activeTimeMs: 0, turnBudget: 1, createdAt: 1, updatedAt: 1,
  };
  const record = {
    uuid: crypto.randomUUID(), parentUuid: last.uuid, sessionId: last.sessionId, timestamp: last.timestamp, cwd: last.cwd,
    type: "system", subtype: "goal_state", systemPayload: { v: 2, cause: "create", snapshot: { v: 2, activity: "idle", goal } },
  };
  const file = path.join(scratch(), path.basename(sample("plain")));
  fs.writeFileSync(file, `${read(sample("plain"))}${JSON.stringify(record)}\n`);
  const afterResume = (source) => {
    const after = path.join(scratch(), "after.jsonl");
    tool("qwen-replay", ["--after", after, source]);
    return read(after);
  };
  assert.match(afterResume(file), /goal_runtime/);
  assert.doesNotMatch(afterResume(inHome(scratch(), "import", "--cwd", scratch(), file)), /goal_runtime/);
});

// Agents wrap summaries differently, and each supplies its own standing context.
const gist = (lines) => lines.filter((line) => !line.startsWith("user: <environment_context>"))
  .map((line) => line.replace(/^(user|assistant): /, "")).join("").replace(/\s+/g, "");

const conversions = [
  ["pi", "qwen", `${samples}/pi/branched.jsonl`],
  ["claude", "qwen", `${samples}/claude-code/${claudeSample("parallel-tools")}`],
  ["claude", "qwen", `${samples}/claude-code/${claudeSample("compact-auto")}`],
  ["codex", "qwen", sess("ls", "-d", `${samples}/codex`, codexIDs.compacted)],
  ["qwen", "pi", sample("compacted")],
  ["qwen", "claude", sample("tool-use")],
  ["qwen", "codex", sample("tool-use")],
];
for (const [from, to, file] of conversions) {
  test(`${from} converts and resumes in ${to}: ${path.basename(file)}`, () => {
    const converted = inHome(scratch(), "import", "--to", to, "--cwd", scratch(), file);
    assert.equal(gist(resumesAsShown(converted)), gist(shown(file)));
  });
}
