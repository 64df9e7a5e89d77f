#!/usr/bin/env node
// @ts-check
// Runs a command with the pinned agents on its PATH, all pointed at a
// stand-in model on loopback, and prints the requests that the model got, one on each line.
//   stand-in.mjs [--terminal | --calls JSON] HOME COMMAND [ARG...]
// Each agent knows the models stand-in and costly, and takes costly unless it is told otherwise. Codex is
// read-only and asks for approvals. With --terminal the command gets one, and is ended after the first turn.
// With --calls the model makes the listed tool calls, one in each reply, before it says "ok".
import { spawn } from "node:child_process";
import fs from "node:fs";
import http from "node:http";
import path from "node:path";
import { fillIn, reply } from "./replies.mjs";

const args = process.argv.slice(2);
const inTerminal = args[0] === "--terminal";
if (inTerminal) args.shift();
/** @type {import("./replies.mjs").Call[]} */
const calls = args[0] === "--calls" ? JSON.parse(args.splice(0, 2)[1]) : [];
const [home, ...command] = args;

const server = http.createServer(async (request, response) => {
  const body = Buffer.concat(await Array.fromAsync(request)).toString();
  if (request.method !== "POST") return void response.writeHead(404).end();
  console.log(body);
  const isTurn = body.includes('"tools":[{'); // a request for a title has none
  const call = isTurn ? calls.shift() : undefined;
  const events = reply(request.url ?? "", call && fillIn(call, body));
  response.writeHead(200, { "content-type": "text/event-stream" });
  response.end(events.map((e) => `${e.type ? `event: ${e.type}\n` : ""}data: ${JSON.stringify(e)}\n\n`).join(""));
  if (isTurn) server.emit("turn");
});
await new Promise((ready) => server.listen(0, "127.0.0.1", () => ready(null)));
const url = `http://127.0.0.1:${/** @type {import("node:net").AddressInfo} */ (server.address()).port}`;

/**
 * @param {string} name a path below the home directory
 * @param {string | object} content
 */
function put(name, content) {
  fs.mkdirSync(path.dirname(path.join(home, name)), { recursive: true });
  fs.writeFileSync(path.join(home, name), typeof content === "string" ? content : JSON.stringify(content), { mode: 0o700 });
}

/**
 * @param {string[]} words
 * @returns {string}
 */
const shellLine = (words) => words.map((word) => `'${word.replaceAll("'", "'\\''")}'`).join(" ");

const { PI_PREFIX, OMP_PREFIX, CLAUDE_BIN = "", CODEX_BIN = "", OPENCODE_BIN = "", QWEN_BIN = "" } = process.env;
const agents = {
  pi: [`${PI_PREFIX}/node_modules/.bin/pi`],
  omp: [`${OMP_PREFIX}/node_modules/@oven/bun-linux-x64/bin/bun`, `${OMP_PREFIX}/node_modules/@oh-my-pi/pi-coding-agent/dist/cli.js`],
  claude: [CLAUDE_BIN],
  codex: [CODEX_BIN],
  opencode: [OPENCODE_BIN],
  qwen: [process.execPath, QWEN_BIN],
};
for (const [name, words] of Object.entries(agents)) put(`bin/${name}`, `#!/bin/sh\nexec ${shellLine(words)} "$@"\n`);

const providers = { local: { baseUrl: `${url}/v1`, api: "openai-completions", apiKey: "none", models: [{ id: "costly" }, { id: "stand-in" }] } };
put(".pi/agent/models.json", { providers });
put(".pi/agent/settings.json", { defaultProvider: "local", defaultModel: "costly" });
put(".omp/agent/models.yml", { providers });
put(".omp/agent/config.yml", {
  startup: { checkUpdate: false },
  modelRoles: { default: "local/costly" },
  disabledProviders: ["ollama", "llama.cpp", "lm-studio", "amazon-bedrock", "google-vertex"],
});
put(".claude/settings.json", { model: "costly", permissions: { defaultMode: "default" } });
put(".claude.json", {
  hasCompletedOnboarding: true, customApiKeyResponses: { approved: ["dummy"] }, projects: { [process.cwd()]: { hasTrustDialogAccepted: true } },
});
put(".codex/config.toml", `model = "costly"
model_provider = "mock"
approval_policy = "on-request"
sandbox_mode = "read-only"
check_for_update_on_startup = false
analytics = { enabled = false }
features = { plugins = false, apps = false, shell_snapshot = false, daemon_auto_start = false }
projects = { ${JSON.stringify(process.cwd())} = { trust_level = "trusted" } }
model_providers.mock = { name = "mock", base_url = "${url}/v1", wire_api = "responses", request_max_retries = 0, stream_max_retries = 0 }
`);
put(".qwen/settings.json", {
  general: { enableAutoUpdate: false },
  privacy: { usageStatisticsEnabled: false },
  memory: { enableManagedAutoMemory: false, enableManagedAutoDream: false },
  model: { name: "costly" },
  security: { auth: { selectedType: "openai", apiKey: "none", baseUrl: `${url}/v1` } },
});
// opencode gives a model with such a name as the second apply_patch, in the place of edit and write.
const models = { "stand-in": {}, "gpt-5-stand-in": {} };
const opencode = { provider: { local: { npm: "@ai-sdk/openai-compatible", options: { baseURL: `${url}/v1`, apiKey: "none" }, models } } };

const env = {
  HOME: home, TMPDIR: home, XDG_RUNTIME_DIR: home, PATH: `${home}/bin:${process.env.PATH}`, TERM: "xterm", TZ: "UTC",
  PI_OFFLINE: "1", AWS_EC2_METADATA_DISABLED: "true", DO_NOT_TRACK: "1",
  ANTHROPIC_API_KEY: "dummy", ANTHROPIC_BASE_URL: url, CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
  OPENCODE_CONFIG_CONTENT: JSON.stringify(opencode), OPENCODE_PURE: "1",
  OPENCODE_DISABLE_MODELS_FETCH: "1", OPENCODE_DISABLE_AUTOUPDATE: "1", OPENCODE_DISABLE_DEFAULT_PLUGINS: "1",
};

/** @returns {Promise<number>} the exit status */
function runPlainly() {
  const child = spawn(command[0], command.slice(1), { env, stdio: ["ignore", 2, 2], timeout: 60_000 });
  return new Promise((done) => child.on("close", (status) => done(status ?? 1)));
}

/** @returns {Promise<number>} 0 if a turn was taken, and otherwise a failure */
function runInTerminal() {
  const line = `stty rows 40 cols 120; exec ${shellLine(command)}`;
  const child = spawn("script", ["--quiet", "--return", "--command", line, "/dev/null"], { env, stdio: ["pipe", "pipe", 2], timeout: 60_000 });
  let answered = false;
  child.stdout.on("data", (screen) => {
    process.stderr.write(screen);
    if (screen.includes("\x1b[6n")) child.stdin.write("\x1b[1;1R"); // Codex waits to be told where the cursor is
  });
  server.once("turn", () => {
    answered = true;
    setTimeout(() => child.kill(), 1000); // once the agent has stored the turn
  });
  return new Promise((done) => child.on("close", (status) => done(answered ? 0 : status || 1)));
}

process.exitCode = await (inTerminal ? runInTerminal() : runPlainly());
server.close();
server.closeAllConnections();
