"""Runs a command on a terminal until it has shown a pattern, and prints all that it showed.

Usage: on_terminal.py PATTERN COMMAND...
"""

import os
import pty
import re
import subprocess
import sys

pattern, *command = sys.argv[1:]
ours, theirs = pty.openpty()
run = subprocess.Popen(
    command, stdout=theirs, stderr=theirs, env=os.environ | {"TERM": "xterm"}
)
os.close(theirs)
shown = ""
try:
    while not re.search(pattern, shown):
        shown += os.read(ours, 4096).decode(errors="replace")
        assert len(shown) < 200_000, "the pattern never came"
finally:
    run.kill()
    print(shown)
