// @ts-check
// A scratch home for the tests of Gemini CLI, with sess and the client both at work in it.
import assert from "node:assert/strict";
import fs from "node:fs";
import { settings, start, storedHistory } from "./gemini-client.mjs";
import { fromContext, fromGemini, read, run, samples, scratch } from "./lib.mjs";

/** @type {Record<string, string>} */
export const index = JSON.parse(read(`${samples}/gemini/index.json`));

export class Home {
  home = fs.realpathSync(scratch());
  store = `${this.home}/.gemini/tmp`;
  cwd = this.project("shop");

  /** @param {object} [retention] */
  constructor(retention) {
    fs.mkdirSync(this.store, { recursive: true });
    const general = { ...settings.general, sessionRetention: retention };
    fs.writeFileSync(`${this.home}/.gemini/settings.json`, `// the user's\n${JSON.stringify({ ...settings, general })}`);
  }

  /** @type {(name: string) => string} */
  project(name) {
    fs.mkdirSync(`${this.home}/${name}`, { recursive: true });
    return `${this.home}/${name}`;
  }

  /** @type {(args: string[], status?: number) => string} */
  sess(args, status = 0) {
    const options = { status, cwd: this.cwd, env: { ...process.env, HOME: this.home, GEMINI_CLI_TRUST_WORKSPACE: "true" } };
    return run("sess", args, options);
  }

  /** @type {(file: string, field: string) => any} */
  fact(file, field) {
    return JSON.parse(this.sess(["ls", "--json", file]))[field];
  }

  /**
   * Puts a sample into the folder of the shop, as if the client had last used it so many days ago.
   * @type {(name: string, days?: number) => string}
   */
  plant(name, days = 0) {
    const source = `${samples}/gemini/${index[name]}`;
    const file = `${this.store}/shop/chats/${source.slice(source.lastIndexOf("/") + 1)}`;
    fs.mkdirSync(`${this.store}/shop/chats`, { recursive: true });
    fs.writeFileSync(`${this.store}/shop/.project_root`, this.cwd);
    const then = new Date(Date.now() - days * 86_400_000).toISOString();
    fs.writeFileSync(file, read(source).replace(/("lastUpdated": ?")[^"]*/g, `$1${then}`));
    const subagents = `${samples}/gemini/home/tmp/shop/chats/${this.fact(file, "id")}`;
    if (fs.existsSync(subagents)) fs.cpSync(subagents, `${this.store}/shop/chats/${this.fact(file, "id")}`, { recursive: true });
    return file;
  }

  /**
   * Has the client answer a prompt, and returns the history that came before it.
   * @type {(command: string[], script?: import("./gemini-client.mjs").Reply[], prompt?: string) => Promise<string[]>}
   */
  async ask(command, script, prompt = `probe ${crypto.randomUUID()}`) {
    const { status, output, requests } = await start(this, [...command, "--prompt", prompt], script);
    assert.equal(status, 0, output);
    return fromGemini(storedHistory(requests[0], prompt));
  }

  /**
   * Lets sess-resume start the client on a session where it lies.
   * @type {(file: string) => Promise<string[]>}
   */
  async resumesAsShown(file) {
    const shown = fromContext(JSON.parse(this.sess(["show", "--context", file])));
    assert.deepEqual(await this.ask(["sess", "resume", file, "--"]), shown, file);
    return shown;
  }
}
