"""The line editor: highlighting, indentation, history, completion and the toolbar."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from pathlib import Path
from typing import TYPE_CHECKING, Any

import platformdirs
from prompt_toolkit import PromptSession
from prompt_toolkit.completion import CompleteEvent, Completer, Completion
from prompt_toolkit.document import Document
from prompt_toolkit.enums import DEFAULT_BUFFER
from prompt_toolkit.filters import has_focus
from prompt_toolkit.formatted_text import StyleAndTextTuples
from prompt_toolkit.formatted_text.utils import split_lines
from prompt_toolkit.history import FileHistory, History, InMemoryHistory
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent
from prompt_toolkit.layout.processors import HighlightMatchingBracketProcessor
from prompt_toolkit.lexers import Lexer
from prompt_toolkit.styles import Style

from rlite.frontends.scanning import last_token, open_brackets, tokens

if TYPE_CHECKING:
    from rlite.session import Session

INDENT = "  "
_KEYWORDS = frozenset(("if", "else", "for", "in", "while", "repeat", "function", "break", "next"))
_CONSTANTS = frozenset(("TRUE", "FALSE", "NULL", "NA", "Inf", "NaN"))
# The terminal's own colours suit both dark and light backgrounds.
_STYLE = Style.from_dict(
    {
        "r.comment": "ansibrightblack italic",
        "r.string": "ansigreen",
        "r.unclosed": "ansigreen",
        "r.number": "ansicyan",
        "r.keyword": "ansimagenta bold",
        "r.operator": "ansiyellow",
        "bottom-toolbar": "noreverse ansibrightblack",
    }
)


class Highlighter(Lexer):
    def lex_document(self, document: Document) -> Callable[[int], StyleAndTextTuples]:
        pieces: StyleAndTextTuples = []
        for kind, text in tokens(document.text):
            kind = "keyword" if text in _KEYWORDS else "number" if text in _CONSTANTS else kind
            pieces.append((f"class:r.{kind}", text))
        lines = list(split_lines(pieces))
        return lambda number: lines[number] if number < len(lines) else []


class SessionCompleter(Completer):
    def __init__(self, loading: Future[Session]) -> None:
        self.loading = loading

    def get_completions(self, document: Document, event: CompleteEvent) -> Iterator[Completion]:
        session = self.loading.result()
        from rlite.frontends.completion import complete

        for choice in complete(session, document.text, document.cursor_position):
            yield Completion(choice.text, -choice.replaces, display_meta=choice.note)


def _indentation(code: str) -> str:
    if last_token(code).kind == "unclosed":
        return ""  # it would become part of the string
    return INDENT * max(len(open_brackets(code)), 1)


def _enter(event: KeyPressEvent) -> None:
    from rlite.syntax.parser import is_incomplete

    buffer = event.current_buffer
    document = buffer.document
    is_within = not document.on_last_line and bool(document.text_after_cursor.strip())
    if buffer.complete_state and buffer.complete_state.current_completion:
        buffer.apply_completion(buffer.complete_state.current_completion)
    elif is_within or is_incomplete(document.text):
        _new_line(event)
    else:
        buffer.validate_and_handle()


def _new_line(event: KeyPressEvent) -> None:
    from rlite.syntax.parser import is_incomplete

    code = event.current_buffer.document.text_before_cursor
    event.current_buffer.insert_text("\n" + (_indentation(code) if is_incomplete(code) else ""))


def _close_bracket(event: KeyPressEvent) -> None:
    document = event.current_buffer.document
    line = document.current_line_before_cursor
    is_in_string = last_token(document.text_before_cursor).kind == "unclosed"
    if line.endswith(INDENT) and line.isspace() and not is_in_string:
        event.current_buffer.delete_before_cursor(len(INDENT))
    event.current_buffer.insert_text(event.data)


def _tab(event: KeyPressEvent) -> None:
    buffer = event.current_buffer
    if buffer.complete_state:
        buffer.complete_next()
    elif event.app.key_processor.input_queue:  # more keys are waiting, so this one was pasted
        buffer.insert_text("\t")
    elif not buffer.document.current_line_before_cursor.strip():
        buffer.insert_text(INDENT)
    else:
        buffer.start_completion(insert_common_part=True)


def _key_bindings() -> KeyBindings:
    bindings, is_editing = KeyBindings(), has_focus(DEFAULT_BUFFER)
    bindings.add("enter", filter=is_editing)(_enter)
    bindings.add("escape", "enter", filter=is_editing)(_new_line)
    bindings.add("tab", filter=is_editing)(_tab)
    for bracket in ")]}":
        bindings.add(bracket, filter=is_editing)(_close_bracket)
    return bindings


def _history() -> History:
    path = Path(
        os.environ.get("RLITE_HISTORY") or platformdirs.user_state_path("rlite") / "history"
    )
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch(0o600)
    except OSError:
        return InMemoryHistory()
    return FileHistory(path)


class Editor:
    def __init__(self, loading: Future[Session]) -> None:
        self._loading = loading
        self._prompt: PromptSession[str] = PromptSession(
            multiline=True,
            lexer=Highlighter(),
            style=_STYLE,
            include_default_pygments_style=False,
            history=_history(),
            completer=SessionCompleter(loading),
            complete_while_typing=False,
            key_bindings=_key_bindings(),
            input_processors=[HighlightMatchingBracketProcessor()],
            bottom_toolbar=self._signature,
            reserve_space_for_menu=4,
        )

    def when_first_shown(self, action: Callable[[], None]) -> None:
        def once(app: Any) -> None:
            app.after_render -= once
            action()

        self._prompt.app.after_render += once

    def commands(self) -> list[str]:
        """The history, oldest first."""
        return self._prompt.history.get_strings()

    def _signature(self) -> str:
        code = self._prompt.default_buffer.document.text_before_cursor
        if "(" not in code or not self._loading.done():
            return ""
        from rlite.frontends.completion import signature_at

        return signature_at(self._loading.result(), code)[: self._prompt.output.get_size().columns]

    def read(self, first: str, later: str) -> str:
        """One complete command, or a pasted script."""
        return self._prompt.prompt(first, prompt_continuation=later)
