// One time step of the heat equation. A frame of one cell surrounds the cells that are computed.
#define PITCH (get_global_size(0) + 2)
#define CELL ((get_global_id(1) + 1) * PITCH + get_global_id(0) + 1)

#ifdef block_size_x // The tuner defines it.
__attribute__((reqd_work_group_size(block_size_x, block_size_y, 1)))
#endif
kernel void flow(global const float *u, global float *gain)
{
    gain[CELL] = u[CELL - 1] + u[CELL + 1] + u[CELL - PITCH] + u[CELL + PITCH] - 4 * u[CELL];
}

kernel void advance(global float *u, global const float *gain)
{
    u[CELL] += 0.2f * gain[CELL];
}

kernel void torch(global float *u, float x, float y)
{
    float dx = get_global_id(0) - x, dy = get_global_id(1) - y;
    float heat = 200 - (dx * dx + dy * dy);
    u[CELL] += heat > 0 ? heat : 0;
}
