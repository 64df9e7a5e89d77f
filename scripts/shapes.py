#!/usr/bin/env python3
"""Writes a session that repeats one feature many times, for showing how cost grows.

usage: shapes.py FILE SHAPE AGENT REPEATS      no file is written if the agent's format cannot have the shape
"""
import json
import sys
from collections.abc import Callable, Sequence
from pathlib import Path

Record = dict[str, object]
TIME = "2026-03-01T10:00:01.000Z"
SESSION = "00000000-0000-4000-8000-000000000001"


class Log:
    """A session being written. Each step hangs under the head, becomes the head, and returns its id."""

    def __init__(self) -> None:
        self.lines: list[str] = []
        self.head: str | None = None

    def write(self, record: Record) -> None:
        self.lines.append(json.dumps(record, separators=(",", ":")))

    def advance(self) -> tuple[str, str | None]:
        """Returns a new id and its parent."""
        parent = self.head
        self.head = f"e{len(self.lines):07d}"
        return self.head, parent

    def prompt(self) -> str:
        raise NotImplementedError

    def reply(self, calls: Sequence[str] = ()) -> str:
        raise NotImplementedError

    def result(self, call: str) -> str:
        raise NotImplementedError

    def compact(self, first: str) -> None:
        raise NotImplementedError

    def label(self, target: str) -> None:
        raise NotImplementedError

    def edit(self, target: str) -> None:
        raise NotImplementedError

    def progress(self) -> str:
        raise NotImplementedError

    def undo_turn(self, before: str | None) -> None:
        self.head = before

    def turn(self) -> str:
        prompt = self.prompt()
        self.reply()
        return prompt

    def text(self) -> str:
        return "\n".join(self.lines) + "\n"


class Pi(Log):
    def __init__(self, **header: object) -> None:
        super().__init__()
        self.write({"type": "session", "version": 3, "id": SESSION, "timestamp": TIME, "cwd": "/tmp", **header})

    def entry(self, kind: str, **fields: object) -> str:
        name, parent = self.advance()
        self.write({"type": kind, "id": name, "parentId": parent, "timestamp": TIME, **fields})
        return name

    def prompt(self) -> str:
        return self.entry("message", message={"role": "user", "content": "hi"})

    def reply(self, calls: Sequence[str] = ()) -> str:
        content = [{"type": "text", "text": "ok"}, *({"type": "toolCall", "id": c, "name": "read", "arguments": {}} for c in calls)]
        return self.entry("message", message={"role": "assistant", "content": content, "provider": "anthropic", "model": "m"})

    def result(self, call: str) -> str:
        return self.entry("message", message={"role": "toolResult", "toolCallId": call, "content": [{"type": "text", "text": "x"}]})

    def compact(self, first: str) -> None:
        self.entry("compaction", summary="s", firstKeptEntryId=first, tokensBefore=1)

    def label(self, target: str) -> None:
        self.entry("label", targetId=target, label=f"at-{target}")

    def edit(self, target: str) -> None:
        self.entry("context_edit", targetId=target, replacement={"content": "edited"})


class Prime(Pi):
    def __init__(self) -> None:
        super().__init__(rlmDepth=0)


class OhMyPi(Pi):
    def __init__(self) -> None:
        super().__init__()
        self.lines.insert(0, json.dumps({"type": "title", "v": 1, "title": "t", "updatedAt": TIME, "pad": ""}))


class Claude(Log):
    def entry(self, kind: str, **fields: object) -> str:
        name, parent = self.advance()
        self.write({"parentUuid": parent, "type": kind, "uuid": name, "timestamp": TIME, "cwd": "/tmp", "sessionId": SESSION, **fields})
        return name

    def prompt(self) -> str:
        return self.entry("user", message={"role": "user", "content": "hi"})

    def reply(self, calls: Sequence[str] = ()) -> str:
        reply = {"id": f"msg_{len(self.lines)}", "role": "assistant", "model": "m"}
        blocks = [{"type": "text", "text": "ok"}, *({"type": "tool_use", "id": c, "name": "Read", "input": {}} for c in calls)]
        return [self.entry("assistant", message={**reply, "content": [block]}) for block in blocks][-1]

    def result(self, call: str) -> str:
        return self.entry("user", message={"role": "user", "content": [{"type": "tool_result", "tool_use_id": call, "content": "x"}]})

    def compact(self, first: str) -> None:
        kept = {"headUuid": first, "tailUuid": self.head, "anchorUuid": f"e{len(self.lines) + 1:07d}"}
        self.entry("system", subtype="compact_boundary", parentUuid=None, logicalParentUuid=self.head,
                   compactMetadata={"preservedSegment": kept})
        self.entry("user", isCompactSummary=True, message={"role": "user", "content": "s"})

    def progress(self) -> str:
        return self.entry("progress", data={"type": "hook_progress"})


class Codex(Log):
    def __init__(self) -> None:
        super().__init__()
        self.entry("session_meta", id=SESSION, timestamp=TIME, cwd="/tmp", originator="x", cli_version="0.120.0")

    def entry(self, kind: str, **payload: object) -> str:
        self.write({"timestamp": TIME, "type": kind, "payload": payload})
        return self.advance()[0]

    def prompt(self) -> str:
        return self.entry("response_item", type="message", role="user", content=[{"type": "input_text", "text": "hi"}])

    def reply(self, calls: Sequence[str] = ()) -> str:
        name = self.entry("response_item", type="message", role="assistant", content=[{"type": "output_text", "text": "ok"}])
        for call in calls:
            self.entry("response_item", type="function_call", name="shell", arguments="{}", call_id=call)
        return name

    def result(self, call: str) -> str:
        return self.entry("response_item", type="function_call_output", call_id=call, output="x")

    def compact(self, first: str) -> None:
        history = [{"type": "message", "role": "user", "content": [{"type": "input_text", "text": text}]} for text in ("hi", "s")]
        self.entry("compacted", message="s", replacement_history=history)

    def undo_turn(self, before: str | None) -> None:
        self.entry("event_msg", type="thread_rolled_back", num_turns=1)


class Opencode(Log):
    def entry(self, role: str, parts: Sequence[Record], **info: object) -> str:
        name, parent = self.advance()
        info = {"id": name, "sessionID": "ses_1", "role": role, "parentID": parent, "time": {"created": 1 + len(self.lines)}, **info}
        self.write({"info": info, "parts": [{"id": f"{name}p{n}", **part} for n, part in enumerate(parts)]})
        return name

    def prompt(self) -> str:
        return self.entry("user", [{"type": "text", "text": "hi"}])

    def reply(self, calls: Sequence[str] = ()) -> str:
        done = {"status": "completed", "input": {}, "output": "x"}
        tools: list[Record] = [{"type": "tool", "callID": call, "tool": "read", "state": done} for call in calls]
        return self.entry("assistant", [{"type": "text", "text": "ok"}, *tools], finish="stop")

    def result(self, call: str) -> str:
        return ""  # it is part of its call

    def compact(self, first: str) -> None:
        self.entry("user", [{"type": "compaction", "tail_start_id": first}])
        self.entry("assistant", [{"type": "text", "text": "s"}], finish="stop", summary=True)

    def undo_turn(self, before: str | None) -> None:
        raise NotImplementedError

    def text(self) -> str:
        info = json.dumps({"id": "ses_1", "title": "t", "directory": "/tmp", "time": {"created": 1}})
        return f'{{"info":{info},"messages":[{",".join(self.lines)}]}}\n'


def parallel_calls(log: Log, n: int) -> None:
    calls = [f"c{k}" for k in range(n)]
    log.turn()
    log.prompt()
    log.reply(calls)
    for call in reversed(calls):
        log.result(call)
    log.turn()


def near_compactions(log: Log, n: int) -> None:
    for _ in range(n):
        log.compact(log.turn())


def far_compactions(log: Log, n: int) -> None:
    """Each keeps the later half of all turns so far."""
    prompts = []
    for k in range(n):
        prompts.append(log.turn())
        log.compact(prompts[k // 2])


def lost_compactions(log: Log, n: int) -> None:
    for _ in range(n):
        log.turn()
        log.compact("gone")


def undone_turns(log: Log, n: int) -> None:
    """Branches, or in Codex rollbacks: many from one place, then one from every turn."""
    log.turn()
    for k in range(n):
        before = log.head
        log.turn()
        log.undo_turn(before)
        if k > n // 2:
            log.turn()
    log.turn()


def progress_runs(log: Log, n: int) -> None:
    log.turn()
    for _ in range(n):
        for _ in range(5):
            last = log.progress()
        log.prompt()
        log.head = last


def labels_and_edits(log: Log, n: int) -> None:
    for prompt in [log.turn() for _ in range(n)]:
        log.label(prompt)
        log.edit(prompt)
        log.label("gone")


def misplaced_results(log: Log, n: int) -> None:
    """Results that a prompt parts from their calls, then results without calls."""
    calls = [f"c{k}" for k in range(n)]
    log.turn()
    log.reply(calls)
    log.prompt()
    for call in calls:
        log.result(call)
    for call in calls:
        log.result(f"no-{call}")


def broken_links(log: Log, n: int) -> None:
    """Missing parents, cycles and repeated ids."""
    if not isinstance(log, Pi | Claude):
        raise NotImplementedError
    log.head = f"e{4 * n:07d}"
    for k in range(n):
        log.turn()
        log.head = "gone" if k % 2 else f"e{len(log.lines) + 1:07d}"
    for k in range(n):
        log.turn()
        log.lines.append(log.lines[-1].replace('"ok"', '"other"' if k % 2 else '"ok"'))


def bad_fields(log: Log, n: int) -> None:
    """Half a surrogate pair, a call without arguments, unsigned thinking, and two records on a line."""
    if isinstance(log, Opencode):
        raise NotImplementedError
    unsigned = '{"type":"thinking","thinking":"t","thinkingSignature":"","signature":""},{"type":"text"'
    for k in range(n):
        log.prompt()
        log.lines[-1] = log.lines[-1].replace('"hi"', r'"\ud800"')
        log.reply([f"c{k}"])
        log.lines[-1] = log.lines[-1].replace("{}", "null").replace('{"type":"text"', unsigned)
        log.result(f"c{k}")
        log.reply()
        log.lines[-2:] = ["".join(log.lines[-2:]), ""]


def damaged_lines(log: Log, n: int) -> None:
    if isinstance(log, Opencode):
        raise NotImplementedError
    for _ in range(4):
        log.turn()
    log.lines += ["x", '{"id":"cut', "\0"] * (20 * n)


AGENTS: dict[str, Callable[[], Log]] = {
    "pi": Pi, "prime-agent": Prime, "oh-my-pi": OhMyPi, "claude": Claude, "codex": Codex, "opencode": Opencode,
}
SHAPES: dict[str, Callable[[Log, int], None]] = {
    shape.__name__.replace("_", " "): shape
    for shape in (parallel_calls, near_compactions, far_compactions, lost_compactions, undone_turns, progress_runs,
                  labels_and_edits, misplaced_results, broken_links, bad_fields, damaged_lines)
}


def write(path: Path, shape: str, agent: str, n: int) -> bool:
    """Writes a session with n repeats, unless the agent's format cannot have that shape."""
    log = AGENTS[agent]()
    try:
        SHAPES[shape](log, n)
    except NotImplementedError:
        return False
    path.write_text(log.text())
    return True


if __name__ == "__main__":
    write(Path(sys.argv[1]), sys.argv[2], sys.argv[3], int(sys.argv[4]))
