_saltern_declare_family(lookup
    OPERATORS correlation_lookup:lookup
              correlation_lookup_backward:lookup
    PROBLEM_SOURCES spec.cpp
    SOURCES backward.cpp forward.cpp launcher.cpp operator.cpp pyramid.cpp
    USES sampling)
