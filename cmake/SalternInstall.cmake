# What `cmake --install` and CPack write. docs/cmake.md lists the layout.
# A cross build installs only libraries, which share the generators and the data of a native install.

include(GNUInstallDirs)
include(CMakePackageConfigHelpers)
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/saltern)
# Fixed, since the command line finds these from its own place.
set(generators_dir libexec/saltern)
set(data_dir share/saltern)
set(program bin/saltern)

set_target_properties(saltern_core PROPERTIES EXPORT_NAME core)
set_target_properties(saltern_problems PROPERTIES EXPORT_NAME problems)
install(TARGETS saltern saltern_core saltern_problems EXPORT saltern INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
if(SALTERN_ONNXRUNTIME)
    install(TARGETS saltern_onnxruntime EXPORT saltern LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR})
endif()
install(DIRECTORY runtime/include/ TYPE INCLUDE)
install(FILES ${SALTERN_DLPACK_HEADERS}/dlpack/dlpack.h DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/saltern/dlpack)
install(DIRECTORY notices DESTINATION ${CMAKE_INSTALL_DOCDIR})

install(EXPORT saltern NAMESPACE saltern:: FILE salternTargets.cmake DESTINATION ${package_dir})
configure_package_config_file(cmake/templates/salternConfig.cmake.in package/salternConfig.cmake
                              INSTALL_DESTINATION ${package_dir} PATH_VARS generators_dir data_dir program)
write_basic_package_version_file(package/salternConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
set(symbol_maps cpu cuda opencl)
list(TRANSFORM symbol_maps REPLACE ".+" ${PROJECT_BINARY_DIR}/runtime/halide_runtime.\\0.map)
install(FILES ${PROJECT_BINARY_DIR}/package/salternConfig.cmake ${PROJECT_BINARY_DIR}/package/salternConfigVersion.cmake
              cmake/SalternAddLibrary.cmake cmake/SalternKernels.cmake ${symbol_maps}
        DESTINATION ${package_dir})

file(RELATIVE_PATH pkgconfig_to_headers ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(cmake/templates/saltern.pc.in package/saltern.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/package/saltern.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
if(SALTERN_HOST_BUILD)
    return()
endif()

# The generators come with their own Halide, so compiling a kernel needs none on the machine.
get_property(generators GLOBAL PROPERTY SALTERN_GENERATOR_TARGETS)
add_custom_target(saltern_installed ALL)
add_dependencies(saltern_installed saltern ${generators})
if(SALTERN_ONNXRUNTIME)
    add_dependencies(saltern_installed saltern_onnxruntime)
endif()
install(TARGETS ${generators} DESTINATION ${generators_dir})
install(IMPORTED_RUNTIME_ARTIFACTS Halide::Halide Halide::Adams2019 Halide::Anderson2021 Halide::Li2018
                                   Halide::Mullapudi2016
        LIBRARY DESTINATION ${generators_dir})
install(DIRECTORY schedules/auto DESTINATION ${data_dir}/schedules)
install(FILES cmake/aarch64.cmake DESTINATION ${data_dir}/cmake)
install(DIRECTORY docs DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(FILES CHANGELOG.md DESTINATION ${CMAKE_INSTALL_DOCDIR})

if(TARGET saltern_cli)
    add_dependencies(saltern_installed saltern_cli)
    install(TARGETS saltern_cli DESTINATION bin)
    # What `saltern emit` copies or runs, and what users' schedules start from and include, laid out as in the source tree.
    install(DIRECTORY runtime DESTINATION ${data_dir} FILES_MATCHING PATTERN "*.h" PATTERN "*.cpp")
    install(DIRECTORY generators schedules DESTINATION ${data_dir} FILES_MATCHING PATTERN "*.h" PATTERN "*.cpp")
    install(DIRECTORY autoscheduler/emitted DESTINATION ${data_dir}/autoscheduler)
    install(FILES cmake/PrefixSymbols.cmake DESTINATION ${data_dir}/cmake)
    set(halide_headers $<TARGET_PROPERTY:Halide::Runtime,INTERFACE_INCLUDE_DIRECTORIES>)
    install(FILES ${halide_headers}/Halide.h ${halide_headers}/HalideRuntime.h ${symbol_maps}
            DESTINATION ${data_dir}/halide)
endif()

set(CPACK_GENERATOR TGZ)
set(CPACK_SYSTEM_NAME ${halide_system})
include(CPack)
