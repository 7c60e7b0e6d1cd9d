"""What PyTorch's users do with a CUDA operator. It is also in the GPU bundle, so it needs only unittest."""

import os
import threading
import unittest

import torch
from torch.nn import functional

import saltern
import saltern.torch as ours


def new(*shape):
    return torch.randn(*shape, device="cuda")


def twins(*arguments):
    """Saltern's deconvolution and PyTorch's, with the same weights."""
    layer, original = ours.ConvTranspose2d(*arguments).cuda(), torch.nn.ConvTranspose2d(*arguments).cuda()
    original.load_state_dict(layer.state_dict())
    return layer, original


def assert_agree(actual, expected, share=1e-4):
    torch.testing.assert_close(actual, expected, rtol=0, atol=share * expected.abs().max().item())


def captured(layer, x):
    """Warms up on one stream and captures on another, as PyTorch's manual does."""
    graph = torch.cuda.CUDAGraph()
    torch.cuda.synchronize()
    with torch.cuda.stream(torch.cuda.Stream()):
        layer(x)
    torch.cuda.synchronize()
    with torch.cuda.graph(graph):
        y = layer(x)
    return graph, y


@unittest.skipUnless(
    torch.cuda.is_available() or os.environ.get("SALTERN_REQUIRE") == "cuda", "there is no CUDA device"
)
class Habits(unittest.TestCase):
    def setUp(self):
        self.enterContext(torch.backends.cudnn.flags(enabled=True, allow_tf32=False))
        # Its sums are long and few, so it splits them, and needs scratch.
        self.layer, self.original = twins(512, 32, 4, 2, 1)
        self.x = new(2, 512, 6, 6)

    def test_the_operators_that_sample_agree_with_the_cpu_and_repeat(self):
        def results(layer, x, offset):
            x, offset = x.requires_grad_(), offset.requires_grad_()
            features = layer(x, offset)
            samples = ours.raft.CorrBlock(features, x, 2, 2)(3 * offset[:, :2].detach())
            return samples, *torch.autograd.grad(samples.square().sum(), [x, offset, *layer.parameters()])

        given = (
            ours.DeformConv2d(16, 16, 3, padding=1),
            torch.randn(2, 16, 24, 40),
            torch.randn(2, 36, 24, 40),
        )
        expected = results(*given)
        first, second = (results(*[each.to("cuda") for each in given]) for _ in range(2))
        for one, again, wanted in zip(first, second, expected, strict=True):
            assert_agree(one.cpu(), wanted)
            assert torch.equal(one, again)

    def test_a_run_is_ordered_with_the_streams_other_work(self):
        network = torch.nn.Sequential(ours.ConvTranspose2d(8, 16, 4, 2, 1), ours.LocalResponseNorm(3, 0.5))

        def results(x):
            features = network(x.requires_grad_())
            costs = ours.unfold3d(ours.spatial_correlation_sample(features, features, patch_size=5), 2)
            by_array_function = saltern.lrn(x.detach(), size=5, alpha=1.0)
            return (
                costs,
                by_array_function,
                *torch.autograd.grad(costs.square().sum(), [x, *network.parameters()]),
            )

        x = torch.randn(2, 8, 24, 40)
        expected = results(x.clone())
        network, x = network.cuda(), x.cuda()
        torch.cuda.synchronize()
        with torch.cuda.stream(torch.cuda.Stream()):
            # Loading kernels waits for the device, which would hide a wrong stream.
            results(torch.zeros_like(x))
            late = torch.full_like(x, torch.nan)
            torch.cuda._sleep(500_000_000)
            actual = [tensor.cpu() for tensor in results(late.copy_(x))]
        for one, other in zip(actual, expected, strict=True):
            assert_agree(one, other)

    @torch.no_grad()
    def test_a_graph_is_replayed_after_a_larger_layer_and_a_cleared_cache(self):
        graph, y = captured(self.layer, self.x)
        self.layer(new(8, 512, 40, 40))
        saltern.clear_cache()
        bystanders = [torch.ones(1 << 18, device="cuda") for _ in range(32)]
        self.x.normal_()
        graph.replay()
        assert_agree(y, self.original(self.x))
        assert all((tensor == 1).all() for tensor in bystanders)

    @torch.no_grad()
    def test_torch_compile_captures_a_layer(self):
        compiled = torch.compile(self.layer, backend="cudagraphs")
        for _ in range(4):
            assert_agree(compiled(self.x.normal_()), self.original(self.x))

    @torch.no_grad()
    def test_scratch_is_found_when_pytorch_has_cached_the_card(self):
        layer, original = (twin.half() for twin in twins(64, 32, 4, 2, 1))
        x = new(16, 64, 128, 128).half()
        expected = original(x)
        self.addCleanup(torch.cuda.empty_cache)
        torch.empty(torch.cuda.mem_get_info()[0] - (64 << 20), dtype=torch.uint8, device="cuda")
        assert_agree(layer(x), expected, 5e-3)

    @torch.no_grad()
    def test_a_batch_may_be_over_65535(self):
        x = new(66000, 64, 8, 8)
        layer, original = twins(64, 8, 2, 2)
        assert_agree(ours.local_response_norm(x, 5, 1.0)[-9:], functional.local_response_norm(x[-9:], 5, 1.0))
        assert_agree(layer(x)[-9:], original(x[-9:]))
        assert_agree(ours.spatial_correlation_sample(x, x, patch_size=3)[-9:, 1, 1], x[-9:].square().sum(1))

    def test_a_layer_trains_under_autocast(self):
        x = self.x.to(memory_format=torch.channels_last)
        for twin in (self.layer, self.original):
            with torch.autocast("cuda"):
                twin(x).float().square().sum().backward()
        assert_agree(self.layer.weight.grad, self.original.weight.grad, 5e-3)

    def test_threads_serve_on_streams_of_their_own(self):
        pairs = []

        @torch.no_grad()
        def serve():
            with torch.cuda.stream(torch.cuda.Stream()):
                pairs.extend([(x, self.layer(x)) for x in (new(2, 512, side, side) for side in range(2, 12))])

        torch.cuda.synchronize()
        servers = [threading.Thread(target=serve) for _ in range(4)]
        for server in servers:
            server.start()
        for server in servers:
            server.join()
        torch.cuda.synchronize()
        assert len(pairs) == 40
        for x, y in pairs:
            assert_agree(y, self.original(x).detach())


if __name__ == "__main__":
    unittest.main()
