/* Saltern for C, and for languages that call it. docs/c-api.md has the rest. */

#ifndef SALTERN_C_API_H
#define SALTERN_C_API_H

/* NOLINTBEGIN(modernize-*, readability-identifier-naming): this is C. */
#include <stddef.h>
#include <stdint.h>

#include "dlpack/dlpack.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum saltern_status {
    SALTERN_OK = 0,
    SALTERN_INVALID = 1,       /* The request breaks a rule of the operator or the API. */
    SALTERN_UNSUPPORTED = 2,   /* It is valid, but nothing in this build or on this machine runs it. */
    SALTERN_OUT_OF_MEMORY = 3, /* The context still works. */
    SALTERN_DEVICE_FAILED = 4
} saltern_status;

/* One line on this thread's latest failure. It lasts until the next. */
const char* saltern_last_error(void);

/* A program links the kernels of just the families that it names. */
typedef struct saltern_operators saltern_operators;
const saltern_operators* saltern_all_operators(void);
const saltern_operators* saltern_correlation_operators(void);
const saltern_operators* saltern_convolution_operators(void); /* Deconvolution too. */
const saltern_operators* saltern_winograd_operators(void);
const saltern_operators* saltern_deformable_operators(void);
const saltern_operators* saltern_lookup_operators(void);
const saltern_operators* saltern_lrn_operators(void);
const saltern_operators* saltern_vol2col_operators(void); /* col2vol too. */

/* As saltern::ContextOptions. Set `size`, and leave zero whatever should have its default. */
typedef struct saltern_context_options {
    size_t size;     /* sizeof(saltern_context_options), by which later releases can add fields. */
    DLDevice device; /* kDLCPU, kDLCUDA or kDLOpenCL. */
    int threads;
    void* device_context; /* A CUcontext or a cl_context. */
    void* device_queue;   /* A CUstream or an in-order cl_command_queue. */
    void (*parallel_for)(void* user, int count, void (*task)(void* closure, int index), void* closure);
    void* (*allocate)(void* user, size_t bytes, size_t alignment);
    void (*release)(void* user, void* memory);
    void* user; /* For those three. */
} saltern_context_options;

typedef struct saltern_context saltern_context;
typedef struct saltern_plan saltern_plan;
typedef struct saltern_weights saltern_weights;

/* `options` may be null. A failed call sets its handle to null, and destroying null does nothing. */
saltern_status saltern_context_create(const saltern_context_options* options, saltern_context** context);
/* Its plans and weights go on working. */
void saltern_context_destroy(saltern_context* context);
/* Returns when the runs that are queued on its device are done. */
saltern_status saltern_context_wait(const saltern_context* context);

/* `problem` is a line such as "lrn shape=1x64x56x56 size=5". Any number of threads may run a plan at once. */
saltern_status saltern_plan_create(const saltern_context* context, const saltern_operators* operators,
                                   const char* problem, saltern_plan** plan);
void saltern_plan_destroy(saltern_plan* plan);

typedef struct saltern_tensor_spec {
    const char* name;
    const int64_t* shape; /* Physical: N, H, W, C for channels last. */
    int ndim;
} saltern_tensor_spec;

typedef struct saltern_plan_info {
    const char* problem; /* In canonical form. */
    const char* implementation;
    const saltern_tensor_spec* inputs;
    const saltern_tensor_spec* outputs;
    size_t input_count;
    size_t output_count;
    size_t scratch_bytes;
    DLDataType dtype;
    int weights; /* Which input saltern_plan_pack takes, or -1. */
} saltern_plan_info;

/* It lasts as long as the plan. Null for a null plan. */
const saltern_plan_info* saltern_plan_describe(const saltern_plan* plan);

/* Null strides mean a dense tensor. On a device this only queues the work. */
saltern_status saltern_plan_run(const saltern_plan* plan, const DLTensor* inputs, size_t input_count,
                                const DLTensor* outputs, size_t output_count);

saltern_status saltern_plan_pack(const saltern_plan* plan, const DLTensor* weights, saltern_weights** packed);
void saltern_weights_destroy(saltern_weights* packed);

/* `inputs` leave the weights out. */
saltern_status saltern_plan_run_packed(const saltern_plan* plan, const DLTensor* inputs, size_t input_count,
                                       const saltern_weights* packed, const DLTensor* outputs,
                                       size_t output_count);

/* Exactly what a run on these tensors needs of a device's scratch. Here and below, `packed` may be null. */
saltern_status saltern_plan_device_scratch(const saltern_plan* plan, const DLTensor* inputs,
                                           size_t input_count, const saltern_weights* packed,
                                           const DLTensor* outputs, size_t output_count, size_t* bytes);

/* Runs in the caller's scratch: a CUDA pointer that is a multiple of 16, or a cl_mem. On CUDA it then only
 * launches kernels, and so can be captured in a graph. */
saltern_status saltern_plan_run_in(const saltern_plan* plan, const DLTensor* inputs, size_t input_count,
                                   const saltern_weights* packed, const DLTensor* outputs,
                                   size_t output_count, void* scratch, size_t scratch_bytes);

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*, readability-identifier-naming) */

#endif
