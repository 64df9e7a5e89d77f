#!/usr/bin/env node
// Runs a command with the pinned pi and claude on its PATH, both pointed at a stand-in model on
// loopback, and prints the requests that the model got.
//   stand-in.mjs HOME COMMAND [ARG...]
import { spawn } from "node:child_process";
import fs from "node:fs";
import http from "node:http";

const [home, command, ...args] = process.argv.slice(2);
const server = http.createServer(async (request, response) => {
  console.log(Buffer.concat(await Array.fromAsync(request)).toString());
  const message = { id: "msg_1", type: "message", role: "assistant", model: "stand-in", content: [], usage: { input_tokens: 1, output_tokens: 1 } };
  const events = request.url.includes("/chat/") ? [{ choices: [{ index: 0, delta: { role: "assistant", content: "ok" }, finish_reason: "stop" }] }] : [
    { type: "message_start", message },
    { type: "content_block_start", index: 0, content_block: { type: "text", text: "ok" } },
    { type: "content_block_stop", index: 0 },
    { type: "message_delta", delta: { stop_reason: "end_turn" }, usage: { output_tokens: 1 } },
    { type: "message_stop" },
  ];
  response.writeHead(200, { "content-type": "text/event-stream" });
  response.end(events.map((e) => `${e.type ? `event: ${e.type}\n` : ""}data: ${JSON.stringify(e)}\n\n`).join(""));
});
await new Promise((ready) => server.listen(0, "127.0.0.1", ready));
const url = `http://127.0.0.1:${server.address().port}`;

for (const dir of ["bin", ".pi/agent"]) fs.mkdirSync(`${home}/${dir}`, { recursive: true });
fs.symlinkSync(`${process.env.PI_PREFIX}/node_modules/.bin/pi`, `${home}/bin/pi`);
fs.symlinkSync(process.env.CLAUDE_BIN, `${home}/bin/claude`);
const local = { baseUrl: `${url}/v1`, api: "openai-completions", apiKey: "none", models: [{ id: "stand-in" }] };
fs.writeFileSync(`${home}/.pi/agent/models.json`, JSON.stringify({ providers: { local } }));
const env = {
  HOME: home, TMPDIR: home, XDG_RUNTIME_DIR: home, PATH: `${home}/bin:${process.env.PATH}`, PI_OFFLINE: "1",
  ANTHROPIC_API_KEY: "dummy", ANTHROPIC_BASE_URL: url, CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
};
process.exitCode = await new Promise((done) => spawn(command, args, { env, stdio: ["ignore", 2, 2], timeout: 60_000 }).on("close", done)) ?? 1;
server.close();
server.closeAllConnections();
