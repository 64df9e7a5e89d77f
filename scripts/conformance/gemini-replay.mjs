#!/usr/bin/env node
// @ts-check
// Resumes a copy of a Gemini CLI session in the pinned client, and prints the contents that the model got.
//   gemini-replay.mjs [--history] [--after FILE] SESSION_FILE
import fs from "node:fs";
import { answer, environment, settings, storedHistory } from "./gemini-client.mjs";
import { PROBE, replay } from "./replay.mjs";

/** @type {import("./replay.mjs").Client["prepare"]} */
function prepare({ source, program, cwd, url, put }) {
  const stored = fs.readFileSync(source);
  const id = /"sessionId"\s*:\s*"([^"]+)"/.exec(stored.toString())?.[1];
  const copy = put(`.gemini/tmp/project/chats/session-replay${source.endsWith(".json") ? ".json" : ".jsonl"}`, stored);
  put(".gemini/tmp/project/.project_root", cwd);
  put(".gemini/settings.json", { ...settings, general: { ...settings.general, sessionRetention: { enabled: false } } });
  return {
    command: [process.execPath, program, `--resume=${id}`, "--prompt", PROBE],
    env: environment(url),
    stored: () => copy.replace(/\.json$/, ".jsonl"), // it goes on beside a document
  };
}

await replay({ variable: "GEMINI_BIN", prepare, answer, history: (contents) => storedHistory(contents, PROBE) });
