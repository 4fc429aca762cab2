"""Run docs/tutorial.md, and renew its output, its figures and the picture of the report.

python scripts/tutorial.py FOLDER_WITH_THE_LIVER_FILES
"""

import contextlib
import io
import re
import shlex
import shutil
import sys
import tempfile
from pathlib import Path

import matplotlib
from PIL import Image
from playwright.sync_api import sync_playwright

from cormod.cli import main

DOCS = Path(__file__).resolve().parents[1] / "docs"


def run_examples(text):
    """Returns what the first command printed."""
    printed, variables = [], {}
    for language, code in re.findall(r"```(sh|python)\n(.*?)```", text, re.DOTALL):
        if language == "python":
            exec(code, variables)
            continue
        with contextlib.redirect_stdout(io.StringIO()) as output:
            if main(shlex.split(code)[1:]):
                sys.exit(f"This failed: {code}")
        printed.append(output.getvalue())
    return printed[0]


def photograph(report):
    """The top of the page."""
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1240, "height": 1280})
        page.goto(report.as_uri())
        page.screenshot(path="report.png")


if __name__ == "__main__":
    matplotlib.use("agg")
    data, tutorial = Path(sys.argv[1]).resolve(), DOCS / "tutorial.md"
    text = tutorial.read_text("utf-8")
    with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
        for file in data.glob("liver_*"):
            shutil.copyfile(file, file.name)
        output = run_examples(text)
        photograph(Path(scratch, "out", "report.html"))
        for picture in Path().glob("*.png"):
            small = Image.open(picture).convert("RGB").quantize(256, Image.Quantize.MAXCOVERAGE)
            small.save(DOCS / "images" / picture.name, optimize=True)
    text = re.sub(r"(?<=```text\n).*?(?=```)", lambda _: output, text, count=1, flags=re.DOTALL)
    tutorial.write_text(text, "utf-8")
