_saltern_declare_family(convolution
    OPERATORS deconvolution:convolution
              deconvolution_backward_data:convolution
              deconvolution_backward_weights:convolution
              convolution:convolution
              convolution_backward_data:convolution
              convolution_backward_weights:convolution
    PROBLEM_SOURCES description.cpp keys.cpp spec.cpp variant.cpp
                    winograd/description.cpp winograd/front.cpp winograd/tile_choice.cpp
    SOURCES by_overlap_add.cpp by_phases.cpp channel_sums.cpp completion.cpp image_launcher.cpp images.cpp kernels.cpp
            launchers.cpp operator.cpp packing.cpp params.cpp phases.cpp pieces.cpp weights_launcher.cpp
            winograd/blocks.cpp winograd/completion.cpp winograd/fused_launcher.cpp winograd/operator.cpp
            winograd/params.cpp winograd/stage_launchers.cpp winograd/transforms.cpp)

_saltern_declare_header(winograd convolution
    winograd_convolution:winograd
    winograd_input:winograd_input
    winograd_filter:winograd_filter
    winograd_product:winograd
    winograd_output:winograd_output)
