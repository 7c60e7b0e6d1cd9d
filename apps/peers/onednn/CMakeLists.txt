# A project of its own, so that oneDNN never becomes a dependency of Saltern's build.
cmake_minimum_required(VERSION 3.28)
project(onednn_peer CXX)

find_package(dnnl 3 REQUIRED)
find_package(CLI11 REQUIRED)
add_executable(onednn-peer main.cpp)
target_compile_features(onednn-peer PRIVATE cxx_std_20)
target_compile_options(onednn-peer PRIVATE -Wall -Wextra -Werror)
target_link_libraries(onednn-peer PRIVATE DNNL::dnnl CLI11::CLI11)
# conda-forge's build needs the newer libstdc++ that lies beside it.
target_link_directories(onednn-peer PRIVATE $<TARGET_FILE_DIR:DNNL::dnnl>)
