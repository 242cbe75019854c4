"""The plot window, run as a program.

Each line of its input is a PNG in base 64. It writes a line when it is ready, and then its width
and height in pixels whenever the user changes them. It ends with its input.
"""

from __future__ import annotations

import os
import queue
import sys
import threading
import tkinter

_POLL_MILLISECONDS = 40


class PlotWindow:
    def __init__(self) -> None:
        self.root = tkinter.Tk()
        self.root.title("rlite plot")
        self.root.withdraw()
        self.label = tkinter.Label(self.root, background="white", borderwidth=0)
        self.label.pack(fill="both", expand=True)
        self.pictures: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
        self.image: tkinter.PhotoImage | None = None
        self.reported = self.latest = (0, 0)

    def _read(self) -> None:
        for line in sys.stdin.buffer:
            self.pictures.put(line.strip())
        self.pictures.put(None)

    def _show(self, picture: bytes) -> None:
        is_first, self.image = self.image is None, tkinter.PhotoImage(data=picture)
        self.label.configure(image=self.image)
        if is_first:
            self.reported = (self.image.width(), self.image.height())
            self.root.geometry("{}x{}".format(*self.reported))
            self.root.deiconify()

    def _poll(self) -> None:
        while not self.pictures.empty():
            if (picture := self.pictures.get()) is None:
                return self.root.destroy()
            self._show(picture)
        size = (self.root.winfo_width(), self.root.winfo_height())
        if self.root.winfo_viewable() and size == self.latest != self.reported:  # it has settled
            self.reported = size
            print(*size, flush=True)
        self.latest = size
        self.root.after(_POLL_MILLISECONDS, self._poll)
        return None

    def run(self) -> None:
        threading.Thread(target=self._read, name="rlite-window", daemon=True).start()
        print("ready", flush=True)
        self._poll()
        self.root.mainloop()


if __name__ == "__main__":
    PlotWindow().run()
    os._exit(0)  # the reading thread may still hold standard input
