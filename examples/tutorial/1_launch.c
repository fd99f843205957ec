// Stage 1: one launch.
#include "heat.h"

int main(void)
{
    int32_t dev = find_device(0);
    anydsl_module_t module;
    anydsl_function_t torch;
    must(anydsl_load_module(dev, &(anydsl_source_t){.name = "heat.cl"}, &module));
    must(anydsl_get_function(module, "torch", &torch));

    float *u = anydsl_alloc(dev, sizeof plate);
    must(anydsl_enqueue_fill(dev, u, 0, sizeof plate, &room, sizeof room));

    uint32_t grid[3] = {WIDTH, HEIGHT, 1};
    float x = torch_x(0), y = torch_y(0);
    must(anydsl_enqueue_function(dev, torch, grid, NULL, 0, ARGS(&u, &x, &y)));

    anydsl_copy(dev, u, 0, ANYDSL_HOST, plate, 0, sizeof plate);
    anydsl_release(dev, u);
    return check(1);
}
