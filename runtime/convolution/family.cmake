_saltern_declare_family(convolution
    OPERATORS deconvolution:convolution
              deconvolution_backward_data:convolution
              deconvolution_backward_weights:convolution
              convolution:convolution
              convolution_backward_data:convolution
              convolution_backward_weights:convolution
    PROBLEM_SOURCES keys.cpp recipe.cpp spec.cpp
    SOURCES channel_sums.cpp completion.cpp image_launcher.cpp images.cpp operator.cpp packing.cpp params.cpp
            phases.cpp pieces.cpp toolbox.cpp weights_launcher.cpp)
