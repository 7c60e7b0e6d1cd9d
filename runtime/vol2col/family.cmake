_saltern_declare_family(vol2col
    OPERATORS vol2col:vol2col
              col2vol:vol2col_backward
    PROBLEM_SOURCES spec.cpp
    SOURCES lattice.cpp launcher.cpp operator.cpp)
