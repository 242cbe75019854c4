"""Running other programs."""

from __future__ import annotations

import os

from rlite.library.api import Evaluator, Invisible, RError, Strings, Value, builtin, warn
from rlite.runtime.build import strings
from rlite.runtime.values import Array, Character

_WINDOW_OPTIONS = ("show.output.on.console", "minimized", "invisible", "receive.console.signals")
_NO_SUCH_COMMAND = 127  # the status that a shell gives


@builtin("Sys.which(names)")
def sys_which(names: Strings) -> Character:
    """The paths of programs; an empty string for one that is not found."""
    import shutil

    return strings([name and (shutil.which(name) or "") for name in names.tolist()], names)


def _run_command(
    r: Evaluator,
    command: str,
    lines: Array | None,
    wait: bool,
    timeout: float,
    capture: tuple[bool, bool],
) -> Value | Invisible:
    """Run a shell command. `capture` says whether its output and its errors are the result."""
    import subprocess

    if not wait and not any(capture):
        subprocess.Popen(command, shell=True)
        return Invisible(0)
    data = None if lines is None else "".join(f"{line}\n" for line in lines).encode()
    errors = subprocess.STDOUT if capture[1] else subprocess.PIPE
    try:
        done = subprocess.run(
            command,
            shell=True,
            input=data,
            stdout=subprocess.PIPE,
            stderr=errors,
            timeout=timeout or None,
        )
    except subprocess.TimeoutExpired as late:
        warn(f"command '{command}' timed out after {timeout:g}s")
        done = subprocess.CompletedProcess(command, 124, late.stdout or b"", late.stderr or b"")
    output = done.stdout.decode(errors="surrogateescape").replace("\r\n", "\n")
    r.out.error_sinks[0]((done.stderr or b"").decode(errors="surrogateescape"))
    if not any(capture):
        r.out.sinks[0](output)
        if done.returncode == _NO_SUCH_COMMAND:
            warn("error in running command")
        return Invisible(done.returncode)
    if done.returncode == _NO_SUCH_COMMAND:
        raise RError("error in running command")
    result = strings(output.removesuffix("\n").split("\n") if output else [])
    if done.returncode:
        warn(f"running command '{command}' had status {done.returncode}")
    return result.with_attrs({"status": done.returncode or None})


@builtin(
    "system(command, intern = FALSE, ignore.stdout = FALSE, ignore.stderr = FALSE, wait = TRUE,"
    " input = NULL, show.output.on.console = TRUE, minimized = FALSE, invisible = TRUE,"
    " timeout = 0, receive.console.signals = wait)",
    ignore=_WINDOW_OPTIONS,
)
def system(
    r: Evaluator,
    command: str,
    intern: bool,
    ignore_stdout: bool,
    ignore_stderr: bool,
    wait: bool,
    input_: Strings | None,
    timeout: float,
) -> Value | Invisible:
    """Run a shell command, and give its status; with `intern`, the lines that it printed."""
    if ignore_stdout:
        command += f" >{os.devnull}"
    if ignore_stderr:
        command += f" 2>{os.devnull}"
    return _run_command(r, command, input_, wait, timeout, (intern, False))


@builtin(
    'system2(command, args = character(), stdout = "", stderr = "", stdin = "", input = NULL,'
    " env = character(), wait = TRUE, minimized = FALSE, invisible = TRUE, timeout = 0,"
    " receive.console.signals = wait)",
    ignore=_WINDOW_OPTIONS,
)
def system2(
    r: Evaluator,
    command: str,
    args: Strings,
    stdout: Value,
    stderr: Value,
    stdin: str,
    input_: Strings | None,
    env: Strings,
    wait: bool,
    timeout: float,
) -> Value | Invisible:
    """Run a program. `stdout` and `stderr` are TRUE to capture, FALSE to discard, or a path."""
    words = [*env, r.call("shQuote", command), *args]
    for sign, place in ((">", stdout), ("2>", stderr), ("<", stdin)):
        if place is False or place is None:
            words.append(sign + os.devnull)
        elif isinstance(place, str) and place:
            is_shared = sign == "2>" and place == stdout
            words.append(
                sign + ("&1" if is_shared else r.call("shQuote", os.path.expanduser(place)))
            )
    return _run_command(r, " ".join(words), input_, wait, timeout, (stdout is True, stderr is True))
