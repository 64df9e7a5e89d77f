// @ts-check
// What the replay scripts share: a scratch home, a model on loopback that notes what it is sent, and one run of a client.
import { spawn } from "node:child_process";
import fs from "node:fs";
import http from "node:http";
import os from "node:os";
import path from "node:path";
import { parseArgs } from "node:util";

/** The prompt with which a session is resumed. The request that holds it is the one that counts. */
export const PROBE = "replay probe";

/**
 * @typedef {object} Stage where a client is about to run
 * @property {string} source the session file, which is only read
 * @property {string} program the pinned client
 * @property {string} home an empty directory
 * @property {string} cwd an empty project in it
 * @property {string} url of the model
 * @property {(name: string, content: string | Buffer | object) => string} put writes a file below home, and returns its path
 *
 * @typedef {object} Launch
 * @property {string[]} command resumes the session with PROBE
 * @property {Record<string, string>} env besides PATH, HOME, TMPDIR and TZ
 * @property {() => string} stored the path of the session once the client has ended
 *
 * @typedef {object} Answer
 * @property {string} type its media type
 * @property {string} text
 * @property {unknown[]} [messages] what was sent, if the request was for a turn of the conversation
 *
 * @typedef {object} Client
 * @property {string} variable names the pinned client in the environment; PATH is never searched
 * @property {(stage: Stage) => Launch} prepare copies the session to where the client finds it
 * @property {(route: string, body: string) => Answer | undefined} answer plays the model
 * @property {(messages: any[]) => unknown[]} history leaves out the system prompt, fresh context and the probe
 */

/**
 * @param {...object} events
 * @returns {{type: string, text: string}}
 */
export const eventStream = (...events) => ({ type: "text/event-stream", text: events.map((e) => `data: ${JSON.stringify(e)}\n\n`).join("") });

/** @type {Client["answer"]} */
export function chatCompletions(route, body) {
  if (!route.endsWith("/chat/completions")) return undefined;
  const request = JSON.parse(body);
  const { type, text } = eventStream({
    id: "chatcmpl-replay", object: "chat.completion.chunk", created: 1, model: request.model,
    choices: [{ index: 0, delta: { role: "assistant", content: "ok" }, finish_reason: "stop" }],
    usage: { prompt_tokens: 1, completion_tokens: 1, total_tokens: 2 },
  });
  const isTurn = request.tools?.length > 0; // a request for a title has none
  return { type, text: `${text}data: [DONE]\n\n`, messages: isTurn ? request.messages : undefined };
}

/** @type {(why: string) => never} */
function refuse(why) {
  console.error(`${why}\nusage: ${path.basename(process.argv[1])} [--history] [--after FILE] SESSION_FILE`);
  process.exit(2);
}

/**
 * @param {Client} client
 * @returns {Promise<{server: http.Server, url: string, probed: unknown[][]}>} probed grows by the messages of each turn with the probe
 */
async function serve(client) {
  /** @type {unknown[][]} */
  const probed = [];
  const server = http.createServer(async (request, response) => {
    const body = Buffer.concat(await Array.fromAsync(request)).toString();
    const answer = client.answer(request.url ?? "", body);
    if (!answer) return void response.writeHead(404).end();
    if (answer.messages && body.includes(PROBE)) probed.push(answer.messages);
    response.writeHead(200, { "content-type": answer.type }).end(answer.text);
  });
  await new Promise((ready) => server.listen(0, "127.0.0.1", () => ready(null)));
  const { port } = /** @type {import("node:net").AddressInfo} */ (server.address());
  return { server, url: `http://127.0.0.1:${port}`, probed };
}

/**
 * @param {Launch} launch
 * @param {Stage} stage
 * @returns {Promise<{status: number | null, stderr: string}>}
 */
function start({ command, env }, { home, cwd }) {
  const child = spawn(command[0], command.slice(1), {
    cwd, env: { PATH: "/usr/bin:/bin", HOME: home, TMPDIR: home, TZ: "UTC", ...env }, stdio: ["ignore", "ignore", "pipe"], timeout: 110_000,
  });
  let stderr = "";
  child.stderr.on("data", (text) => (stderr += text));
  child.on("error", (error) => (stderr += error.message));
  return new Promise((done) => child.on("close", (status) => done({ status, stderr })));
}

/**
 * @param {string} source
 * @param {string} program
 * @param {string} url
 * @returns {Stage}
 */
function setStage(source, program, url) {
  const home = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "replay-")));
  const cwd = path.join(home, "project");
  fs.mkdirSync(cwd);
  /** @type {Stage["put"]} */
  function put(name, content) {
    const file = path.join(home, name);
    fs.mkdirSync(path.dirname(file), { recursive: true });
    fs.writeFileSync(file, typeof content === "string" || Buffer.isBuffer(content) ? content : JSON.stringify(content));
    return file;
  }
  return { source: path.resolve(source), program: path.resolve(program), home, cwd, url, put };
}

/**
 * Is the whole of a replay script: it resumes the session that the command line names, and prints what the model got, as JSON.
 * With --history that is only the stored part. --after FILE saves the session as the client left it.
 * The exit status is 1 if the client did not resume, and 2 for wrong usage.
 * @param {Client} client
 * @returns {Promise<void>}
 */
export async function replay(client) {
  const { values, positionals } = parseArgs({ allowPositionals: true, options: { history: { type: "boolean" }, after: { type: "string" } } });
  const program = process.env[client.variable];
  if (positionals.length !== 1) refuse("need one session file");
  if (!program) refuse(`${client.variable} is not set`);
  if (Object.values(os.networkInterfaces()).flat().some((address) => !address?.internal)) refuse("loopback must be the only network");

  const { server, url, probed } = await serve(client);
  const stage = setStage(positionals[0], program, url);
  try {
    const launch = client.prepare(stage);
    const { status, stderr } = await start(launch, stage);
    if (status !== 0 || probed.length === 0) {
      console.error(`${stage.source} was not resumed (status ${status})\n${stderr.trim()}`);
      process.exitCode = 1;
      return;
    }
    if (values.after) fs.copyFileSync(launch.stored(), values.after);
    console.log(JSON.stringify(values.history ? client.history(probed[0]) : probed[0], null, 2));
  } finally {
    server.closeAllConnections();
    server.close();
    fs.rmSync(stage.home, { recursive: true, force: true, maxRetries: 3 });
  }
}
