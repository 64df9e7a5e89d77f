// Gemini CLI deletes sessions when it starts. Nothing that sess writes may lead to that.
import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { describe, test } from "node:test";
import { start } from "./gemini-client.mjs";
import { Home, index } from "./gemini-home.mjs";
import { read, rows, samples, scratch } from "./lib.mjs";

const OLD = 400;
const filesOf = (h) => fs.readdirSync(h.store, { recursive: true }).map((name) => `${h.store}/${name}`).filter((f) => fs.statSync(f).isFile());

// startIn starts the client in the project of a session, and returns what it has deleted and what it lists.
// The client may exit before its clean-up has ended. It takes the oldest session last, so that one shows when it has.
async function startIn(h, file) {
  const canary = `${path.dirname(file)}/session-canary00.jsonl`;
  const before = filesOf(h);
  const header = { sessionId: "canary00", projectHash: "x", lastUpdated: "1990-01-01T00:00:00.000Z" };
  fs.writeFileSync(canary, `${JSON.stringify(header)}\n${JSON.stringify({ id: "1", type: "user", content: "hello" })}\n`);
  let output;
  for (let starts = 0; fs.existsSync(canary); starts++) {
    assert.ok(starts < 5, "the clean-up did not run to its end");
    const run = await start({ home: h.home, cwd: h.fact(file, "cwd") }, ["gemini", "--list-sessions"]);
    assert.equal(run.status, 0, run.output);
    output = run.output;
  }
  return { deleted: before.filter((f) => !fs.existsSync(f)).sort(), output };
}

// survives also demands that the client lists each of the files, which are of one project.
async function survives(h, ...files) {
  const ids = files.map((file) => h.fact(file, "id"));
  const { deleted, output } = await startIn(h, files[0]);
  assert.deepEqual(deleted, []);
  for (const id of ids) assert.ok(output.includes(`[${id}]`), `${id} is not in\n${output}`);
}

// refuses demands that a command fails with nothing written.
function refuses(h, args, status = 6) {
  const state = () => filesOf(h).map((file) => [file, read(file)]);
  const before = state();
  h.sess(args, status);
  assert.deepEqual(state(), before);
}

// renamed is a copy of a session, outside any store, under another id.
function renamed(h, file, id, text = read(file)) {
  const copy = `${scratch()}/${id}.jsonl`;
  fs.writeFileSync(copy, text.replaceAll(h.fact(file, "id"), id));
  return copy;
}

const firstLines = (file, n) => `${read(file).split("\n").slice(0, n).join("\n")}\n`;

describe("Gemini CLI deletes", { concurrency: 2 }, () => {
  test("no branch, new session, repair or filter of old sessions", async () => {
    const [old, h] = [new Home(), new Home()];
    const [tools, rewound, document, parent] = ["tool-use", "rewound", "v038-json", "subagent"].map((name) => old.plant(name, OLD));
    const first = h.sess(["new", "--agent", "gemini"]);
    const subagent = rows(old.sess(["ls", "--json", "--all"])).find((s) => s.kind === "child").path;
    const branch = (...args) => h.sess(["branch", "--cwd", h.cwd, "-o", path.dirname(first), ...args]);
    const local = [tools, rewound, document, parent, subagent].map((file) => branch(file));
    const torn = branch(tools);
    fs.appendFileSync(torn, '{"id":"x","type":"us');
    await survives(h, first, ...local, torn,
      branch("--before", `${tools}:u1`), branch(`${rewound}:u2`), ...branch("--count", "3", `${tools}:u1`).split("\n"),
      h.sess(["branch", first]), h.sess(["new", "--parent", local[0], "--summary-of", local[0]]),
      h.sess(["repair", torn]), h.sess(["filter", "--active", local[1]]), h.sess(["filter", "--redact", local[0]]),
      h.sess(["filter", "--strip-thinking", first]), h.sess(["rebase", "--drop", "u1", local[2]]));
  });

  test("nothing that was imported, imported again or pulled", async () => {
    const [old, h, puller, keeper] = [new Home(), new Home(), new Home(), new Home()];
    const files = Object.keys(index).map((name) => old.plant(name, OLD));
    const bring = (...args) => h.sess(["import", "--cwd", h.cwd, ...args]).split("\n");
    const plain = files[0];
    const whole = read(plain);
    const vault = `${scratch()}/vault`;
    const pull = () => {
      old.sess(["push", "--vault", vault]);
      puller.sess(["pull", "--vault", vault, "--map", `${old.cwd}=${puller.cwd}`]);
      keeper.sess(["pull", "--vault", vault, "--keep-settings"]);
    };
    fs.writeFileSync(plain, firstLines(plain, 7));
    const imported = files.map((file) => bring(file)[0]);
    pull();
    fs.writeFileSync(plain, whole); // the lines that it gains are old ones
    bring(plain);
    pull();
    const empty = bring(renamed(old, plain, "empty-session", firstLines(plain, 3)));
    const diverged = bring("--as-fork", renamed(old, plain, old.fact(plain, "id"), whole.replaceAll("the name", "the price")));
    await survives(h, ...imported, ...empty, ...diverged);
    for (const other of [puller, keeper]) {
      assert.equal(other.fact("00000001", "messages"), 4);
      await survives(other, ...files.map((file) => other.fact(old.fact(file, "id"), "path")));
    }
  });

  test("no session for the sake of another whose id starts alike", async () => {
    const h = new Home();
    const doomed = h.plant("plain", OLD);
    const alike = ["a", "b"].map((end) => renamed(h, doomed, `00000001-0000-4000-8000-00000000000${end}`));
    const imported = h.sess(["import", "--cwd", h.cwd, ...alike]).split("\n");
    refuses(h, ["branch", imported[0], "-o", `${path.dirname(doomed)}/session-mine-00000001.jsonl`]);
    assert.deepEqual((await startIn(h, doomed)).deleted, [doomed]);
    await h.resumesAsShown(imported[1]);
  });

  test("nothing that was changed in place, moved or restored, nor a backup", async () => {
    const h = new Home();
    const [masked, named, torn, rewritten, ...removed] = ["tool-use", "plain", "compacted", "rewound", "subagent", "v038-json"]
      .map((name) => h.plant(name, OLD));
    fs.writeFileSync(masked, read(masked).replaceAll("pears", `AKIA${"Q7".repeat(8)}`));
    h.sess(["filter", "--redact", "--in-place", masked]);
    h.sess(["name", named, "kept"]);
    fs.appendFileSync(torn, '{"id":"x","type":"us');
    h.sess(["repair", "--in-place", torn]);
    h.sess(["filter", "--active", "--in-place", rewritten]);
    h.sess(["rm", ...removed]);
    h.sess(["rm", "--restore", ...removed]);
    fs.writeFileSync(`${path.dirname(torn)}/.sess-killed.tmp`, "{"); // as a command leaves it that was killed while it wrote
    assert.ok(filesOf(h).some((file) => file.endsWith(".lost")));
    await survives(h, masked, named, torn, rewritten, ...removed);

    const mover = new Home();
    const ids = Object.keys(index).map((name) => mover.fact(mover.plant(name, OLD), "id"));
    mover.sess(["mv", mover.cwd, mover.project("elsewhere/shop")]);
    await survives(mover, ...ids.map((id) => mover.fact(id, "path")));
    assert.equal(read(`${mover.store}/shop/.project_root`), mover.cwd);
  });

  test("nothing that sess has refused to write", async () => {
    const h = new Home({ maxCount: 3 });
    const [parent, document] = [h.plant("subagent"), h.plant("v038-json")];
    const chats = path.dirname(parent);
    const subagent = rows(h.sess(["ls", "--json", "--all"])).find((s) => s.kind === "child").path;
    refuses(h, ["import", "--cwd", h.cwd, renamed(h, subagent, "a-subagent-alone")]);
    refuses(h, ["branch", `${samples}/pi/${fs.readdirSync(`${samples}/pi`).find((f) => f.endsWith(".jsonl"))}`, "-o", `${chats}/session-pi.jsonl`]);
    refuses(h, ["export", "--to", "markdown", parent, "-o", `${chats}/session-md-00000005.json`]);
    refuses(h, ["name", document, "a line more"], 4);
    refuses(h, ["filter", "--strip-thinking", "--in-place", document]);
    refuses(h, ["branch", "--count", "2", parent]);
    const third = h.sess(["branch", parent]);
    refuses(h, ["new", "--agent", "gemini"]);
    await survives(h, parent, document, third);
  });

  test("just what sess-ls --expiring lists", async () => {
    const h = new Home({ enabled: false });
    fs.mkdirSync(`${h.cwd}/.gemini`);
    fs.writeFileSync(`${h.cwd}/.gemini/settings.json`, JSON.stringify({ general: { sessionRetention: { enabled: true, maxAge: "2w", maxCount: 3 } } }));
    const files = Object.entries({ plain: 15, "tool-use": 1, compacted: 2, rewound: 3, "v038-json": 16 }).map(([name, days]) => h.plant(name, days));
    fs.copyFileSync(renamed(h, files[1], "00000001-new"), files[0].replace("13-53", "13-54")); // it goes with the first
    const listed = rows(h.sess(["ls", "--json", "--expiring"])).map((s) => s.path).sort();
    assert.equal(listed.length, 4);
    assert.deepEqual((await startIn(h, files[1])).deleted, listed);
  });

  test("nothing of other projects, and finds the folders that sess has made", async () => {
    const h = new Home();
    const own = h.plant("plain");
    const others = ["a/shop", "b/shop"].map((name) => h.sess(["branch", "--cwd", h.project(name), own]));
    for (const file of [...others, own]) await survives(h, file);
    assert.equal(new Set([...others, own].map((file) => path.dirname(file))).size, 3);

    const early = h.project("early"); // its sessions are still in the folder of an early release
    const chats = `${h.store}/${createHash("sha256").update(early).digest("hex")}/chats`;
    const [old, recent] = [["v038-json", OLD], ["rewound", 0]].map(([name, days]) => {
      const file = `${chats}/${path.basename(index[name])}`;
      fs.cpSync(h.plant(name, days), file);
      return file;
    });
    const id = h.fact(h.sess(["branch", "--cwd", early, own]), "id");
    const { output } = await start({ home: h.home, cwd: early }, ["gemini", "--list-sessions"]);
    assert.ok(output.includes(id) && output.includes(h.fact(recent, "id")), output);
    assert.ok(fs.existsSync(old)); // the client has cleaned up its own copy
  });
});
