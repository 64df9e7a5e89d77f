#!/usr/bin/env python3
"""Runs sess and its peers side by side, and prints ratios and peak memory.

usage: bench.py WORK_DIR [GROUP...]      after `. AGENTS_DIR/env.sh`

Times are medians of whole processes with a warm file cache. The two sides of a
comparison take turns, so that drift in the machine's speed falls on both.
"""
import glob
import itertools
import json
import os
import random
import re
import shutil
import statistics
import string
import subprocess
import sys
import time
import uuid
from pathlib import Path

sys.dont_write_bytecode = True
import shapes  # noqa: E402

TOP = Path(__file__).resolve().parent.parent
WORK = Path(sys.argv[1]).resolve()
CACHE, OUT = WORK / "cache", WORK / "out"
ENV = {"HOME": str(WORK / "home"), "SESS_CACHE": str(CACHE), "PATH": f"{TOP / 'bin'}:{os.environ['PATH']}", "PI_PREFIX": os.environ["PI_PREFIX"]}
REAL = [os.environ["REAL"]] if os.environ.get("REAL") else []  # a directory of real sessions, which is only read
ORACLE = ["node", TOP / "scripts/conformance/pi-oracle.mjs"]


def made(name, make):
    path = WORK / name
    if not path.exists():
        partial = WORK / f"{name}.partial"
        shutil.rmtree(partial, ignore_errors=True)
        partial.mkdir(parents=True)
        make(partial)
        partial.rename(path)
        os.sync()
    return path


def archive(name, *flags):
    def make(partial):
        subprocess.run([TOP / "scripts/mkarchive.py", partial / "sessions", *flags], check=True, stdout=subprocess.DEVNULL)
    return made(name, make)


def file_b():
    return glob.glob(f"{archive('B', '--sessions', '1', '--mb', '200')}/sessions/*/*")[0]


def once(command):
    """Returns the seconds, the peak MiB and the CPU seconds of one run."""
    start = time.perf_counter()
    child = subprocess.Popen([str(word) for word in command], env=ENV, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    if os.waitstatus_to_exitcode(status) > 1:
        sys.exit(f"failed: {command}")
    return time.perf_counter() - start, usage.ru_maxrss / 1024, usage.ru_utime + usage.ru_stime


def race(*commands, runs=5, before=lambda: None):
    no_cache()  # or both sides load what earlier races indexed, which hides their difference
    results = [[] for _ in commands]
    for _ in range(runs + 1):
        for command, result in zip(commands, results):
            before()
            result.append(once(command))
    return [(statistics.median(t for t, _, _ in r[1:]), max(m for _, m, _ in r[1:]), statistics.median(c for _, _, c in r[1:])) for r in results]


def report(work, ours, peer, theirs, faster=True):
    ratio = f"{theirs[0] / ours[0]:.1f}x as fast" if faster else f"{ours[0] / theirs[0]:.2f}x the time"
    print(f"| {work} | {ours[0] * 1000:.0f} ms, {ours[1]:.0f} MiB | {peer}: {theirs[0] * 1000:.0f} ms, {theirs[1]:.0f} MiB | {ratio} |", flush=True)


def no_cache():
    shutil.rmtree(CACHE, ignore_errors=True)


def no_output():
    shutil.rmtree(OUT, ignore_errors=True)
    OUT.mkdir()
    os.sync()


def bench_ls():
    a = archive("A")
    bypass, build, pi = race(["sess-ls", "--json", "--no-index", a], ["sess-ls", "--json", a], [*ORACLE, "list", a], before=no_cache, runs=3)
    report("List A, `--no-index`", bypass, "pi", pi)
    report("List A, building the index", build, "pi", pi)
    ours, find = race(["sess-ls", "--json", a], ["find", a, "-printf", "%s %T@"], runs=31)
    report("List A, index current", ours, "find", find, faster=False)


def bench_grep():
    a = archive("A")
    ours, rg = race(["sess-grep", "-F", "zebrafish", a], ["rg", "-F", "zebrafish", a], runs=11)
    report("Search A for a rare word", ours, "rg", rg, faster=False)
    for title, path in [("A", a)] + [("the real sessions", path) for path in REAL]:
        pattern = ["-i", "checkpoint.*race", path]
        ours, rg = race(["sess-grep", *pattern], ["rg", "--glob", "*.jsonl", *pattern], runs=11)
        work = f"Search {title}, `-i 'checkpoint.*race'`"
        report(work, ours, "rg", rg, faster=False)
        report(f"{work}, CPU time", (ours[2], ours[1]), "rg", (rg[2], rg[1]), faster=False)


def bench_find():
    for title, path in [("A", archive("A"))] + [("the real sessions", path) for path in REAL]:
        find, rg = ["sess-find", "--dir", path, "checkpoint", "race", "test", "file"], ["rg", "-c", "-i", "checkpoint", path]
        build, scan = race(find, rg, before=no_cache, runs=3)
        report(f"Find in {title}, building the index", build, "rg", scan, faster=False)
        ours, scan = race(find, rg, runs=21)
        report(f"Find in {title}, index current", ours, "rg", scan, faster=False)
        share = sum(f.stat().st_size for f in CACHE.glob("index.shelves/find-*")) / sum(f.stat().st_size for f in Path(path).rglob("*.jsonl"))
        print(f"| The index of words for {title} | {share:.1%} of the size | | |", flush=True)
    large = archive("20k", "--sessions", "20000", "--mb", "1000")
    ours, listing = race(["sess-find", "--dir", large, "checkpoint", "race", "test", "file"], ["sess-ls", "--json", large], runs=11)
    report("Find in 20,000, index current", ours, "sess-ls", listing, faster=False)


def bench_blame():
    """Needs real sessions, and REPO, a checkout of the code that they wrote. It blames the file that changed most often."""
    if not (REAL and os.environ.get("REPO")):
        return
    os.chdir(os.environ["REPO"])
    changes = subprocess.check_output(["git", "log", "--format=", "--name-only"], text=True).split()
    busiest = statistics.mode(name for name in changes if os.path.isfile(name))
    blame = ["sess-blame", "--dir", REAL[0]]
    file, commit, rg = race([*blame, busiest], [*blame, "--commit", "HEAD"], ["rg", "-c", "-i", "checkpoint", REAL[0]], runs=21)
    report("Blame a file, index current", file, "rg", rg, faster=False)
    report("Blame a commit, index current", commit, "rg", rg, faster=False)


def bench_stat():
    a = archive("A")
    ccusage = [TOP / "scripts/offline", os.environ["CCUSAGE_BIN"], "pi", "daily", "--json", "--offline", "--pi-path", a / "sessions"]
    cold, peer = race(["sess-stat", "--json", a], ccusage, before=no_cache, runs=3)
    report("Usage of A, building the index", cold, "ccusage", peer)
    report("Usage of A, index current", race(["sess-stat", "--json", a], runs=11)[0], "ccusage", peer)


def bench_branch():
    b = file_b()
    leaf = json.loads(subprocess.check_output(["tail", "-1", b]))["id"]
    fork, slim, pi, dd = race(["sess-branch", b, "-o", OUT], ["sess-filter", b, "--max-result", "1K", "-o", OUT], [*ORACLE, "branch", b, leaf, OUT],
                              ["dd", f"if={b}", f"of={OUT}/copy", "bs=1M", "conv=fsync"], before=no_output)
    report("Fork B", fork, "pi", pi)
    report("Fork B", fork, "dd with fsync", dd, faster=False)
    report("Filter B, `--max-result 1K`", slim, "sess-branch", fork, faster=False)


def bench_check():
    a = archive("A")
    ours, jq = race(["sess-check", a], ["jq", "empty", *glob.glob(f"{a}/sessions/*/*")], before=no_cache, runs=3)
    report("Check A", ours, subprocess.check_output(["jq", "--version"], text=True).strip() + " empty", jq)


def dense_in_key_words(partial):
    """Sessions of prose and code about credentials, with one of the gate's words in every 16 bytes, and no secret."""
    lines = [
        "The token is refreshed when the key expires, and the secret never leaves the server.",
        "const apiKey = config.apiKey; if (!token) throw new Error('missing auth token');",
        "password: string; for (const key of keys) cache.set(key, tokens[key]);",
        "export API_TOKEN=$API_TOKEN  # pass the secret key as an environment variable",
        '{"key": "title", "input_tokens": 1200, "password": "<hidden>"}',
    ]
    words = itertools.cycle(lines)
    for n in range(200):
        records = [{"type": "session", "version": 3, "id": f"dense-{n}", "timestamp": "2026-03-01T10:00:00.000Z", "cwd": "/tmp"}]
        for i in range(250):
            text = "\n".join(itertools.islice(words, 1 + i % 48))
            message = {"role": "user", "content": [{"type": "text", "text": text}], "timestamp": 1}
            records.append({"type": "message", "id": f"e{i}", "parentId": f"e{i - 1}" if i else None, "message": message})
        (partial / f"{n}.jsonl").write_text("".join(json.dumps(record) + "\n" for record in records))


def alike_secrets(partial):
    """Two sessions, one ten times the other, of tokens and listed values that differ only near their ends."""
    rng = random.Random(1)

    def chars(count):
        return "".join(rng.choices(string.ascii_letters + string.digits, k=count))

    header = {"type": "session", "version": 3, "id": "alike", "timestamp": "2026-03-01T10:00:00.000Z", "cwd": "/tmp"}
    for count in (500, 5000):
        urls = [f"https://hooks.internal/services/{chars(8)}" for _ in range(count)]
        tokens = [f"eyJhbGciOiJIUzI1NiIsInR5cCI6IkpXVCJ9.eyJ{chars(30)}.{chars(20)}" for _ in range(count)]
        prompt = {"type": "message", "id": "a", "parentId": None, "message": {"role": "user", "content": " ".join(urls + tokens)}}
        (partial / f"{count}.jsonl").write_text(f"{json.dumps(header)}\n{json.dumps(prompt)}\n")
        (partial / f"{count}.env").write_text("".join(f"HOOK_{n}={url}\n" for n, url in enumerate(urls)))


def bench_secrets():
    archives = [("A", archive("A")), ("an archive dense in key and token", made("dense", dense_in_key_words))]
    for title, path in archives + [("the real sessions", path) for path in REAL]:
        gate, plain = race(["sess-check", "--secrets", path], ["sess-check", path])
        report(f"Check {title}, `--secrets`", gate, "plain check", plain, faster=False)
    alike = made("alike", alike_secrets)
    many, few = race(*(["sess-check", "--secrets-from", alike / f"{count}.env", alike / f"{count}.jsonl"] for count in (5000, 500)))
    report("Check 10,000 secrets that are alike, half of them listed", many, "1,000", few, faster=False)


def bench_vault():
    for title, path in [("A", archive("A"))] + [("the real sessions", path) for path in REAL]:
        for flags in ([], ["--compress"]):
            no_output()
            push = ["sess-push", "--dir", path, "--vault", OUT, *flags]
            seconds, peak, _ = once(push)
            share = sum(f.stat().st_size for f in OUT.rglob("*") if f.is_file()) / sum(f.stat().st_size for f in Path(path).rglob("*.jsonl"))
            print(f"| Push {title}{', `--compress`' * len(flags)} | {seconds * 1000:.0f} ms, {peak:.0f} MiB | | {share:.0%} of the size |", flush=True)
        again, listing = race(push, ["sess-ls", "--json", "--dir", path], runs=21)
        report(f"Push {title}, nothing new", again, "sess-ls", listing, faster=False)
    no_output()
    (OUT / "store").mkdir()
    live = shutil.copy(file_b(), OUT / "store")

    def append():
        with open(live, "a") as out:
            out.write(json.dumps({"type": "custom", "id": uuid.uuid4().hex, "parentId": None}) + "\n")

    push, listing = race(["sess-push", "--dir", OUT / "store", "--vault", OUT / "vault", "--compress"], ["sess-ls", OUT / "store"], before=append)
    report("Push one new line of B, `--compress`", push, "sess-ls", listing, faster=False)
    no_output()


def bench_scale():
    small, large = archive("2k", "--mb", "100"), archive("20k", "--sessions", "20000", "--mb", "1000")
    many, few = race(["sess-ls", "--json", large], ["sess-ls", "--json", small], before=no_cache)
    report("List 20,000, building the index", many, "2,000", few, faster=False)
    few, many = (race(["env", f"SESS_CACHE={CACHE}/{d.name}", "sess-ls", "--json", d], runs=11)[0] for d in (small, large))
    report("List 20,000, index current", many, "2,000", few, faster=False)


def bench_agents():
    def size(path):
        return sum(f.stat().st_size for f in path.rglob("*.jsonl"))

    def convert(agent):
        def make(partial):
            for path in sorted(glob.glob(f"{archive('A')}/sessions/*/*"))[::4]:
                with open(path) as source:  # from a pipe, so that listing does not go on to read the original
                    subprocess.run(["sess-export", "--to", agent, "-", "-o", partial], env=ENV, stdin=source, capture_output=True, check=True)
        return made(f"A-{agent}", make)

    def repeat(agent, pattern):
        def make(partial):
            files = [p for p in TOP.glob(f"testdata/samples/{pattern}") if b"history_base" not in p.read_bytes()]
            for n in range(6000):
                text = re.sub(rb"-[0-9a-f]{4}(?=-[0-9a-f]{12})", b"-%04x" % n, files[n % len(files)].read_bytes())
                (partial / f"{uuid.uuid4()}.jsonl").write_bytes(text)
        return made(f"samples-{agent}", make)

    for title, path in [
        ("A converted to Claude Code", convert("claude")), ("A converted to Codex", convert("codex")),
        ("A converted to Qwen Code", convert("qwen")), ("A converted to Copilot CLI", convert("copilot")),
        ("6,000 Claude Code samples", repeat("claude", "claude-code/projects/*/*.jsonl")),
        ("6,000 Codex samples", repeat("codex", "codex/home/sessions/*/*/*/*.jsonl")),
        ("6,000 Gemini CLI samples", repeat("gemini", "gemini/home/tmp/*/chats/*.jsonl")),
    ]:
        # Against as many pi files of as many bytes, since opening a file has a cost of its own.
        like = archive(f"like-{path.name}", "--sessions", str(len(list(path.iterdir()))), "--mb", str(size(path) / 1e6))
        ours, pi = race(["sess-ls", "--json", path], ["sess-ls", "--json", like], before=no_cache)
        report(f"List {title}, per GB", (ours[0] * 1e9 / size(path), ours[1]), "pi files", (pi[0] * 1e9 / size(like), pi[1]), faster=False)


def watching(path):
    child = subprocess.Popen(["sess-watch", "--json", path], env=ENV, stdout=subprocess.PIPE, text=True)
    assert json.loads(child.stdout.readline())["event"] == "ready"
    return child


def bench_watch():
    no_cache()
    no_output()
    live = shutil.copy(file_b(), OUT)
    child, delays = watching(OUT), []

    def bytes_read():
        return int(Path(f"/proc/{child.pid}/io").read_text().split()[1])

    before = bytes_read()
    for n in range(11):
        time.sleep(0.2)
        start = time.perf_counter()
        with open(live, "a") as out:
            out.write(json.dumps({"type": "custom", "id": f"bench{n}", "parentId": None}) + "\n")
        assert json.loads(child.stdout.readline())["event"] == "appended"
        delays.append(time.perf_counter() - start)
    print(f"| One line appended to B | event in {statistics.median(delays) * 1000:.0f} ms (worst {max(delays) * 1000:.0f}), "
          f"{(bytes_read() - before) / 11 / 1024:.0f} KiB read | | |")
    child.terminate()
    child.wait()

    child, seconds = watching(archive("20k", "--sessions", "20000", "--mb", "1000")), int(os.environ.get("IDLE_SECONDS", 320))

    def cpu():
        return sum(map(int, Path(f"/proc/{child.pid}/stat").read_text().split()[13:15])) / os.sysconf("SC_CLK_TCK")

    before = cpu()
    time.sleep(seconds)  # long enough to include one of the periodic full scans
    print(f"| Idle watcher, 20,000 sessions, {seconds} s | {(cpu() - before) / seconds * 100:.2f}% of a core | | |")
    child.terminate()
    child.wait()


def bench_limits():
    """Each extreme at half and at full size, to show how time and memory grow."""
    header = '{"type":"session","version":3,"id":"%s","timestamp":"2026-03-01T10:00:00.000Z","cwd":"/tmp"%s}\n'
    entry = '{"type":"message","id":"e%d","parentId":%s,"message":{"role":"user","content":"%s"}}\n'

    def chain(count, size):
        with open(OUT / "s.jsonl", "w") as out:
            out.write(header % ("s", ""))
            for n in range(count):
                start, end = (entry % (n, f'"e{n - 1}"' if n else "null", "\0")).split("\0")
                out.writelines([start, *["x" * min(size, 1 << 20)] * max(1, size >> 20), end])
        return OUT / "s.jsonl"

    def lineage(depth):
        for n in range(depth):
            (OUT / f"{n}.jsonl").write_text(header % (f"s{n}", f',"parentSession":"{OUT}/{n - 1}.jsonl"' if n else ""))
        return OUT / f"{depth - 1}.jsonl"

    usual = [["sess-ls", "--no-index"], ["sess-tree"], ["sess-show"], ["sess-check"], ["sess-branch"], ["sess-filter", "--redact", "-n"]]
    for title, make, commands in [
        ("2 GB file", lambda part: chain(100_000 * part, 10_000), usual[:5] + [["sess-show", "--last", "1"]]),
        ("60 MiB line", lambda part: chain(1, (30 << 20) * part), usual),
        ("Chain of 1,000,000", lambda part: chain(500_000 * part, 20), usual + [["sess-rebase", "--drop", "u2", "-o", "-"], ["sess-export", "--to", "claude"]]),
        ("Lineage 10,000 deep", lambda part: lineage(5_000 * part), [["sess-tree", "--forks"], ["sess-policy"], ["sess-check", OUT], ["sess-branch"]]),
    ]:
        sizes = []
        for part in (1, 2):
            no_output()
            no_cache()
            path = make(part)
            os.sync()  # or the commands compete with the writing of their input
            sizes.append([once([*command, path]) for command in commands])
        for command, half, full in zip(commands, *sizes):
            report(f"{title}: `{' '.join(word for word in command if isinstance(word, str))}`", full, "half the size", half, faster=False)
    no_output()
    path, start = chain(1, 300 << 20), time.perf_counter()
    capped = subprocess.run(["sh", "-c", 'ulimit -d 131072; exec sess-show "$0"', path], env=ENV, capture_output=True)
    print(f"| 300 MiB line, 128 MiB of memory allowed | exit {capped.returncode} in {(time.perf_counter() - start) * 1000:.0f} ms | | |")
    no_output()


SHAPE_COMMANDS = [
    "check --format junit", "repair --guess -o -", "branch -o -", "filter --drop-compacted -o -", "rebase --drop u1 -o -",
    "show", "show --context", "tree", *(f"export --to {agent}" for agent in ("pi", "claude", "codex", "opencode")),
]


def strain(command, path):
    """Returns the CPU seconds and the peak MiB of one run, or None if sess refuses the file."""
    child = subprocess.Popen(["sess", *command.split(), path], env=ENV, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    code = os.waitstatus_to_exitcode(status)
    if code not in (0, 1, 4):
        sys.exit(f"failed: {command} {path}")
    return None if code == 4 else (usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def lists_all_kept(shape, agent, command):
    """Claude Code and Codex spell out what each compaction keeps, so there the output itself is quadratic."""
    changes_kept = agent == "claude" and command.startswith(("filter", "rebase"))
    return shape == "far compactions" and (changes_kept or command.endswith(("claude", "codex")))


def bench_shapes():
    """Each shape at one and ten times its size. Its rows are the agent and command that take longest, and that grow most."""
    repeats = int(os.environ.get("REPEATS", 1000))
    small, large = OUT / "small.jsonl", OUT / "large.jsonl"
    for shape in shapes.SHAPES:
        no_output()
        runs = []
        for agent in shapes.AGENTS:
            # In a process of its own, since a child's peak memory is never below its parent's.
            for path, n in ((small, repeats), (large, 10 * repeats)):
                subprocess.run([sys.executable, shapes.__file__, path, shape, agent, str(n)], check=True)
            for command in SHAPE_COMMANDS:
                if large.exists() and not lists_all_kept(shape, agent, command):
                    runs.append((strain(command, large), strain(command, small), f"{agent}, `sess {command}`"))
            small.unlink(missing_ok=True)
            large.unlink(missing_ok=True)
        runs = [run for run in runs if run[0] and run[1]]
        slowest, steepest = max(runs), max(runs, key=lambda run: run[0][0] / run[1][0])
        for ten, one, name in dict.fromkeys([slowest, steepest]):
            report(f"{shape.capitalize()}: {name}", ten, "a tenth", one, faster=False)
    no_output()


(WORK / "home").mkdir(parents=True, exist_ok=True)
print("| Work | sess | Against | Ratio |\n|---|---|---|---|")
GROUPS = "ls grep find blame stat branch check secrets vault scale agents limits shapes watch"
for group in sys.argv[2:] or GROUPS.split():
    globals()[f"bench_{group}"]()
