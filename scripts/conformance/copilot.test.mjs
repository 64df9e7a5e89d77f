import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import path from "node:path";
import test from "node:test";
import { promisify } from "node:util";
import {
  asCopilotSends, claudeSample, context, copy, expected, fromChat, inHome, read, resume, resumesAsShown, rows, run, samples, scratch, sess, tool,
} from "./lib.mjs";
import { chatCompletions } from "./replay.mjs";

const dir = copy("copilot");
const index = JSON.parse(read(`${dir}/index.json`));
const sample = (name) => `${dir}/${index[name]}`;
const live = (n) => `${dir}/live/session-state/1000000${n}-0000-4000-8000-000000000000/events.jsonl`;
const [tools, attached, subagents, interactive] = [1, 2, 3, 4].map(live);

const shown = (selector) => asCopilotSends(context(selector));
const sendsAsShown = (file) => resumesAsShown(file).join("\n");

// changed writes a session with other text into a folder of its own.
function changed(file, change) {
  const folder = path.join(scratch(), path.basename(path.dirname(file)));
  fs.cpSync(path.dirname(file), folder, { recursive: true });
  fs.writeFileSync(`${folder}/events.jsonl`, change(read(file)));
  return `${folder}/events.jsonl`;
}

for (const [name, messages] of expected("copilot")) {
  test(`the context of ${name} is what the client was seen to send`, () => {
    assert.deepEqual(shown(sample(name)), fromChat(messages));
    const results = context(sample(name)).messages.filter((m) => m.role === "toolResult").map((m) => m.content[0].text);
    assert.deepEqual(results, messages.filter((m) => m.role === "tool").map((m) => m.content));
  });
}

test("it sends what is shown of skills, images, refusals, the user's commands and an interrupted turn", () => {
  assert.match(sendsAsShown(tools), /<skill-context name="tidy">[^]*<system_notification>/);
  assert.match(sendsAsShown(attached), /\nimage\n/);
  assert.match(sendsAsShown(interactive), /steer this[^]*<invoked_skills>/);
  assert.match(sendsAsShown(sess("branch", `${interactive}:u3`)), /<tagged_files>[^]*<user_shell_command_output>/);
});

test("it resumes a branch at each prompt, and one inside a turn", () => {
  const prompts = Object.keys(index).flatMap((name) => rows(sess("tree", "--prompts", "--json", sample(name))));
  assert.equal(prompts.length, 15);
  const inside = rows(sess("show", "--json", sample("tool-use"))).filter((e) => e.role === "toolResult")[2];
  for (const { ref } of [...prompts, inside]) assert.deepEqual(resume(sess("branch", ref)), shown(ref), ref);
});

test("it resumes a subagent's conversation as a session", () => {
  const done = rows(sess("grep", "--json", "--role", "assistant", "Done wa", subagents))[0];
  assert.match(sendsAsShown(sess("branch", done.ref)), /DO:wa\ncall \S+ create/);
});

test("it resumes an import, which has lost its permissions, and a pulled session", () => {
  const [home, other, vault] = [scratch(), scratch(), scratch()];
  const imported = inHome(home, "import", "--cwd", scratch(), interactive);
  assert.doesNotMatch(read(imported), /permissions_changed|approved-for/);
  assert.deepEqual(resume(imported), shown(interactive));
  inHome(home, "label", `${imported}:u2`, "second");
  inHome(home, "policy", imported, "--deny", "*opus*");
  inHome(home, "name", imported, "12");
  inHome(home, "push", "--vault", vault);
  assert.deepEqual(resume(inHome(other, "pull", "--vault", vault)), shown(interactive));
});

test("it refuses what check calls an error, and resumes the repair", () => {
  const damaged = changed(sample("tool-use"), (text) => text.replace(/"messageId":"[^"]*","orig/, '"orig').replace('{"turnId":"0"}', "{}"));
  tool("copilot-replay", [damaged], { status: 1 });
  run("sess", ["check", damaged], { status: 1 });
  fs.writeFileSync(path.join(path.dirname(damaged), "workspace.yaml"), "name: [");
  sess("repair", "--in-place", damaged);
  assert.deepEqual(resume(damaged), shown(sample("tool-use")));
});

test("it resumes masked and slimmed copies, and a rebase", () => {
  const masked = sendsAsShown(sess("filter", "--redact", "--redact-pattern", "Tidy things", tools));
  assert.match(masked, /<skill-context[^]*\[REDACTED/);
  assert.match(sendsAsShown(sess("filter", "--strip-images", "--strip-thinking", "--max-result", "40", attached)), /\[image removed\]/);
  assert.deepEqual(resume(sess("filter", "--drop-compacted", interactive)), shown(interactive));
  assert.doesNotMatch(sendsAsShown(sess("rebase", "--drop", "u2", sample("compacted"))), /Second question/);
});

test("it resumes a new session, and conversions with and without a summary", () => {
  assert.deepEqual(resume(inHome(scratch(), "new", "--agent", "copilot", "--cwd", scratch())), []);
  for (const source of ["pi/healthy.jsonl", "pi/branched.jsonl", `claude-code/${claudeSample("plain")}`]) {
    assert.match(sendsAsShown(inHome(scratch(), "import", "--to", "copilot", "--cwd", scratch(), `${samples}/${source}`)), /assistant: /);
  }
});

test("it sends a converted summary before the reply that follows it", () => {
  const source = `${samples}/qwen/${JSON.parse(read(`${samples}/qwen/index.json`)).compacted}`;
  const converted = inHome(scratch(), "import", "--to", "copilot", "--cwd", scratch(), source);
  assert.match(sendsAsShown(converted), /^[^]+\nassistant: Got it/);
});

test("it keeps the message of a clearing back until the user's next", () => {
  const clearing = { type: "session.context_cleared", data: { messagesCleared: 1, initialMessage: "Start again" } };
  const line = JSON.stringify({ ...clearing, id: crypto.randomUUID(), timestamp: new Date(), parentId: null });
  const cleared = changed(sample("plain"), (text) => text.replace('{"type":"assistant.message"', `${line}\n$&`));
  assert.match(sendsAsShown(cleared), /^assistant: [^]*Start again/);
});

for (const to of ["pi", "claude", "codex"]) {
  test(`${to} resumes conversions of it`, () => {
    const history = (file) => sendsAsShown(inHome(scratch(), "import", "--to", to, "--cwd", scratch(), file));
    assert.match(history(sample("tool-use")), /user: Create cart.txt and fix it\ncall \S+ create[^]*Tools finished/);
    assert.match(history(sample("compacted")), /The user asked about the shop[^]*After the summary/);
  });
}

test("sess-resume starts it on the session, in its directory and on the model that sess has chosen", async (t) => {
  const [home, cwd, bin] = [scratch(), scratch(), scratch()];
  const imported = inHome(home, "import", "--cwd", cwd, sample("plain"));
  inHome(home, "switch", imported, "--model", "github-copilot/other-model");
  fs.symlinkSync(process.env.COPILOT_BIN, `${bin}/copilot`);
  const asked = [];
  const server = http.createServer(async (request, response) => {
    const body = Buffer.concat(await request.toArray()).toString();
    const answer = chatCompletions(request.url, body);
    if (answer?.messages) asked.push(JSON.parse(body));
    response.writeHead(answer ? 200 : 404, { "content-type": "text/event-stream" }).end(answer?.text);
  }).listen(0, "127.0.0.1");
  t.after(() => server.close());
  await once(server, "listening");
  const env = {
    HOME: home, PATH: `${bin}:${process.env.PATH}`, XDG_CACHE_HOME: process.env.COPILOT_CACHE, COPILOT_OFFLINE: "true",
    COPILOT_AUTO_UPDATE: "false", COPILOT_MODEL: "mock-model", COPILOT_PROVIDER_BASE_URL: `http://127.0.0.1:${server.address().port}/v1`,
  };
  const started = promisify(execFile)("sess", ["resume", imported, "--", "--prompt", "Go on"], { env, timeout: 100_000 });
  started.child.stdin.end();
  await started;
  assert.equal(asked[0].model, "other-model");
  assert.match(JSON.stringify(asked[0].messages), /What does this project do[^]*Go on/);
  assert.equal(rows(read(imported)).find((e) => e.type === "session.resume").data.context.cwd, fs.realpathSync(cwd));
  assert.equal(rows(sess("ls", "--json", imported))[0].messages, 6);
});
