// Runs oneDNN's primitives on raw f32 files, and prints their least total time in milliseconds. Only the
// primitives are timed: their weights are already in the layout that they prefer, and their scratch is
// allocated.

#include <CLI/CLI.hpp>
#include <chrono>
#include <dnnl.hpp>
#include <fstream>
#include <iostream>
#include <ranges>

namespace {

using dnnl::memory;
using Dims = memory::dims;

struct Options {
    std::string name;
    Dims x, y, kernel, stride, padding, dilation;
    memory::dim groups = 1;
    std::string layout, region;
    memory::dim size = 1;
    float alpha = 0, beta = 0, k = 0;
    std::vector<std::string> files;  // The inputs, then the output.
};

/// A primitive's argument, and how its file is laid out.
struct Tensor {
    int argument;
    memory::desc saved;
};

struct Work {
    dnnl::primitive_desc primitive;
    std::vector<Tensor> tensors;
    dnnl::primitive_desc forward = {};  // To run first, if the primitive reads its workspace.
};

/// `order` lists the axes from the outermost in memory.
memory::desc laid_out(const Dims& shape, const std::vector<size_t>& order) {
    Dims strides(shape.size());
    memory::dim stride = 1;
    for (const size_t axis : std::views::reverse(order)) {
        strides[axis] = stride;
        stride *= shape[axis];
    }
    return {shape, memory::data_type::f32, strides};
}

std::vector<size_t> in_order(const Dims& shape) {
    std::vector<size_t> order(shape.size());
    std::iota(order.begin(), order.end(), 0);
    return order;
}

memory::desc channels_last(const Dims& shape) {
    std::vector<size_t> order = in_order(shape);
    std::rotate(order.begin() + 1, order.begin() + 2, order.end());
    return laid_out(shape, order);
}

/// As PyTorch keeps them.
memory::desc torch_weights(const Options& options, bool transposed) {
    Dims shape = {options.y[1] / options.groups, options.x[1] / options.groups};
    if (options.groups > 1) {
        shape.insert(shape.begin(), options.groups);
    }
    const size_t in_channels = shape.size() - 1;
    shape.insert(shape.end(), options.kernel.begin(), options.kernel.end());
    std::vector<size_t> order = in_order(shape);
    if (transposed) {
        std::swap(order[in_channels - 1], order[in_channels]);
    }
    return laid_out(shape, order);
}

template <typename Forward, typename Data, typename Weights>
Work convolution(const Options& options, const dnnl::engine& engine, const dnnl::primitive_attr& attributes) {
    constexpr bool transposed = std::is_same_v<Forward, dnnl::deconvolution_forward>;
    constexpr auto direct =
        transposed ? dnnl::algorithm::deconvolution_direct : dnnl::algorithm::convolution_direct;
    const auto& [small, large] = transposed ? std::tie(options.x, options.y) : std::tie(options.y, options.x);
    Dims gaps;
    Dims after;
    for (size_t axis = 0; axis < options.kernel.size(); ++axis) {
        gaps.push_back(options.dilation[axis] - 1);
        const memory::dim whole = (small[2 + axis] - 1) * options.stride[axis] +
                                  (options.kernel[axis] - 1) * options.dilation[axis] + 1;
        after.push_back(whole - large[2 + axis] - options.padding[axis]);
    }
    const memory::desc x = channels_last(options.x);
    const memory::desc y = channels_last(options.y);
    const memory::desc saved = torch_weights(options, transposed);
    const memory::desc weights(saved.get_dims(), memory::data_type::f32, memory::format_tag::any);
    const auto forward = [&](dnnl::prop_kind kind) {
        return typename Forward::primitive_desc(engine, kind, direct, x, weights, y, options.stride, gaps,
                                                options.padding, after, attributes);
    };
    const auto backward = [&]<typename Pass> {
        return typename Pass::primitive_desc(engine, direct, x, weights, y, options.stride, gaps,
                                             options.padding, after,
                                             forward(dnnl::prop_kind::forward_training), attributes);
    };
    if (options.name.ends_with("_data")) {
        return {backward.template operator()<Data>(),
                {{DNNL_ARG_DIFF_DST, y}, {DNNL_ARG_WEIGHTS, saved}, {DNNL_ARG_DIFF_SRC, x}}};
    }
    if (options.name.ends_with("_weights")) {
        return {backward.template operator()<Weights>(),
                {{DNNL_ARG_DIFF_DST, y}, {DNNL_ARG_SRC, x}, {DNNL_ARG_DIFF_WEIGHTS, saved}}};
    }
    return {forward(dnnl::prop_kind::forward_inference),
            {{DNNL_ARG_SRC, x}, {DNNL_ARG_WEIGHTS, saved}, {DNNL_ARG_DST, y}}};
}

Work lrn(const Options& options, const dnnl::engine& engine, const dnnl::primitive_attr& attributes) {
    using namespace dnnl;
    using Tag = memory::format_tag;
    memory::desc x =
        options.layout == "nhwc" ? channels_last(options.x) : laid_out(options.x, in_order(options.x));
    if (options.layout.size() > 4) {
        const auto tags = options.layout == "nchw8c" ? std::array{Tag::nCw8c, Tag::nChw8c, Tag::nCdhw8c}
                                                     : std::array{Tag::nCw16c, Tag::nChw16c, Tag::nCdhw16c};
        x = {options.x, memory::data_type::f32, tags.at(options.x.size() - 3)};
    }
    const algorithm region =
        options.region == "across" ? algorithm::lrn_across_channels : algorithm::lrn_within_channel;
    const auto forward = [&](prop_kind kind) {
        return lrn_forward::primitive_desc(engine, kind, region, x, x, options.size, options.alpha,
                                           options.beta, options.k, attributes);
    };
    if (options.name == "lrn") {
        return {forward(prop_kind::forward_inference), {{DNNL_ARG_SRC, x}, {DNNL_ARG_DST, x}}};
    }
    const auto training = forward(prop_kind::forward_training);
    return {lrn_backward::primitive_desc(engine, region, x, x, x, options.size, options.alpha, options.beta,
                                         options.k, training, attributes),
            {{DNNL_ARG_DIFF_DST, x}, {DNNL_ARG_SRC, x}, {DNNL_ARG_DIFF_SRC, x}},
            training};
}

Work work_for(const Options& options, const dnnl::engine& engine) {
    using namespace dnnl;
    primitive_attr attributes;
    attributes.set_scratchpad_mode(scratchpad_mode::user);
    if (options.name.starts_with("lrn")) {
        return lrn(options, engine, attributes);
    }
    if (options.name.starts_with("deconvolution")) {
        return convolution<deconvolution_forward, deconvolution_backward_data,
                           deconvolution_backward_weights>(options, engine, attributes);
    }
    return convolution<convolution_forward, convolution_backward_data, convolution_backward_weights>(
        options, engine, attributes);
}

/// A primitive with its tensors.
class Layer {
public:
    Layer(const Options& options, const dnnl::engine& engine, dnnl::stream& stream)
        : work_(work_for(options, engine)), primitive_(work_.primitive), result_file_(options.files.back()) {
        const auto& [description, tensors, forward] = work_;
        arguments_[DNNL_ARG_SCRATCHPAD] = {description.scratchpad_desc(), engine};
        for (size_t i = 0; i < tensors.size(); ++i) {
            memory& preferred = arguments_[tensors[i].argument] =
                memory(description.query_md(dnnl::query::exec_arg_md, tensors[i].argument), engine);
            if (i + 1 < tensors.size()) {
                memory saved(tensors[i].saved, engine);
                if (!std::ifstream(options.files.at(i)).read(bytes_of(saved), size_of(saved))) {
                    throw std::runtime_error("cannot read " + options.files[i]);
                }
                dnnl::reorder(saved, preferred).execute(stream, saved, preferred);
            }
        }
        if (arguments_.contains(DNNL_ARG_WEIGHTS)) {
            weights_ = {arguments_[DNNL_ARG_WEIGHTS]};
        }
        if (forward) {
            arguments_[DNNL_ARG_DST] = {forward.dst_desc(0), engine};
            arguments_[DNNL_ARG_WORKSPACE] = {forward.workspace_desc(), engine};
            dnnl::primitive(forward).execute(stream, arguments_);
        }
        owned_ = arguments_;
    }

    [[nodiscard]] std::string name() const { return work_.primitive.impl_info_str(); }
    [[nodiscard]] size_t weights_bytes() const { return weights_.empty() ? 0 : size_of(weights_[0]); }

    void copy_weights() {
        if (!weights_.empty()) {
            const memory copy(weights_[0].get_desc(), weights_[0].get_engine());
            std::copy_n(bytes_of(weights_[0]), size_of(copy), bytes_of(copy));
            weights_.push_back(copy);
        }
    }

    /// Each image moves into the largest memory that any layer has for it.
    void share_images(const std::vector<Layer>& layers) {
        for (const int argument : {DNNL_ARG_SRC, DNNL_ARG_DST, DNNL_ARG_DIFF_SRC, DNNL_ARG_DIFF_DST}) {
            const auto room = [&](const Layer& layer) {
                return layer.owned_.contains(argument) ? size_of(layer.owned_.at(argument)) : 0;
            };
            if (owned_.contains(argument)) {
                const memory& largest = std::ranges::max_element(layers, {}, room)->owned_.at(argument);
                arguments_[argument] =
                    memory(owned_[argument].get_desc(), largest.get_engine(), bytes_of(largest));
            }
        }
    }

    void run(dnnl::stream& stream, size_t round) {
        if (!weights_.empty()) {
            arguments_[DNNL_ARG_WEIGHTS] = weights_[round % weights_.size()];
        }
        primitive_.execute(stream, arguments_);
        stream.wait();
    }

    void save_result(dnnl::stream& stream) {
        memory& result = arguments_.at(work_.tensors.back().argument);
        memory saved(work_.tensors.back().saved, result.get_engine());
        dnnl::reorder(result, saved).execute(stream, result, saved);
        std::ofstream(result_file_).write(bytes_of(saved), size_of(saved));
    }

private:
    static char* bytes_of(const memory& tensor) { return static_cast<char*>(tensor.get_data_handle()); }
    static std::streamsize size_of(const memory& tensor) {
        return static_cast<std::streamsize>(tensor.get_desc().get_size());
    }

    Work work_;
    dnnl::primitive primitive_;
    std::string result_file_;
    std::unordered_map<int, memory> arguments_;
    std::unordered_map<int, memory> owned_;
    std::vector<memory> weights_;
};

/// Times the layers in sequence, as apps/cli/rehearsal.h does Saltern's.
void run(const std::vector<Options>& all, double seconds, bool cold) {
    const dnnl::engine engine(dnnl::engine::kind::cpu, 0);
    dnnl::stream stream(engine);
    std::vector<Layer> layers;
    size_t weights_bytes = 0;
    for (const Options& options : all) {
        Layer& layer = layers.emplace_back(options, engine, stream);
        layer.run(stream, 0);
        layer.save_result(stream);
        weights_bytes += layer.weights_bytes();
    }
    for (Layer& layer : layers) {
        layer.share_images(layers);
    }
    constexpr size_t beyond_any_cache = size_t{256} << 20;
    constexpr size_t most_copies = 4096;
    for (size_t copies = 1; cold && copies * weights_bytes <= beyond_any_cache && copies < most_copies;
         ++copies) {
        std::ranges::for_each(layers, &Layer::copy_weights);
    }

    using Clock = std::chrono::steady_clock;
    auto least = Clock::duration::max();
    const auto deadline = Clock::now() + std::chrono::duration<double>(seconds);
    for (size_t round = 0; round < 2 || Clock::now() < deadline; ++round) {
        const Clock::time_point start = Clock::now();
        std::ranges::for_each(layers, [&](Layer& layer) { layer.run(stream, round); });
        least = std::min(least, Clock::now() - start);
    }
    const dnnl::version_t& version = *dnnl::version();
    std::cout << std::chrono::duration<double, std::milli>(least).count() << ' ' << version.major << '.'
              << version.minor << ' ' << layers[0].name() << '\n';
}

Options read_layer(const std::string& words) {
    Options options;
    CLI::App app;
    app.add_option("operator", options.name)->required();
    app.add_option("--x", options.x, "The forward's input, as N C spatial...")->required();
    app.add_option("--y", options.y, "Its output");
    app.add_option("--kernel", options.kernel);
    app.add_option("--stride", options.stride);
    app.add_option("--padding", options.padding);
    app.add_option("--dilation", options.dilation);
    app.add_option("--groups", options.groups);
    app.add_option("--layout", options.layout);
    app.add_option("--region", options.region);
    app.add_option("--size", options.size);
    app.add_option("--alpha", options.alpha);
    app.add_option("--beta", options.beta);
    app.add_option("--k", options.k);
    app.add_option("--files", options.files, "The inputs, then the output")->required();
    app.parse(words);
    return options;
}

}  // namespace

int main(int argc, char** argv) {
    try {
        std::vector<std::string> layers;
        double seconds = 0;
        bool cold = false;
        CLI::App app("Times oneDNN for apps/peers/bench.py.");
        app.add_option("layers", layers, "Each is one word: an operator and its options")->required();
        app.add_option("--seconds", seconds);
        app.add_flag("--cold", cold, "Keep the weights out of the cache");
        CLI11_PARSE(app, argc, argv);
        std::vector<Options> all;
        std::ranges::transform(layers, std::back_inserter(all), read_layer);
        run(all, seconds, cold);
        return 0;
    } catch (const std::exception& error) {
        std::cerr << "onednn-peer: " << error.what() << '\n';
        return 1;
    }
}
