import os
import re
import subprocess


def run(script, build, folder):
    environment = {**os.environ, "PATH": f"{build}/bin:{os.environ['PATH']}"}
    return subprocess.check_output(["bash", "-e", "-c", script], cwd=folder, env=environment, text=True)


def blocks_of(page):
    return re.findall(r"^```(\w+)\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)


def test_each_step_of_the_scheduling_tutorial_is_right(root, build, tmp_path):
    """A block of C++ replaces the end of the file, from the output's comment or from the last step's."""
    script = ""
    for number, (language, block) in enumerate(blocks_of(root / "docs/scheduling.md")):
        if language == "cpp":
            (tmp_path / f"{number}.txt").write_text(block)
            start = "// Step" if block.lstrip().startswith("// Step") else "// output("
            script += f"sed -i '\\|{start}|,$d' mine.cpp && cat {number}.txt >> mine.cpp\n"
            script += "saltern try $LAYER --schedule mine.cpp\n"
        elif language == "sh":
            script += block
    assert len(re.findall(r"\d\.\d\dx  mine.cpp", run(script, build, tmp_path))) == 4
    assert "Step 4" in (tmp_path / "mine.cpp").read_text()
    assert "layer_run_packed" in (tmp_path / "layer/layer.h").read_text()


def test_the_tuning_tutorials_commands_work(root, build, tmp_path):
    """Runs the `sh` blocks in order, on a small budget. A block headed by a file's name is that file."""
    script = ""
    for language, block in blocks_of(root / "docs/tuning.md"):
        if name := re.match(r"(?://|#) (\w+\.\w+)\n", block):
            (tmp_path / name[1]).write_text(block)
        elif language == "sh":
            script += re.sub(r"--budget \d+", "--budget 5", block)
    assert run(script, build, tmp_path).endswith("centre: 6\n")
    report = (tmp_path / "report.html").read_text()
    assert "<path class=roofline" in report
    assert re.search(r"The shipped kernel reaches \d+% of it", report)
