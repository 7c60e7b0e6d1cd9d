_saltern_declare_family(convolution
    OPERATORS deconvolution:convolution
              deconvolution_backward_data:convolution
              deconvolution_backward_weights:convolution
              convolution:convolution
              convolution_backward_data:convolution
              convolution_backward_weights:convolution
    PROBLEM_SOURCES description.cpp form_choice.cpp spec.cpp variant.cpp grid/cost.cpp grid/matrices.cpp
                    winograd/description.cpp winograd/front.cpp winograd/tile_choice.cpp winograd/tiling.cpp
    SOURCES by_overlap_add.cpp by_phases.cpp by_sliding.cpp channel_sums.cpp completion.cpp image_launcher.cpp
            images.cpp kernels.cpp launchers.cpp operator.cpp packing.cpp params.cpp phases.cpp pieces.cpp
            piecewise_sum.cpp weights_launcher.cpp grid/launcher.cpp grid/multiplier.cpp
            grid/winograd_launcher.cpp
            winograd/completion.cpp winograd/operator.cpp winograd/params.cpp winograd/stage_launchers.cpp
            winograd/tiled_gradient.cpp winograd/tiled_image.cpp winograd/tiled_product.cpp winograd/transforms.cpp)

_saltern_declare_header(winograd convolution
    winograd_convolution:winograd
    winograd_input:winograd_input
    winograd_filter:winograd_filter
    winograd_product:winograd
    winograd_output:winograd_output)
