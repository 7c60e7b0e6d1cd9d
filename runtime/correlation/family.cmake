_saltern_declare_family(correlation
    OPERATORS correlation:correlation
              correlation_backward_data1:correlation_backward
              correlation_backward_data2:correlation_backward
    PROBLEM_SOURCES blocking.cpp conventions.cpp description.cpp lattice.cpp pieces.cpp quads.cpp variant.cpp
    SOURCES launcher.cpp operator.cpp params.cpp quads_launcher.cpp)
