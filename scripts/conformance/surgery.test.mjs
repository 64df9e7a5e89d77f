import assert from "node:assert/strict";
import fs from "node:fs";
import test from "node:test";
import { claudeSample, copy, read, resumesAsShown, run, samples, scratch, sess } from "./lib.mjs";

const config = copy("claude-code");
const claude = (name) => `${config}/${claudeSample(name)}`;
const summary = `${scratch()}/summary`;
fs.writeFileSync(summary, "In short.");

for (const [agent, file, other, compacted] of [
  ["pi", copy("pi/healthy.jsonl"), copy("pi/branched.jsonl"), copy("pi/branched.jsonl")],
  ["Claude Code", claude("parallel-tools"), claude("thinking"), claude("compact-up-to-here")],
]) {
  test(`${agent} resumes the results of surgery`, () => {
    for (const args of [
      ["rebase", file, "--drop", "u1"],
      ["rebase", file, "--pick", `${file}:u1`, "--pick", `${other}:u1`],
      ["rebase", file, "--onto", `${other}:u2`],
      ["rebase", file, "--squash", "..u1", "--summary-file", summary],
      ["rebase", compacted, "--drop", "u3"],
      ["filter", file, "--max-result", "4", "--redact-pattern", "both|tax"],
      ["filter", other, "--strip-thinking", "--active"],
      ["filter", compacted, "--drop-compacted"],
      ["filter", file, "--prune", "u2"],
    ]) {
      const result = sess(...args);
      sess("check", result);
      assert.ok(resumesAsShown(result).length > 1, args.join(" "));
    }
  });
}

// dom loads a page in Chromium and returns it as it stands once its script has run.
function dom(page, fragment = "") {
  const root = process.getuid() === 0 ? ["--no-sandbox"] : [];
  return run("chromium", ["--headless", ...root, "--disable-gpu", "--disable-background-networking", "--disable-component-update", "--no-first-run",
    `--user-data-dir=${scratch()}`, "--dump-dom", `file://${page}${fragment}`]);
}

test("the HTML page runs its own script, and nothing from the session", () => {
  const markup = `</script></title></pre>"'><script>document.title="pwned"</script><img src=x onerror="document.title='pwned'"><iframe src=x>\`\`\`\n<b id=x>`;
  const hostile = read(`${samples}/pi/branched.jsonl`).replace(/(?<="(text|name|label|summary|path|model|cwd)":")/g, JSON.stringify(markup).slice(1, -1))
    .replace('"content":[', `"content":[${JSON.stringify({ type: "image", mimeType: "image/png", data: markup })},`);
  const file = `${scratch()}/hostile.jsonl`;
  fs.writeFileSync(file, hostile);
  const page = sess("export", "--to", "html", file, "-o", `${file}.html`);

  const loaded = dom(page).replace(/ src="data:[^"]*"/, "");
  assert.equal(loaded.match(/<script/g).length, 1);
  assert.doesNotMatch(loaded, /<title>pwned|<iframe|<b id|<img[^>]*onerror/);
  assert.match(loaded, /<article id="e8"[^>]* hidden/);
  assert.doesNotMatch(dom(page, "#e7"), /<article id="e8"[^>]* hidden/);
});
