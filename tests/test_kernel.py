import base64
import os

import pytest
from jupyter_client.manager import start_new_kernel

from rlite.frontends.cli import main


@pytest.fixture(scope="module")
def kernel(tmp_path_factory):
    """The manager and the client of a kernel that was installed and started as Jupyter does."""
    prefix = tmp_path_factory.mktemp("jupyter")
    assert main(["kernel", "install", "--prefix", str(prefix)]) == 0
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("JUPYTER_PATH", os.path.join(prefix, "share", "jupyter"))
        manager, client = start_new_kernel(kernel_name="rlite", cwd=prefix)
    yield manager, client
    client.stop_channels()
    manager.shutdown_kernel(now=True)


def run(client, code, on_output=None, **options):
    """The status of a cell, and the content of what it shows, by kind."""
    shown = {}

    def keep(message):
        content = message["content"]
        shown.setdefault(content.get("name", message["msg_type"]), []).append(content)
        if on_output and message["msg_type"] == "stream":
            on_output()

    reply = client.execute_interactive(code, output_hook=keep, timeout=20, **options)
    return reply["content"]["status"], shown


def text(shown, stream="stdout"):
    return "".join(content["text"] for content in shown[stream])


def test_output_warnings_and_errors(kernel):
    status, shown = run(kernel[1], "x <- 1:3\nx\nwarning('careful')")
    assert (status, text(shown)) == ("ok", "[1] 1 2 3\n") and "careful" in text(shown, "stderr")
    status, shown = run(kernel[1], "stop('no')")
    assert status == "error" and shown["error"][0]["evalue"] == "no"


def test_a_plot_is_shown_once_with_its_lines(kernel):
    (plot,) = run(kernel[1], "plot(cars); abline(h = 50)")[1]["display_data"]
    assert base64.b64decode(plot["data"]["image/png"]).startswith(b"\x89PNG")


def test_completion_and_inspection(kernel):
    client = kernel[1]
    content = client.complete("mean(cars$sp", reply=True, timeout=20)["content"]
    assert (content["matches"], content["cursor_start"]) == (["speed"], 10)
    assert (
        "sd = 1"
        in client.inspect("rnorm", 2, reply=True, timeout=20)["content"]["data"]["text/plain"]
    )


def test_input(kernel):
    client = kernel[1]
    _, shown = run(
        client,
        "cat(readline('Name: '))",
        allow_stdin=True,
        stdin_hook=lambda _: client.input("Ana"),
    )
    assert text(shown) == "Ana"


def test_an_interrupt_keeps_the_workspace(kernel):
    manager, client = kernel
    status, _ = run(
        client, "kept <- 7; cat('go\\n'); repeat {}", manager.interrupt_kernel, stop_on_error=False
    )
    assert status == "error"
    assert text(run(client, "kept")[1]) == "[1] 7\n"
