"""Following a page of a manual as its reader would."""

import re
import shlex
import subprocess
import sys


def follow(page, folder, cli):
    """Write each block that starts with a file's name, and run the commands and programs."""
    outputs = []
    text = page.read_text(encoding="utf-8")
    for language, block in re.findall(r"^```(\w+)\n(.*?)^```", text, re.S | re.M):
        if name := re.match(r"# (\S+\.yaml)\n", block):
            (folder / name[1]).write_text(block, encoding="utf-8")
        elif language == "python":
            subprocess.run([sys.executable, "-c", block], cwd=folder, check=True)
            outputs.append(block)
        elif language == "sh":
            commands = (shlex.split(line, comments=True) for line in block.splitlines())
            outputs += [cli(*c[1:], cwd=folder).stdout for c in commands if c[:1] == ["teamform"]]
    return outputs
