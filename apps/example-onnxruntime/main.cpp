// Runs an ONNX model that has one f32 input in ONNX Runtime, with Saltern as its first execution provider.

#include <onnxruntime_cxx_api.h>

#include <algorithm>
#include <iostream>
#include <numeric>

namespace {

constexpr int threads = 2;

Ort::Session open_with_saltern(Ort::Env& environment, const char* model) {
    environment.RegisterExecutionProviderLibrary("SalternExecutionProvider", SALTERN_LIBRARY);
    std::vector<Ort::ConstEpDevice> devices = environment.GetEpDevices();
    std::erase_if(devices,
                  [](Ort::ConstEpDevice device) { return std::string(device.EpVendor()) != "Saltern"; });

    Ort::SessionOptions options;
    options.SetIntraOpNumThreads(threads);
    const std::unordered_map<std::string, std::string> of_saltern = {{"threads", std::to_string(threads)}};
    options.AppendExecutionProvider_V2(environment, devices, of_saltern);
    return {environment, model, options};
}

void run_on_ones(Ort::Session& session) {
    const Ort::AllocatorWithDefaultOptions allocator;
    std::vector<int64_t> shape = session.GetInputTypeInfo(0).GetTensorTypeAndShapeInfo().GetShape();
    std::ranges::replace(shape, -1, 1);
    Ort::Value input = Ort::Value::CreateTensor<float>(allocator, shape.data(), shape.size());
    std::fill_n(input.GetTensorMutableData<float>(), input.GetTensorTypeAndShapeInfo().GetElementCount(),
                1.0F);

    const std::string input_name = session.GetInputNames().at(0),
                      output_name = session.GetOutputNames().at(0);
    const std::array names = {input_name.c_str(), output_name.c_str()};
    const std::vector<Ort::Value> outputs =
        session.Run(Ort::RunOptions(), names.data(), &input, 1, &names[1], 1);
    const auto* values = outputs[0].GetTensorData<float>();
    const size_t count = outputs[0].GetTensorTypeAndShapeInfo().GetElementCount();
    std::cout << output_name << " has " << count << " values, whose sum is "
              << std::accumulate(values, values + count, 0.0) << '\n';
}

}  // namespace

int main(int argc, char** argv) try {
    if (argc != 2) {
        std::cerr << "usage: example-onnxruntime MODEL.onnx\n";
        return 2;
    }
    Ort::Env environment;
    Ort::Session session = open_with_saltern(environment, argv[1]);
    run_on_ones(session);
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
