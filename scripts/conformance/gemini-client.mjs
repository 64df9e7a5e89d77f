// @ts-check
// Runs the pinned Gemini CLI in a home of the caller's, against a model on loopback that follows a script.
import { spawn } from "node:child_process";
import fs from "node:fs";
import http from "node:http";
import { eventStream } from "./replay.mjs";

/**
 * @typedef {object} Reply
 * @property {object[]} [parts] what the model says
 * @property {number} [tokens] what it claims to have been sent
 * @property {number} [status] of a refusal, in the place of a reply
 *
 * @typedef {{role: string, parts: any[]}} Content
 */

/** Without sessionRetention, the clean-up is on. */
export const settings = {
  general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
  privacy: { usageStatisticsEnabled: false },
  telemetry: { enabled: false },
  security: { auth: { selectedType: "gemini-api-key" } },
  model: { name: "gemini-2.5-pro" },
};

/** @type {(url: string) => Record<string, string>} */
export const environment = (url) => ({
  GEMINI_API_KEY: "dummy", GOOGLE_GEMINI_BASE_URL: url, GEMINI_CLI_TRUST_WORKSPACE: "true", GEMINI_CLI_NO_RELAUNCH: "true",
});

/** @type {(reply: Reply) => object} */
const response = ({ parts = [{ text: "ok" }], tokens = 100 }) => ({
  candidates: [{ content: { role: "model", parts }, finishReason: "STOP" }],
  usageMetadata: { promptTokenCount: tokens, candidatesTokenCount: 1, totalTokenCount: tokens + 1 },
});

/**
 * Plays the model. Only the turns of a conversation are streamed; any other request is for a summary.
 * @param {string} route
 * @param {string} body
 * @param {Reply} [reply]
 * @returns {import("./replay.mjs").Answer | undefined}
 */
export function answer(route, body, reply = {}) {
  const type = "application/json";
  if (route.includes(":countTokens")) return { type, text: JSON.stringify({ totalTokens: 1 }) };
  if (route.includes(":streamGenerateContent")) return { ...eventStream(response(reply)), messages: JSON.parse(body).contents };
  if (!route.includes(":generateContent")) return undefined;
  const text = body.includes("state_snapshot") ? "<state_snapshot>So far, so good.</state_snapshot>" : "A title";
  return { type, text: JSON.stringify(response({ parts: [{ text }] })) };
}

/**
 * Leaves out what the client adds afresh. Neighbouring user turns are sent as one, so that is parts and not whole turns.
 * @param {Content[]} contents
 * @param {string} prompt
 * @returns {Content[]}
 */
export const storedHistory = (contents, prompt) => contents
  .map((turn) => ({ ...turn, parts: turn.parts.filter(({ text }) => text !== prompt && !text?.startsWith("<session_context>")) }))
  .filter((turn) => turn.parts.length > 0);

/**
 * @param {Reply[]} script
 * @param {Content[][]} requests gets the contents of each turn
 * @returns {Promise<http.Server>}
 */
async function serve(script, requests) {
  const server = http.createServer(async (request, out) => {
    const reply = script[requests.length];
    const got = answer(request.url ?? "", Buffer.concat(await Array.fromAsync(request)).toString(), reply);
    if (got?.messages) requests.push(/** @type {Content[]} */ (got.messages));
    if (!got) out.writeHead(404).end();
    else if (got.messages && reply?.status) out.writeHead(reply.status).end(JSON.stringify({ error: { code: reply.status, message: "no" } }));
    else out.writeHead(200, { "content-type": got.type }).end(got.text);
  });
  await new Promise((ready) => server.listen(0, "127.0.0.1", () => ready(null)));
  return server;
}

/**
 * Runs a command that starts the client, which it finds on PATH as gemini.
 * @param {{home: string, cwd: string}} place
 * @param {string[]} command
 * @param {Reply[]} [script] the model says "ok" once that has run out
 * @returns {Promise<{status: number | null, output: string, requests: Content[][]}>}
 */
export async function start({ home, cwd }, command, script = []) {
  fs.mkdirSync(`${home}/bin`, { recursive: true });
  fs.writeFileSync(`${home}/bin/gemini`, `#!/bin/sh\nexec '${process.execPath}' '${process.env.GEMINI_BIN}' "$@"\n`, { mode: 0o755 });
  /** @type {Content[][]} */
  const requests = [];
  const server = await serve(script, requests);
  const { port } = /** @type {import("node:net").AddressInfo} */ (server.address());
  const env = { PATH: `${home}/bin:${process.env.PATH}`, HOME: home, TMPDIR: home, TZ: "UTC", ...environment(`http://127.0.0.1:${port}`) };
  const child = spawn(command[0], command.slice(1), { cwd, env, stdio: ["ignore", "pipe", "pipe"], timeout: 110_000 });
  let output = "";
  child.stdout.on("data", (text) => (output += text));
  child.stderr.on("data", (text) => (output += text));
  const status = await new Promise((done) => child.on("close", done));
  server.closeAllConnections();
  server.close();
  return { status, output, requests };
}
