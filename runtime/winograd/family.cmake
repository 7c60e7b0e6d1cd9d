_saltern_declare_family(winograd
    OPERATORS winograd_convolution:winograd
              winograd_input:winograd_input
              winograd_filter:winograd_filter
              winograd_product:winograd
              winograd_output:winograd_output
    PROBLEM_SOURCES recipe.cpp spec.cpp
    SOURCES blocks.cpp completion.cpp fused_launcher.cpp operator.cpp params.cpp stage_launchers.cpp transforms.cpp
    USES convolution)
