import os
import re
import subprocess


def test_the_tutorials_commands_work(root, build, tmp_path):
    """Runs the `sh` blocks in order, on a small budget. A block headed by a file's name is that file."""
    script = ""
    for language, block in re.findall(
        r"^```(\w+)\n(.*?)^```", (root / "docs/tuning.md").read_text(), re.MULTILINE | re.DOTALL
    ):
        if name := re.match(r"(?://|#) (\w+\.\w+)\n", block):
            (tmp_path / name[1]).write_text(block)
        elif language == "sh":
            script += re.sub(r"--budget \d+", "--budget 5", block)
    environment = {**os.environ, "PATH": f"{build}/bin:{os.environ['PATH']}"}
    output = subprocess.check_output(["bash", "-e", "-c", script], cwd=tmp_path, env=environment, text=True)
    assert output.endswith("centre: 6\n")
    assert "<svg" in (tmp_path / "report.html").read_text()
