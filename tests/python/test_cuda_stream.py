"""Also in the GPU bundle, so it needs only unittest."""

import os
import unittest

import torch

import saltern.torch as ours


@unittest.skipUnless(
    torch.cuda.is_available() or os.environ.get("SALTERN_REQUIRE") == "cuda", "there is no CUDA device"
)
class CurrentStream(unittest.TestCase):
    def test_a_run_is_ordered_with_the_streams_other_work(self):
        network = torch.nn.Sequential(ours.ConvTranspose2d(8, 16, 4, 2, 1), ours.LocalResponseNorm(3, 0.5))

        def results(x):
            features = network(x.requires_grad_())
            costs = ours.unfold3d(ours.spatial_correlation_sample(features, features, patch_size=5), 2)
            return costs, *torch.autograd.grad(costs.square().sum(), [x, *network.parameters()])

        x = torch.randn(2, 8, 24, 40)
        expected = results(x.clone())
        network, x = network.cuda(), x.cuda()
        torch.cuda.synchronize()
        with torch.cuda.stream(torch.cuda.Stream()):
            results(
                torch.zeros_like(x)
            )  # Loading kernels waits for the device, which would hide a wrong stream.
            late = torch.full_like(x, torch.nan)
            torch.cuda._sleep(500_000_000)
            actual = [tensor.cpu() for tensor in results(late.copy_(x))]
        for one, other in zip(actual, expected, strict=True):
            torch.testing.assert_close(one, other, rtol=0, atol=1e-4 * other.abs().max().item())


if __name__ == "__main__":
    unittest.main()
