"""Finding the commands in a handout: text with prompts, printed output and prose."""

from __future__ import annotations

import re
from collections import deque
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from rlite.frontends.scanning import tokens
from rlite.syntax.errors import ParseError
from rlite.syntax.parser import parse
from rlite.syntax.typography import mend

if TYPE_CHECKING:
    from rlite.session import Session

_PROMPT = re.compile(r"\s*R?>(?!=) ?")
_CONTINUATION = re.compile(r"\s*\+ ?")
_ELSE = re.compile(r"\s*\+?\s*else\b")
_PAGE_NUMBER = re.compile(r"\s*(?:\d{1,4}|[-–] \d{1,4} [-–])\s*")
_OUTPUT_COMMENT = re.compile(r"\s*(?:##|#>)(?: |$)")
_TYPED_DATA = re.compile(r"\s*\d+:(?: |$)")  # what `scan()` shows
_PROSE = re.compile(r"\s*[^\W\d][\w']*[,:]? +(?!in\b)[^\W\d][\w']*\b|\s*\[[\d,]+\]")


@dataclass
class Command:
    line: int
    code: str
    following: list[tuple[int, str]] = field(default_factory=list)  # output and prose, by line
    changes: dict[str, str] = field(default_factory=dict)
    error: ParseError | None = None


def has_prompts(text: str) -> bool:
    return any(map(_PROMPT.match, text.split("\n")))


def _command(line: int, pieces: list[str]) -> Command:
    code, changes = mend("\n".join(pieces).rstrip())
    try:
        parse(code)
    except ParseError as error:
        return Command(line, code, changes=changes, error=error)
    return Command(line, code, changes=changes)


def _is_page_number(text: str, ahead: deque[tuple[int, str]], pieces: list[str]) -> bool:
    """Whether a line inside a command is a lone number that the command does not need."""
    if not _PAGE_NUMBER.fullmatch(text):
        return False
    after = next((line for _, line in ahead if line.strip()), ">")
    after = _CONTINUATION.sub("", after, count=1) if _CONTINUATION.match(after) else after
    before = next((piece.rstrip() for piece in reversed(pieces) if piece.strip()), "")
    wants_value = before[-1:] in set(",(=[-+*/^:")
    return not (wants_value and after.lstrip()[:1] in set(">,)]}"))


def _still_open(brackets: str | None, line: str) -> str | None:
    """The brackets that are open after one more line; None once a string has spanned lines."""
    for token in tokens(mend(line)[0]):
        if brackets is None or token.kind == "unclosed":
            return None
        if token.text in ("(", "[", "{"):
            brackets += token.text
        elif token.text in (")", "]", "}"):
            brackets = brackets[:-1]
    return brackets


def _read_command(lines: deque[tuple[int, str]], is_prompted: bool) -> Command:
    """Take the lines of one command. A line that is skipped inside it stays as an empty one."""
    first, text = lines.popleft()
    pieces = [text[prompt.end() :] if (prompt := _PROMPT.match(text)) else text]
    command, brackets = _command(first, pieces), _still_open("", pieces[0])
    while lines:
        is_open = command.error is not None and command.error.incomplete
        text = lines[0][1]
        if command.error is None and _ELSE.match(text) and "if" in command.code:
            text = " " + _CONTINUATION.sub("", lines.popleft()[1], count=1)
            pieces[-1] += text
        elif not is_open or (_PROMPT.match(text) and "{" not in (brackets or "")):
            break
        else:
            prompt = (_CONTINUATION.match(text) or _PROMPT.match(text)) if is_prompted else None
            is_skipped = _is_page_number(lines.popleft()[1], lines, pieces)
            text = "" if is_skipped else text[prompt.end() :] if prompt else text
            pieces.append(text)
        # Parsing afresh at every line of a long command would take quadratic time.
        if not (brackets := _still_open(brackets, text)) or command.error is None:
            command = _command(first, pieces)
    return _command(first, pieces) if brackets else command


def commands(text: str) -> list[Command]:
    """The commands in a handout, each with the lines that follow it.

    Where there are no prompts, each line that is R is a command, and output may be in comments
    that start with `##` or `#>`.
    """
    is_prompted = has_prompts(text)
    lines = deque(enumerate(text.replace("\f", "").split("\n"), start=1))
    found: list[Command] = []
    while lines:
        number, line = lines[0]
        prompt = _PROMPT.match(line)
        body = line[prompt.end() :] if prompt else line
        if is_prompted:
            is_command = prompt is not None and not _PROSE.match(body)
        else:
            is_command = not (
                _OUTPUT_COMMENT.match(line) or _PROSE.match(line) or _PAGE_NUMBER.fullmatch(line)
            )
        if is_command and body.strip():
            command = _read_command(lines, is_prompted)
            if is_prompted or command.error is None or "(" in body or "<-" in body:
                found.append(command)
                continue
        else:
            lines.popleft()
        if found:
            found[-1].following.append((number, _OUTPUT_COMMENT.sub("", line, count=1)))
    return found


def mending_note(found: list[Command]) -> str | None:
    changes = {odd: plain for command in found for odd, plain in command.changes.items()}
    listed = [f"{odd} as {plain}" for odd, plain in changes.items() if plain.strip()]
    listed += ["unusual spaces as plain ones"] * (len(listed) < len(changes))
    return f"Note: read typographic characters: {', '.join(listed)}" if listed else None


def pasted_code(text: str) -> tuple[str, list[str]]:
    """The code to run for text that was pasted at the console, and notes for the user."""
    if not has_prompts(text) and not mend(text)[1]:  # nothing to change, so no need to parse
        return text, []
    whole = _command(1, [text])
    if whole.error is None or (whole.error.incomplete and not has_prompts(text)):
        found = [whole]
        if not whole.changes:
            return text, []
    else:
        found = commands(text) if has_prompts(text) else [whole]
    return "\n".join(command.code for command in found), list(filter(None, [mending_note(found)]))


def run_command(session: Session, command: Command, origin: str, echo: bool = False) -> bool:
    """Run a command, with what the handout shows typed into `scan()` as the lines after it."""
    lines = [command.code]
    if "scan(" in command.code:
        lines += [
            line[m.end() :] for _, line in command.following if (m := _TYPED_DATA.match(line))
        ]
    return session.run(
        "\n".join([*lines, ""]), origin, echo=echo, keep_going=True, first_line=command.line
    )


def run_transcript(session: Session, text: str, origin: str, echo: bool = False) -> bool:
    """Run every command, going on after an error as the console would; say if there was none."""
    found = commands(text)
    if not found:
        session.machine.out.error(f"Error: there are no R commands in '{origin}'\n")
        return False
    if note := mending_note(found):
        session.machine.out.error(note + "\n")
    succeeded = True
    for command in found:
        if session.exit_status is None:
            succeeded &= run_command(session, command, origin, echo)
    return succeeded
