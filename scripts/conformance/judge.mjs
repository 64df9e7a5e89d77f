#!/usr/bin/env node
// @ts-check
// Gives a copy of any session file to its real agent, and fails unless the model gets what
// sess-show --context says. Exit 77 means that no pinned agent resumes such a file.
//   judge.mjs FILE
import fs from "node:fs";
import path from "node:path";
import { compare, rows, scratch, sess } from "./lib.mjs";

/** @typedef {{ path: string, id: string, agent: string, kind: string, parent: string | null, messages: number }} Row */

/** @type {(file: string) => Row} */
const describe = (file) => rows(sess("ls", "--json", file))[0];

/** @type {(from: string, to: string) => string} */
function place(from, to) {
  fs.mkdirSync(path.dirname(to), { recursive: true });
  fs.copyFileSync(from, to);
  return to;
}

/**
 * Each of these puts a copy where its agent finds it, and returns null for a file that the agent does not resume.
 * @type {Record<string, (row: Row, home: string) => string | null>}
 */
const layouts = {
  claude: (row, home) => (row.id.length === 36 ? place(row.path, `${home}/projects/-work/${row.id}.jsonl`) : null),
  codex(row, home) {
    const day = `${home}/sessions/2026/01/01`;
    // A fork may read its history from an ancestor.
    const seen = new Set([row.path]);
    for (let above = row.parent; above && !seen.has(above); above = describe(above).parent) {
      seen.add(above);
      place(above, `${day}/${path.basename(above)}`);
    }
    const name = path.basename(row.path);
    return place(row.path, `${day}/${name.startsWith("rollout-") ? name : `rollout-2026-01-01T00-00-00-${row.id}.jsonl`}`);
  },
  pi(row, home) {
    const text = fs.readFileSync(row.path, "utf8"); // pi refuses a working directory that is not there
    fs.writeFileSync(`${home}/session.jsonl`, text.replace(/"cwd": ?"(?:[^"\\]|\\.)*"/, `"cwd":${JSON.stringify(home)}`));
    return `${home}/session.jsonl`;
  },
  gemini: (row) => (row.kind === "child" && !/^session-/.test(path.basename(row.path)) ? null : row.path),
  "oh-my-pi": (row) => row.path,
  opencode: (row) => row.path,
  copilot: (row) => (row.id.length === 36 ? row.path : null),
  qwen: (row, home) => (/^[0-9a-f-]{32,36}$/i.test(row.id) ? place(row.path, `${home}/${row.id}.jsonl`) : null),
};

const row = describe(process.argv[2]);
const home = scratch();
const copy = row.messages > 0 && !/\.(gz|zst)$/.test(row.path) ? layouts[row.agent]?.(row, home) : null;
if (copy) {
  const { shown, sent } = compare(copy);
  const at = [...shown, undefined].findIndex((line, i) => line !== sent[i]);
  /** @type {(line?: string) => string} */
  const quote = (line) => (line === undefined ? "nothing more" : JSON.stringify(line.slice(0, 120)));
  if (at >= 0) console.log(`as item ${at + 1}, sess shows ${quote(shown[at])} and the agent sends ${quote(sent[at])}`);
  process.exitCode = at >= 0 ? 1 : 0;
} else {
  process.exitCode = 77;
}
fs.rmSync(home, { recursive: true });
