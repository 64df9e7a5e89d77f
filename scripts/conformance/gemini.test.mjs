import assert from "node:assert/strict";
import fs from "node:fs";
import { describe, test } from "node:test";
import { start } from "./gemini-client.mjs";
import { Home, index } from "./gemini-home.mjs";
import { context, expected, fromContext, fromGemini, read, resumesAsShown, rows, samples, scratch, sess } from "./lib.mjs";

const call = (name, args) => ({ functionCall: { id: `call_${name}`, name, args } });
const png = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";

describe("Gemini CLI", { concurrency: 2 }, () => {
  for (const [name, contents] of expected("gemini")) {
    test(`resumes a branch at each prompt of ${name}`, async () => {
      assert.deepEqual(fromContext(context(`${samples}/gemini/${index[name]}`)), fromGemini(contents));
      const h = new Home();
      const file = h.plant(name);
      for (const { ref } of rows(h.sess(["tree", "--prompts", "--json", file]))) {
        const shown = await h.resumesAsShown(h.sess(["branch", ref]));
        assert.deepEqual(shown, fromContext(context(ref)));
      }
    });
  }

  test("resumes a switch, a new session, and a repair of what 0.55.1 erased", async () => {
    const h = new Home();
    const rewound = h.plant("rewound");
    h.sess(["switch", `${rewound}:9426b6f2`]);
    h.sess(["name", rewound, "The third way"]);
    assert.equal((await h.resumesAsShown(rewound)).at(-1), "assistant: Reply to: Third question");
    assert.deepEqual(await h.resumesAsShown(h.sess(["new", "--agent", "gemini"])), []);

    const erased = h.plant("v055-resumed");
    const lines = read(erased).split("\n");
    fs.writeFileSync(erased, lines.toSpliced(9, 1).join("\n"));
    h.sess(["check", erased], 1);
    h.sess(["repair", "--in-place", erased]);
    assert.equal((await h.resumesAsShown(erased)).length, 4);
    assert.match((await start(h, ["gemini", "--list-sessions"])).output, /The third way/);
  });

  test("resumes an imported document, a pulled session and a redacted copy", async () => {
    const [here, there] = [new Home(), new Home()];
    await there.resumesAsShown(there.sess(["import", "--cwd", there.cwd, `${samples}/gemini/${index["v038-json"]}`]));
    const tools = here.plant("tool-use");
    const vault = `${scratch()}/vault`;
    here.sess(["push", "--vault", vault]);
    there.sess(["pull", "--vault", vault, "--map", `${here.cwd}=${there.cwd}`]);
    await there.resumesAsShown(there.fact("00000002", "path"));

    const key = `AKIA${"Q7".repeat(8)}`;
    fs.writeFileSync(tools, read(tools).replaceAll("pears", key));
    const masked = here.sess(["filter", "--redact", tools]);
    assert.ok(!read(masked).includes(key));
    await here.resumesAsShown(masked);
  });

  test("resumes what was filtered, fitted and rebased", async () => {
    const h = new Home();
    const [tools, rewound] = [h.plant("tool-use"), h.plant("rewound")];
    fs.writeFileSync(tools, read(tools).replaceAll("Here is the updated code", "many words ".repeat(2000)).replaceAll('"input":1000', '"input":9000'));
    await h.resumesAsShown(h.sess(["filter", "--strip-thinking", "--max-result", "60", tools]));
    const fitted = h.sess(["filter", "--fit", "6k", "--keep-last", "1", tools]);
    assert.ok(fs.statSync(fitted).size < 20_000);
    await h.resumesAsShown(fitted);
    const rebased = await h.resumesAsShown(h.sess(["rebase", "--drop", "u2", "--pick", `${tools}:u1`, rewound]));
    assert.ok(rebased.includes("call call_cf5bc6 replace") && !rebased.includes("user: Another way"));
  });

  test("writes tools, pictures, failures and a compaction that sess reads as it does", async () => {
    const h = new Home();
    fs.writeFileSync(`${h.cwd}/dot.png`, Buffer.from(png, "base64"));
    fs.writeFileSync(`${h.cwd}/notes.txt`, "one\ntwo\n");
    await h.ask(["gemini", "--yolo"], [
      { parts: [{ text: "**Plan** Look first.", thought: true }, call("read_file", { file_path: "dot.png" }), call("no_such_tool", {})] },
      { parts: [call("replace", { file_path: "notes.txt", instruction: "count on", old_string: "two", new_string: "three" })] },
      { parts: [{ text: "Trying." }, call("run_shell_command", { command: "echo no; exit 3" })] },
    ], "Go through @notes.txt");
    const [{ path: file, id, firstPrompt }] = rows(h.sess(["ls", "--json"]));
    assert.equal(firstPrompt, "Go through @notes.txt");
    assert.equal(h.sess(["restore", file, "notes.txt", "-o", "-"]), "one\nthree");
    assert.match(h.sess(["show", file]), /echo no; exit 3 \(exit 3\)/);

    const resume = ["gemini", `--resume=${id}`];
    await start(h, [...resume, "--prompt", "Refused"], [{ status: 400 }]);
    await h.ask(resume, [], "/etc/hosts is what?");
    assert.deepEqual(rows(h.sess(["check", "--json", file])).map((f) => f.rule), ["dropped-prompt"]);
    await h.resumesAsShown(file);
    const stripped = h.sess(["filter", "--strip-images", file]);
    assert.ok(read(file).includes(png) && !read(stripped).includes(png));
    await h.resumesAsShown(stripped);
    await h.ask(resume, [{ parts: [call("list_directory", { dir_path: "." })], tokens: 900_000 }], "Fill the window");
    assert.match((await h.resumesAsShown(file))[0], /^user: <state_snapshot>/);
    assert.equal(rows(h.sess(["tree", "--prompts", "--json", file])).filter((e) => e.text === "Fill the window").length, 1);
    await h.resumesAsShown(h.sess(["branch", file]));

    const spent = h.sess(["stat", "--json", h.store]);
    await h.ask(["gemini", "--session-file", file], [{ tokens: 7 }]);
    const copy = rows(h.sess(["ls", "--json"])).find((s) => /session-\d{13}-/.test(s.path));
    assert.equal(copy.parent, file);
    assert.equal(JSON.parse(h.sess(["stat", "--json", h.store])).input, JSON.parse(spent).input + 7);
  });
});

for (const [name, agent] of [["tool-use", "claude"], ["compacted", "pi"], ["v038-json", "codex"]]) {
  test(`${agent} resumes a conversion of Gemini CLI's ${name}`, () => {
    const h = new Home();
    const file = h.plant(name);
    assert.deepEqual(resumesAsShown(h.sess(["import", "--to", agent, file])), fromContext(JSON.parse(sess("show", "--context", file))));
  });
}
