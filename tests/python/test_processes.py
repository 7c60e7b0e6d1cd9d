import multiprocessing
import os
import subprocess
import sys
from datetime import timedelta

import torch
from originals import assert_match
from torch import distributed, nn
from torch.utils.data import DataLoader

import saltern
import saltern.torch as ours


class Network(nn.Module):
    def __init__(self):
        super().__init__()
        torch.manual_seed(1)
        self.features = nn.Sequential(ours.ConvTranspose2d(3, 8, 4, 2, 1), ours.LocalResponseNorm(3, 0.5))
        self.correlation = ours.SpatialCorrelationSampler(patch_size=5)

    def forward(self, pairs):
        return self.correlation(self.features(pairs[:, 0]), self.features(pairs[:, 1])).square().mean()


def batch():
    return torch.randn(4, 2, 3, 24, 40, generator=torch.Generator().manual_seed(1))


def gradients(network, pairs):
    network(pairs).backward()
    return [parameter.grad for parameter in network.parameters()]


def train(rank, folder):
    os.environ["GLOO_SOCKET_IFNAME"] = "lo"
    store = (folder / "store").as_uri()
    distributed.init_process_group("gloo", store, timedelta(seconds=120), world_size=2, rank=rank)
    network = nn.parallel.DistributedDataParallel(Network())
    torch.save(gradients(network, batch().chunk(2)[rank]), folder / f"{rank}.pt")
    distributed.destroy_process_group()


def test_two_processes_give_the_gradients_of_one(tmp_path):
    torch.multiprocessing.spawn(train, (tmp_path,), nprocs=2)
    for rank in range(2):
        assert_match(torch.load(tmp_path / f"{rank}.pt"), gradients(Network(), batch()))


IMAGES = torch.randn(4, 1, 32, 48, 64)


def both_ways(items):
    (image,) = items
    by_module = ours.spatial_correlation_sample(image, image, patch_size=5)
    return by_module, saltern.correlation(image, image, convention="sampler", patch_size=5)


def test_forked_loaders_do_not_hang():
    expected = [both_ways([image]) for image in IMAGES]  # So the parent has started both kinds of threads.
    loader = DataLoader(
        IMAGES, collate_fn=both_ways, num_workers=2, multiprocessing_context="fork", timeout=120
    )
    for actual, wanted in zip(loader, expected, strict=True):
        assert_match(actual, wanted, 0)


def test_a_fork_that_keeps_its_thread_count_does_not_hang():
    both_ways([IMAGES[0]])
    child = multiprocessing.get_context("fork").Process(target=both_ways, args=([IMAGES[0]],), daemon=True)
    child.start()
    child.join(120)
    assert child.exitcode == 0


def test_modules_and_array_functions_run_on_pytorchs_own_threads():
    script = """
import os, torch, saltern.torch
torch.set_num_threads(3)
x = torch.ones(1, 64, 64, 64).exp()
before = os.listdir("/proc/self/task")
saltern.torch.spatial_correlation_sample(x, x, patch_size=9)
saltern.torch.Conv2d(64, 64, 3).requires_grad_(False)(x)
saltern.lrn(x, size=3)
print(before == os.listdir("/proc/self/task"))
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "True\n"
