// What the conformance tests share.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";

export const samples = path.resolve(import.meta.dirname, "../../testdata/samples");
export const scratch = () => fs.mkdtempSync(path.join(os.tmpdir(), "t-"));
export const read = (file) => fs.readFileSync(file, "utf8");
export const rows = (text) => text.split("\n").filter(Boolean).map((line) => JSON.parse(line));

export function run(command, args, { status = 0, ...options } = {}) {
  const result = spawnSync(command, args, { encoding: "utf8", maxBuffer: 1 << 30, timeout: 120_000, ...options });
  assert.equal(result.status, status, `${command} ${args.join(" ")}\n${result.stderr}${result.stdout?.slice(0, 2000)}`);
  return result.stdout.trim();
}

export const sess = (...args) => run("sess", args);
export const context = (selector) => JSON.parse(sess("show", "--context", selector));
export const tool = (name, args, options) => run(process.execPath, [path.join(import.meta.dirname, `${name}.mjs`), ...args], options);

// copy returns a scratch copy of a sample file or directory.
export function copy(sample) {
  const to = path.join(scratch(), path.basename(sample));
  fs.cpSync(path.join(samples, sample), to, { recursive: true });
  return to;
}

const blocks = (content) => (typeof content === "string" ? [{ type: "text", text: content }] : content ?? []);
const said = (role, text) => (text?.trim() ? [`${role}: ${text.trim()}`] : []);

// Each function below reduces a history to comparable lines: what was said, called and answered.

export const fromContext = ({ messages }) => messages.flatMap((m) => {
  if (m.role === "system" || m.stopReason === "aborted") return [];
  if (m.role === "toolResult") return [`result ${m.toolCallId}`];
  // In oh-my-pi, the history that a summary keeps follows it in blocks.
  if (m.summary !== undefined) return [...said("user", m.summary), ...fromContext({ messages: [{ role: "user", content: m.blocks }] })];
  return blocks(m.content).flatMap((b) => {
    if (b.type === "toolCall") return [`call ${b.id} ${b.name}`];
    return b.type === "image" ? ["image"] : said(m.role === "assistant" ? m.role : "user", b.text);
  });
});

const unwrap = (text) => /<summary>\n([^]*)<\/summary>$/.exec(text)?.[1] ?? text;

export const fromChat = (messages) => messages.flatMap((m) => {
  if (m.role === "system" || m.role === "developer") return [];
  if (m.role === "tool") return [`result ${m.tool_call_id}`];
  return [
    ...blocks(m.content).flatMap((b) => (b.type === "image_url" ? ["image"] : said(m.role, unwrap(b.text)))),
    ...(m.tool_calls ?? []).map((c) => `call ${c.id} ${c.function.name}`),
  ];
});

// Claude Code answers a last prompt or an interrupted turn by itself, and fills the place of what it leaves out.
const fillers = new Set([
  "assistant: No response requested.", "user: Continue from where you left off.", "user: (no content)",
  "assistant: [Tool use interrupted]", "user: [Orphaned tool result removed due to conversation resume]",
]);

export const fromClaude = (messages) => messages.flatMap((m) => m.content.flatMap((b) => {
  if (b.type === "tool_use") return [`call ${b.id} ${b.name}`];
  if (b.type === "tool_result") return [`result ${b.tool_use_id}`];
  return b.type === "image" ? ["image"] : said(m.role, b.text);
})).filter((line) => !fillers.has(line));

export const fromCodex = (items) => items.flatMap((item) => {
  if (item.call_id) return [item.type.endsWith("_call") ? `call ${item.call_id} ${item.name ?? item.type}` : `result ${item.call_id}`];
  if (item.role === "developer" || item.type === "reasoning") return [];
  return blocks(item.content ?? item.output).flatMap((b) => (b.type === "input_image" ? ["image"] : said(item.role ?? "user", b.text)));
});

// Qwen Code sends the texts of neighbouring replies as one, before their calls. Its own reminders cannot be told from stored ones.
export function asQwenSends(lines) {
  const sent = [];
  let reply = 0; // where the lines of the latest reply start
  for (const line of lines.filter((text) => !text.startsWith("user: <system-reminder>"))) {
    const words = /^assistant: ([^]*)/.exec(line)?.[1].replace(/\s+/g, "");
    if (words === undefined) sent.push(line);
    else if (sent[reply]?.startsWith("assistant: ")) sent[reply] += words;
    else sent.splice(reply, 0, `assistant: ${words}`);
    if (words === undefined && !line.startsWith("call ")) reply = sent.length;
  }
  return sent;
}

// Copilot CLI sends the texts of a message as one, which sess shows in pieces where the client has wrapped a prompt.
export function asCopilotSends({ messages }) {
  const joined = (content) => [{ type: "text", text: content.map((b) => b.text ?? "").join("") }, ...content.filter((b) => b.type !== "text")];
  return fromContext({ messages: messages.map((m) => (m.content ? { ...m, content: joined(blocks(m.content)) } : m)) });
}

// It also puts a caption of its own before each image.
const isCaption = (line, next) => next === "image" && /^user: (Attached image|Image file at path .*)$/.test(line);

// Gemini CLI answers an interrupted turn by itself. A file that follows a result is a part of that.
export const fromGemini = (contents) => contents.flatMap(({ role, parts }) => parts.flatMap((part, i) => {
  if (part.functionCall) return [`call ${part.functionCall.id} ${part.functionCall.name}`];
  if (part.functionResponse) return [`result ${part.functionResponse.id}`];
  const ofResult = parts.slice(0, i).findLast((earlier) => !earlier.inlineData)?.functionResponse;
  if (part.inlineData) return part.inlineData.mimeType.startsWith("image/") && !ofResult ? ["image"] : [];
  return said(role === "model" ? "assistant" : role, part.text);
})).filter((line) => line !== "assistant: [The previous response was interrupted before it completed.]");

// request gives a stored session to its real agent, and returns the messages that the model got.
function request(file, { agent, id }) {
  const home = (folder) => file.slice(0, file.lastIndexOf(`/${folder}/`));
  switch (agent) {
    case "claude": return JSON.parse(tool("claude-replay", ["--raw", home("projects"), scratch(), id]));
    case "gemini": return JSON.parse(tool("gemini-replay", ["--history", file]));
    case "codex": return JSON.parse(tool("codex-replay", ["--history", home("sessions"), id]));
    case "copilot": return JSON.parse(tool("copilot-replay", ["--history", file]));
    case "qwen": return JSON.parse(tool("qwen-replay", ["--history", file]));
    default: return JSON.parse(tool(`${agent === "oh-my-pi" ? "omp" : agent}-replay`, [file]));
  }
}

const history = (agent, got) => {
  if (agent === "claude") return fromClaude(withoutReminders(got));
  if (agent === "qwen") return asQwenSends(fromChat(got));
  if (agent === "copilot") return fromChat(got).filter((line, i, lines) => !isCaption(line, lines[i + 1]));
  if (agent === "gemini") return fromGemini(got);
  return agent === "codex" ? fromCodex(got) : fromChat(got).slice(0, -1);
};

// resume is the history in that request.
export function resume(file) {
  const [row] = rows(sess("ls", "--json", file));
  return history(row.agent, request(file, row));
}

function withoutReminders(messages) {
  const own = (b) => b.type === "text" && /^\s*(<system-reminder>|replay-probe-)/.test(b.text);
  return messages.filter((m) => m.role !== "system").map((m) => ({ ...m, content: blocks(m.content).filter((b) => !own(b)) }));
}

const textOf = (content) => blocks(content).map((b) => b.text ?? "").join("").replace(/\s+/g, "");

// changedResults names the real results whose text is not what sess shows. An agent may add words of its own.
function changedResults(messages, sent) {
  const texts = new Map();
  for (const part of sent.flatMap((m) => [m, ...blocks(m.content)])) {
    const id = part.tool_call_id ?? part.tool_use_id ?? (part.output === undefined ? undefined : part.call_id);
    if (id) texts.set(id, (texts.get(id) ?? "") + textOf(part.output ?? part.content));
  }
  return messages.filter((m) => m.role === "toolResult" && !m.isError && texts.has(m.toolCallId))
    .filter((m) => !texts.get(m.toolCallId).includes(textOf(m.content).toWellFormed()))
    .map((m) => `another text for result ${m.toolCallId}`);
}

// withoutAttachments leaves out of Claude Code's context the attachments that its request holds. The client wraps them
// in words of its own, and moves them to a neighbouring message, so it is enough that their text is there somewhere.
function withoutAttachments(file, lines, request) {
  const texts = request.flatMap((m) => blocks(m.content).flatMap((b) => [b, ...blocks(b.content)])).map((b) => b.text ?? "").join("\n");
  const attachments = rows(sess("show", "--json", file)).filter((e) => e.type === "attachment" && e.role);
  const attached = attachments.map((e) => `user: ${e.text?.trim()}`);
  const isSent = (line) => line.slice("user: ".length).split("\n").every((part) => texts.includes(part.trim()));
  return lines.filter((line) => !fillers.has(line) && !line.startsWith("user: <system-reminder>"))
    .filter((line) => !attached.includes(line) || !isSent(line));
}

// compare returns what sess shows of a stored session, and what its agent sends.
export function compare(file) {
  const [row] = rows(sess("ls", "--json", file));
  const before = context(file); // pi appends to the file
  const plain = row.agent === "copilot" ? asCopilotSends(before) : fromContext(before);
  const lines = row.agent === "qwen" ? asQwenSends(plain) : plain;
  const got = request(file, row);
  const shown = row.agent === "claude" ? withoutAttachments(file, lines, got) : lines;
  return { shown, sent: [...history(row.agent, got), ...changedResults(before.messages, got)] };
}

// resumesAsShown is guarantee 6.
export function resumesAsShown(file) {
  const whole = fromContext(context(file));
  const { shown, sent } = compare(file);
  assert.deepEqual(sent, shown, file);
  return whole;
}

export const claudeSample = (name) => JSON.parse(read(`${samples}/claude-code/index.json`)).samples.find((s) => s.name === name).file;
export const codexIDs = JSON.parse(read(`${samples}/codex/ids.json`));
export const expected = (agent) => fs.readdirSync(`${samples}/${agent}/expected`)
  .map((file) => [path.basename(file, ".json"), JSON.parse(read(`${samples}/${agent}/expected/${file}`))]);

// inHome runs sess with a scratch home, so that it writes where the agents look.
export const inHome = (home, ...args) => run("sess", args, { env: { ...process.env, HOME: home } });
