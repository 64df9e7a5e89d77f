// What is pulled on another machine resumes there: new, continued, and as the fork of a divergence.
import assert from "node:assert/strict";
import fs from "node:fs";
import test from "node:test";
import { claudeSample, codexIDs, copy, inHome, read, resumesAsShown, rows, samples, scratch, sess } from "./lib.mjs";

const sources = {
  pi: `${samples}/pi/healthy.jsonl`,
  "oh-my-pi": `${samples}/pi-family/oh-my-pi/snapcompact.jsonl`,
  "Claude Code": `${samples}/claude-code/${claudeSample("plain")}`,
  Codex: sess("ls", "-d", copy("codex/home"), codexIDs["fork-tip"]),
  "Qwen Code": `${samples}/qwen/${JSON.parse(read(`${samples}/qwen/index.json`)).plain}`,
};

// say appends a prompt, in the shape of the session's last one.
function say(file, text) {
  const records = rows(read(file));
  const prompt = structuredClone(records.findLast((r) => (r.message ?? r.payload)?.role === "user" && !r.toolUseResult));
  const last = records.findLast((r) => r.uuid ?? r.id ?? r.payload);
  prompt.timestamp = new Date().toISOString();
  if (prompt.payload) {
    Object.assign(prompt, { ordinal: last.ordinal + 1 || undefined, metadata: undefined });
    prompt.payload = { type: "message", role: "user", content: [{ type: "input_text", text }] };
  } else {
    const id = crypto.randomUUID();
    Object.assign(prompt, prompt.uuid ? { uuid: id, parentUuid: last.uuid } : { id: id.slice(0, 8), parentId: last.id });
    Object.assign(prompt.message, prompt.message.parts ? { parts: [{ text }] } : { content: [{ type: "text", text }] });
  }
  fs.appendFileSync(file, `${JSON.stringify(prompt)}\n`);
}

for (const [agent, source] of Object.entries(sources)) {
  test(`${agent} resumes what another machine has pushed`, () => {
    const [a, b, here, there, vault] = [scratch(), scratch(), scratch(), scratch(), scratch()];
    const push = (home) => inHome(home, "push", "--vault", vault, "--compress");
    const pull = (home, from, to) => inHome(home, "pull", "--vault", vault, "--map", `${from}=${to}`);
    const onA = inHome(a, "import", "--keep-settings", "--cwd", here, source);
    push(a);
    const onB = pull(b, here, there);
    say(onB, "said on b");
    push(b);
    assert.equal(pull(a, there, here), onA);

    say(onA, "then on a");
    say(onB, "then on b");
    push(a);
    const fork = pull(b, here, there);
    assert.match(resumesAsShown(onA).join(), /said on b.*then on a/s);
    assert.match(resumesAsShown(onB).join(), /said on b.*then on b/s);
    assert.match(resumesAsShown(fork).join(), /said on b.*then on a/s);
  });
}
