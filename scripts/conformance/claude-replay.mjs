#!/usr/bin/env node
// Print the history that Claude Code sends to the model when it resumes a session.
//
//   claude-replay.mjs [--raw] [--keep] CONFIG_DIR CWD SESSION_ID [-- client flags...]
//
// The client works on a temporary copy of CONFIG_DIR/projects, with an empty
// environment, a dummy key and a mock API on loopback. CONFIG_DIR is not changed.
//   --raw   print the request's messages untouched (injected context and probe too)
//   --keep  keep the temporary copy and print its path on stderr
// Client binary: $CLAUDE_BIN, else the npm package installed beside this script; never PATH.
// Linux only: needs unshare(1) and ip(8) unless loopback is already the only interface.
// Exit status: 0 replayed, 1 the client did not resume, 2 usage or set-up error.
import { spawn, spawnSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import http from 'node:http';
import os from 'node:os';
import path from 'node:path';

const die = (text) => { console.error(`replay: ${text}`); process.exit(2); };

const argv = process.argv.slice(2);
const cut = argv.includes('--') ? argv.indexOf('--') : argv.length;
const flags = argv.slice(0, cut).filter((a) => a.startsWith('--'));
const operands = argv.slice(0, cut).filter((a) => !a.startsWith('--'));
if (operands.length !== 3 || flags.some((f) => f !== '--raw' && f !== '--keep'))
  die('usage: claude-replay.mjs [--raw] [--keep] CONFIG_DIR CWD SESSION_ID [-- client flags...]');
const [configDir, cwd, sessionId] = operands;
const bin = path.resolve(process.env.CLAUDE_BIN ??
  path.join(import.meta.dirname, `node_modules/@anthropic-ai/claude-code-linux-${process.arch}/claude`));
for (const p of [bin, cwd, path.join(configDir, 'projects')]) if (!fs.existsSync(p)) die(`not found: ${p}`);
// Given a path, the client would append to that file instead of the copy.
if (sessionId.includes('/') || sessionId.endsWith('.jsonl')) die('SESSION_ID must not be a path');

// Start again inside a loopback-only network namespace unless already in one.
const interfaces = Object.keys(os.networkInterfaces());
if (interfaces.length !== 1 || interfaces[0] !== 'lo') {
  if (process.env.REPLAY_UNSHARED) die('could not isolate the network');
  const child = spawnSync('unshare',
    [process.getuid() === 0 ? '-n' : '-rn', 'sh', '-c', 'ip link set lo up || exit 2; exec "$@"', 'sh',
      process.execPath, import.meta.filename, ...argv],
    { stdio: 'inherit', env: { PATH: '/usr/sbin:/usr/bin:/sbin:/bin', CLAUDE_BIN: bin, REPLAY_UNSHARED: '1' } });
  if (child.error) die(`unshare: ${child.error.message}`);
  process.exit(child.status ?? 2);
}

const probe = `replay-probe-${randomUUID()}`;
let captured;
const server = http.createServer(async (req, res) => {
  const text = Buffer.concat(await Array.fromAsync(req)).toString();
  const route = req.url.split('?')[0];
  const json = (status, value) => res.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(value));
  if (route === '/v1/messages/count_tokens') return json(200, { input_tokens: 1 });
  if (route !== '/v1/messages') return json(404, {});
  const body = JSON.parse(text);
  if (body.tools?.length && text.includes(probe)) captured ??= body; // side calls carry no tools
  const message = { id: `msg_${randomUUID()}`, type: 'message', role: 'assistant', model: body.model,
    content: [], stop_reason: null, stop_sequence: null, usage: { input_tokens: 1, output_tokens: 1 } };
  if (!body.stream) return json(200, { ...message, content: [{ type: 'text', text: 'ok' }], stop_reason: 'end_turn' });
  res.writeHead(200, { 'content-type': 'text/event-stream' });
  for (const event of [
    { type: 'message_start', message },
    { type: 'content_block_start', index: 0, content_block: { type: 'text', text: '' } },
    { type: 'content_block_delta', index: 0, delta: { type: 'text_delta', text: 'ok' } },
    { type: 'content_block_stop', index: 0 },
    { type: 'message_delta', delta: { stop_reason: 'end_turn', stop_sequence: null }, usage: { output_tokens: 1 } },
    { type: 'message_stop' },
  ]) res.write(`event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`);
  res.end();
});
await new Promise((done) => server.listen(0, '127.0.0.1', done));

const home = fs.mkdtempSync(path.join(os.tmpdir(), 'replay-'));
fs.cpSync(path.join(configDir, 'projects'), path.join(home, 'config/projects'), { recursive: true, dereference: true });
const client = spawn(bin, ['-p', probe, '--resume', sessionId, '--setting-sources', 'user', '--strict-mcp-config', ...argv.slice(cut + 1)], {
  cwd, timeout: 60_000, stdio: ['ignore', 'ignore', 'inherit'],
  env: {
    PATH: '/usr/bin:/bin', HOME: home, TMPDIR: home, CLAUDE_CODE_TMPDIR: home, XDG_RUNTIME_DIR: home,
    CLAUDE_CONFIG_DIR: path.join(home, 'config'),
    ANTHROPIC_API_KEY: 'dummy', ANTHROPIC_BASE_URL: `http://127.0.0.1:${server.address().port}`,
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
    DISABLE_AUTO_COMPACT: '1', CLAUDE_CODE_BLOCKING_LIMIT_OVERRIDE: '100000000', // show the stored history even when it is over the limit
  },
});
const status = await new Promise((done) => client.on('close', done).on('error', (e) => done(e.message)));
server.close();
server.closeAllConnections();
if (flags.includes('--keep')) console.error(`replay: kept ${path.join(home, 'config')}`);
else fs.rmSync(home, { recursive: true, force: true });

const blocksOf = (content) => (typeof content === 'string' ? [{ type: 'text', text: content }] : content ?? []);
const injected = (b) => b.type === 'text' && (b.text.startsWith('<system-reminder>') || b.text.trim() === probe);
function reduce(b) {
  switch (b.type) {
    case 'text': return { type: b.type, text: b.text };
    case 'thinking': return { type: b.type, thinking: b.thinking };
    case 'tool_use': return { type: b.type, id: b.id, name: b.name };
    case 'tool_result': return { type: b.type, tool_use_id: b.tool_use_id, is_error: b.is_error === true };
    default: return { type: b.type };
  }
}

if (captured) {
  const messages = flags.includes('--raw') ? captured.messages : captured.messages
    .filter((m) => m.role !== 'system')
    .map((m) => ({ role: m.role, content: blocksOf(m.content).filter((b) => !injected(b)).map(reduce) }))
    .filter((m) => m.content.length > 0);
  console.log(JSON.stringify(messages, null, 2));
} else {
  console.error(`replay: the client sent no request (exit status ${status})`);
  process.exitCode = 1;
}
