#!/usr/bin/env node
// @ts-check
// Resumes a copy of a Copilot CLI session in the pinned client, and prints the chat-completions messages that the model got.
//   copilot-replay.mjs [--history] [--after FILE] ID/events.jsonl
// The client unpacks itself when it starts. COPILOT_CACHE names a directory that keeps that between runs.
import fs from "node:fs";
import path from "node:path";
import { chatCompletions, PROBE, replay } from "./replay.mjs";

/**
 * The client goes by the folder's name. A file that lies in no such folder gets the one that its header names.
 * @type {(source: string) => string}
 */
function idOf(source) {
  const folder = path.basename(path.dirname(source));
  if (path.basename(source) === "events.jsonl" && /^[0-9a-f-]{36}$/.test(folder)) return folder;
  return /"sessionId": ?"([^"]+)"/.exec(fs.readFileSync(source, "utf8"))?.[1] ?? folder;
}

/** @type {import("./replay.mjs").Client["prepare"]} */
function prepare({ source, program, home, cwd, url, put }) {
  const id = idOf(source);
  const copy = put(`.copilot/session-state/${id}/events.jsonl`, fs.readFileSync(source));
  const workspace = path.join(path.dirname(source), "workspace.yaml");
  if (fs.existsSync(workspace)) put(`.copilot/session-state/${id}/workspace.yaml`, fs.readFileSync(workspace));
  return {
    // Without -C the client would move to the directory that the session recorded.
    command: [program, "--no-auto-update", "-C", cwd, `--resume=${id}`, "--prompt", PROBE],
    env: {
      XDG_CACHE_HOME: process.env.COPILOT_CACHE ?? path.join(home, "cache"),
      COPILOT_OFFLINE: "true", COPILOT_AUTO_UPDATE: "false", COPILOT_MODEL: "mock-model",
      COPILOT_PROVIDER_API_KEY: "dummy", COPILOT_PROVIDER_BASE_URL: `${url}/v1`,
    },
    stored: () => copy,
  };
}

await replay({ variable: "COPILOT_BIN", prepare, answer: chatCompletions, history: (messages) => messages.slice(1, -1) });
