"""Each page's examples run in order, in one shell, in a scratch folder, beside a fresh daemon.

An `sh` block runs as it is, a `python` block runs, a `c` block compiles and, if it has a main(), runs, and an
`ini` block passes --check-config.
"""
import contextlib
import os
import re
import shlex
import signal
import subprocess
import unittest

from scratch_daemon import BUILD, ROOT, Daemon, running

PAGES = [*ROOT.glob("README.md"), *sorted(ROOT.glob("docs/**/*.md"))]
BLOCK = re.compile(r"^( *)```(\w*)\n(.*?)^\1```$", re.MULTILINE | re.DOTALL)
COMPILE = 'cc -std=gnu11 -Wall -Wextra -Werror -I"$ROOT/include"'


def command_for(language, code, path):
    path.write_text(code)
    file = shlex.quote(str(path))
    if language == "c" and "main(" not in code:
        return f'{COMPILE} -I"$ROOT/src" -D_GNU_SOURCE -fopenmp-simd -Wno-unused -fsyntax-only {file}'
    return {"sh": code,
            "python": f"python3 {file}",
            "c": f'{COMPILE} {file} -L"$BUILD" -Wl,-rpath,"$BUILD" -lbayesd -lm -o {file}.out\n{file}.out',
            "ini": f"bayesd --config {file} --check-config"}.get(language)


def script_for(page, folder):
    text, lines = page.read_text(), ["set -eo pipefail"]
    for block in BLOCK.finditer(text):
        indent, language, code = block.groups()
        line = text.count("\n", 0, block.start()) + 1
        command = command_for(language, re.sub(f"(?m)^{indent}", "", code), folder / f".{line}.{language}")
        if command:
            lines += [f"echo '--- {page.name}:{line}'", command]
    return "\n".join(lines)


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", BLOCK.sub("", page.read_text()))
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


class Pages(unittest.TestCase):
    def run_examples(self, page):
        with Daemon() as daemon:
            folder, script, output = (daemon.folder / name for name in ("home", "script", "output"))
            folder.mkdir()
            script.write_text(script_for(page, folder))
            environment = {**daemon.environment, "PATH": f"{BUILD}:/usr/bin:/usr/sbin", "ROOT": ROOT,
                           "BUILD": BUILD, "HOME": folder, "XDG_STATE_HOME": folder / ".state"}
            with output.open("w") as log, running(["bash", script], cwd=folder, env=environment, stdout=log,
                                                  stderr=log, stdin=subprocess.DEVNULL,
                                                  start_new_session=True) as shell:
                with contextlib.suppress(subprocess.TimeoutExpired):
                    shell.wait(120)
                with contextlib.suppress(ProcessLookupError):
                    os.killpg(shell.pid, signal.SIGKILL)
            self.assertEqual(shell.returncode, 0, "\n" + output.read_text()[-3000:])
            daemon.stop()

    def test_links_lead_somewhere(self):
        for page in PAGES:
            prose = BLOCK.sub("", page.read_text())
            for path, anchor in re.findall(r"\]\((?!\w+:)([^)#\s]*)#?([^)\s]*)\)", prose):
                with self.subTest(page=page.name, link=f"{path}#{anchor}"):
                    target = page.parent / path if path else page
                    self.assertTrue(target.exists())
                    if anchor:
                        self.assertIn(anchor, anchors(target))


for each in PAGES:
    setattr(Pages, "test_" + re.sub(r"\W", "_", str(each.relative_to(ROOT))),
            lambda self, page=each: self.run_examples(page))
