_saltern_declare_family(deformable
    OPERATORS deformable_convolution:deformable
              deformable_convolution_backward:deformable
    PROBLEM_SOURCES spec.cpp
    SOURCES backward.cpp columns.cpp forward.cpp multiplier.cpp operator.cpp plain_weights.cpp
    USES sampling)
