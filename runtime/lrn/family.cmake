_saltern_declare_family(lrn
    OPERATORS lrn:lrn
              lrn_backward:lrn_backward
    PROBLEM_SOURCES spec.cpp variant.cpp
    SOURCES launcher.cpp operator.cpp)
