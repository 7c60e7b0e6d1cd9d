// cc main.c $(pkg-config --cflags --libs saltern)

#include <saltern/c_api.h>
#include <stdio.h>

static DLTensor tensor_of(void* data, const saltern_tensor_spec* spec, DLDataType dtype) {
    const DLTensor tensor = {.data = data,
                             .device = {kDLCPU, 0},
                             .ndim = spec->ndim,
                             .dtype = dtype,
                             .shape = (int64_t*)spec->shape};
    return tensor;
}

int main(void) {
    float signal[4] = {1, 2, 3, 4};
    float columns[2][3] = {{0}};
    saltern_context* context = NULL;
    saltern_plan* plan = NULL;

    saltern_status status = saltern_context_create(NULL, &context);
    if (status == SALTERN_OK) {
        status =
            saltern_plan_create(context, saltern_vol2col_operators(), "vol2col shape=1x1x4 kernel=2", &plan);
    }
    if (status == SALTERN_OK) {
        const saltern_plan_info* info = saltern_plan_describe(plan);
        const DLTensor input = tensor_of(signal, &info->inputs[0], info->dtype);
        const DLTensor output = tensor_of(columns, &info->outputs[0], info->dtype);
        status = saltern_plan_run(plan, &input, 1, &output, 1);
    }
    if (status == SALTERN_OK) {
        printf("the last patch is %g %g\n", columns[0][2], columns[1][2]);
    } else {
        puts(saltern_last_error());
    }
    saltern_plan_destroy(plan);
    saltern_context_destroy(context);
    return (int)status;
}
