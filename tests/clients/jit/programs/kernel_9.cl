

#ifndef __xilinx__
__kernel void _4796(__global int* restrict);
#endif /* __xilinx__ */

#ifdef INTELFPGA_CL
__attribute__((max_global_work_dim(0)))
#else
__attribute__((reqd_work_group_size(1, 1, 1)))
#endif
__kernel void _4796(__global int* restrict _6095) {
    __global int* _6098;
    {
        _6098 = (&(_6095)[0]);
        (*_6098 = 9);
        return;
    }
}

