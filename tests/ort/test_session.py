"""A session with Saltern is an ordinary one: its shapes, threads, files and errors."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
import pytest
from graphs import Graph, alone, assert_close, assignment, feed_of, settings, with_saltern

import saltern.onnx


def vocoder(width=48):
    graph = Graph()
    x = graph.conv(graph.input(["n", 8, "frames"]), 8, width, 7, axes=1)
    x = graph.ConvTranspose(
        graph.LeakyRelu(x), graph.normal(width, width, 4) / width, strides=[2], pads=[1, 1]
    )
    for taps in (3, 7):
        x = graph.Add(graph.conv(graph.LeakyRelu(x), width, taps=taps, axes=1), x)
    return graph.model(graph.Tanh(graph.conv(x, width, 1, 7, axes=1)))


def test_it_is_an_ordinary_session_from_a_path_or_bytes(tmp_path):
    onnx.save(vocoder(), file := tmp_path / "ein Modell ü.onnx")
    saved, feed = file.read_bytes(), feed_of((1, 8, 50))
    for model in (file, str(file), saved):
        session = saltern.onnx.session(model)
        assert type(session) is onnxruntime.InferenceSession
        assert session.get_providers() == ["SalternExecutionProvider", "CPUExecutionProvider"]
        assert_close(session.run(None, feed), alone(vocoder()).run(None, feed))
    assert (file.read_bytes(), list(tmp_path.iterdir())) == (saved, [file])


def test_the_users_options_serve_other_sessions_as_before(tmp_path):
    options, model = settings(), vocoder().SerializeToString()
    saltern.onnx.session(model, options, take="all", report=tmp_path / "layers.csv")
    (tmp_path / "layers.csv").unlink()
    assert assignment(saltern.onnx.session(model, options))[0] != []
    assert onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"]).get_providers() == [
        "CPUExecutionProvider"
    ]
    assert not (tmp_path / "layers.csv").exists()


def test_external_data_loads(tmp_path):
    onnx.save(
        vocoder(), tmp_path / "model.onnx", save_as_external_data=True, location="weights", size_threshold=0
    )
    session, feed = saltern.onnx.session(tmp_path / "model.onnx", settings(), take="all"), feed_of((1, 8, 50))
    assert_close(session.run(None, feed), alone(vocoder()).run(None, feed))
    assert assignment(session)[1] == []
    del session
    os.truncate(tmp_path / "weights", 100)
    with pytest.raises(Exception, match=r"(?i)external|out of bounds"):
        saltern.onnx.session(tmp_path / "model.onnx", settings())


def test_tensors_may_start_at_any_byte(tmp_path):
    model = vocoder()
    model.graph.initializer.insert(0, onnx.numpy_helper.from_array(np.ones(3, np.uint8), "odd"))
    onnx.save(
        model, tmp_path / "model.onnx", save_as_external_data=True, location="weights", size_threshold=0
    )
    feed = feed_of((1, 8, 50))
    shifted = np.frombuffer(b"." + feed["x0"].tobytes(), np.float32, offset=1).reshape(1, 8, 50)
    session = saltern.onnx.session(tmp_path / "model.onnx", settings(), take="all")
    assert_close(session.run(None, {"x0": shifted}), alone(vocoder()).run(None, feed))


def test_one_buffer_may_be_bound_as_the_input_and_the_output():
    graph, feed = Graph(), feed_of((1, 16, 40, 40))
    model = graph.model(y := graph.conv(graph.input([1, 16, 40, 40]), 16, taps=3))
    expected, session = alone(model).run(None, feed), with_saltern(model)
    binding, buffer = session.io_binding(), onnxruntime.OrtValue.ortvalue_from_numpy(feed["x0"])
    binding.bind_ortvalue_input("x0", buffer)
    binding.bind_ortvalue_output(y, buffer)
    session.run_with_iobinding(binding)
    assert_close([buffer.numpy()], expected)


def test_a_file_that_onnx_runtime_has_optimised_says_so(tmp_path):
    graph, options = Graph(), settings(threads=-1)
    model = graph.model(graph.Relu(graph.conv(graph.input([1, 8, 9]), 8, axes=1)))
    options.optimized_model_filepath = str(tmp_path / "optimised.onnx")
    onnxruntime.InferenceSession(model.SerializeToString(), options)
    saltern.onnx.session(tmp_path / "optimised.onnx", settings(threads=-1), report=tmp_path / "layers.csv")
    assert "ONNX Runtime rewrote it before this file was saved" in (tmp_path / "layers.csv").read_text()


@pytest.mark.parametrize("level", ["ORT_DISABLE_ALL", "ORT_ENABLE_BASIC"])
def test_any_settings_give_the_same_results(level):
    options, feed = settings(threads=3), feed_of((2, 8, 700))
    options.graph_optimization_level = getattr(onnxruntime.GraphOptimizationLevel, level)
    options.execution_mode = onnxruntime.ExecutionMode.ORT_PARALLEL
    options.enable_cpu_mem_arena = options.enable_mem_pattern = False
    session = saltern.onnx.session(vocoder().SerializeToString(), options)
    assert_close(session.run(None, feed), alone(vocoder()).run(None, feed))
    assert assignment(session)[1] == []


def test_a_result_does_not_depend_on_the_shapes_before_it():
    feeds = [feed_of((1, 8, frames)) for frames in (1, 2000, 13, 150)]
    forwards, backwards = with_saltern(vocoder()), with_saltern(vocoder())
    results = [forwards.run(None, feed)[0].tobytes() for feed in feeds]
    assert results[::-1] == [backwards.run(None, feed)[0].tobytes() for feed in reversed(feeds)]


def test_an_empty_batch_runs():
    assert with_saltern(vocoder()).run(None, feed_of((0, 8, 5)))[0].shape == (0, 1, 10)


def resident_bytes():
    return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGESIZE")


def test_new_shapes_take_no_more_memory():
    session, x = with_saltern(vocoder(16)), np.ones((1, 8, 3000), np.float32)

    def run(lengths):
        for frames in lengths:
            session.run(None, {"x0": x[..., :frames]})
        return resident_bytes()

    warm = run([*range(3000, 0, -10)])
    # Kept for ever, their plans would take 100 MB.
    assert run(range(1, 3000)) - warm < 10e6


def test_concurrent_runs_each_get_their_own_result():
    feeds = [feed_of((1, 8, 20 + 37 * index)) for index in range(24)]
    expected = [alone(vocoder()).run(None, feed) for feed in feeds]
    session = with_saltern(vocoder())
    with ThreadPoolExecutor(6) as pool:
        for actual, wanted in zip(
            pool.map(lambda feed: session.run(None, feed), feeds * 10), expected * 10, strict=True
        ):
            assert_close(actual, wanted)


def test_it_works_on_the_sessions_threads_and_starts_none():
    def busy():
        """Each thread's time on a processor."""
        return {
            task.name: int((task / "schedstat").read_text().split()[0])
            for task in Path("/proc/self/task").iterdir()
        }

    options, others = settings(threads=3), set(busy())
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    session = saltern.onnx.session(vocoder(128).SerializeToString(), options)
    before = busy()
    for _ in range(10):
        session.run(None, feed_of((1, 8, 10000)))
    spent = {task: time - before.get(task, 0) for task, time in busy().items() if task not in others}
    assert len(spent) == 2
    assert sum(spent.values()) > 1e7


@pytest.mark.parametrize(
    ("shape", "message"),
    [
        ((1, 5, 9), "node 'Conv0': an input of shape 1x5x9 does not fit weights of shape 4x3x7"),
        ((1, 3, 2), "node 'Conv0'.*kernel=7"),
    ],
)
def test_an_input_that_does_not_fit_is_named_and_the_session_goes_on(shape, message):
    graph = Graph()
    session = with_saltern(graph.model(graph.Conv(graph.input(["n", "c", "x"]), graph.normal(4, 3, 7))))
    with pytest.raises(Exception, match=message):
        session.run(None, feed_of(shape))
    assert session.run(None, feed_of((1, 3, 9)))[0].shape == (1, 4, 3)


def with_attribute(**attributes):
    graph = Graph()
    return graph.model(
        graph.Conv(graph.input(None), graph.normal(4, 4, 3, 3), **attributes)
    ).SerializeToString()


def with_short_weights():
    model = vocoder()
    model.graph.initializer[0].raw_data = bytes(12)
    return model.SerializeToString()


DAMAGED = {
    "cut short": lambda: vocoder().SerializeToString()[:5000],
    "text": lambda: b"version https://git-lfs.github.com/spec/v1\n",
    "short weights": with_short_weights,
    "too few strides": lambda: with_attribute(strides=[1]),
    "a negative padding": lambda: with_attribute(pads=[-9, 0, 0, 0]),
    "another kernel": lambda: with_attribute(kernel_shape=[2, 2]),
    "too many groups": lambda: with_attribute(group=3),
    "an unknown padding": lambda: with_attribute(auto_pad="SOME"),
}


@pytest.mark.parametrize("damage", DAMAGED)
def test_a_damaged_model_gets_onnx_runtimes_own_error(damage):
    errors = []
    for make in (onnxruntime.InferenceSession, lambda *given: saltern.onnx.session(*given, take="all")):
        with pytest.raises(Exception, match="ONNXRuntimeError") as error:
            make(DAMAGED[damage](), settings()).run(None, feed_of((1, 4, 8, 8)))
        errors.append(str(error.value))
    assert errors[0] == errors[1]


@pytest.mark.parametrize(
    ("options", "message"),
    [({"take": "most"}, "take=most must be one of faster, all"), ({"report": "/"}, "cannot write report=/")],
)
def test_a_bad_option_is_named(options, message):
    with pytest.raises(Exception, match=message):
        with_saltern(vocoder(), **options)


def test_the_library_needs_only_the_system_and_exports_only_its_two_functions():
    library = saltern.onnx.library_path()
    assert "onnxruntime" not in subprocess.check_output(["readelf", "-d", library], text=True)
    symbols = subprocess.check_output(
        ["nm", "-D", "--defined-only", "--format=just-symbols", library], text=True
    )
    assert symbols.split() == ["CreateEpFactories", "ReleaseEpFactory"]


def test_the_oldest_onnx_runtime_passes_too(oldest_onnxruntime):
    environment = {**os.environ, "PYTHONPATH": f"{oldest_onnxruntime('python')}:{os.environ['PYTHONPATH']}"}
    files = [
        Path(__file__).with_name(f"test_{name}.py")
        for name in ("conformance", "session", "stretches", "nodes")
    ]
    subprocess.run(
        [sys.executable, "-m", "pytest", "-q", "-k", "not oldest and not older_onnx", *files],
        env=environment,
        check=True,
    )


def test_an_older_onnx_runtime_is_refused(oldest_onnxruntime):
    environment = {**os.environ, "PYTHONPATH": f"{oldest_onnxruntime('c')}:{os.environ['PYTHONPATH']}"}
    words = [sys.executable, "-c", "import saltern.onnx; saltern.onnx.session(b'')"]
    done = subprocess.run(words, env=environment, capture_output=True, text=True, check=False)
    assert "needs onnxruntime 1.25 or later, and this is 1.24.1" in done.stderr
