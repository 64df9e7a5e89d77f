#!/usr/bin/env node
// @ts-check
// Resumes a copy of a Qwen Code session in the pinned client, and prints the chat-completions messages that the model got.
//   qwen-replay.mjs [--history] [--after FILE] ID.jsonl
import fs from "node:fs";
import path from "node:path";
import { chatCompletions, PROBE, replay } from "./replay.mjs";

const settings = {
  general: { enableAutoUpdate: false },
  privacy: { usageStatisticsEnabled: false },
  telemetry: { enabled: false },
  memory: { enableManagedAutoMemory: false, enableManagedAutoDream: false },
  // A model that takes images and any length, so that the history is sent as it is stored.
  model: { generationConfig: { contextWindowSize: 10_000_000, modalities: { image: true }, splitToolMedia: false } },
  context: { clearContextOnIdle: { toolResultsThresholdMinutes: -1, toolResultsTotalCharsThreshold: -1 } },
  security: { auth: { selectedType: "openai" } },
};

/** @type {import("./replay.mjs").Client["prepare"]} */
function prepare({ source, program, cwd, url, put }) {
  const id = path.basename(source, ".jsonl");
  const chats = `.qwen/projects/${cwd.replace(/[^a-zA-Z0-9]/g, "-")}/chats`;
  const copy = put(`${chats}/${id}.jsonl`, fs.readFileSync(source));
  // The client refuses a session that began in another directory, unless this file places it here.
  const runtime = { schema_version: 1, pid: 2 ** 30, session_id: id, work_dir: cwd, hostname: "replay", started_at: 1, qwen_version: null };
  put(`${chats}/${id}.runtime.json`, runtime);
  put(".qwen/settings.json", settings);
  return {
    command: [process.execPath, program, "--resume", id, "--prompt", PROBE],
    env: { OPENAI_API_KEY: "dummy", OPENAI_MODEL: "mock-model", OPENAI_BASE_URL: `${url}/v1` },
    stored: () => copy,
  };
}

/** @type {(part: {text?: string}) => boolean} */
const isStored = ({ text }) => text !== PROBE && !text?.startsWith("<system-reminder>");

/**
 * Neighbouring user turns are sent as one, so what the client adds are parts and not whole messages.
 * @type {import("./replay.mjs").Client["history"]}
 */
const history = (messages) => messages.slice(1)
  .map((m) => (m.role === "user" && Array.isArray(m.content) ? { ...m, content: m.content.filter(isStored) } : m))
  .filter((m) => m.role !== "user" || m.content.length > 0);

await replay({ variable: "QWEN_BIN", prepare, answer: chatCompletions, history });
