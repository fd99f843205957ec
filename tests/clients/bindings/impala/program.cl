#pragma OPENCL EXTENSION cl_khr_fp64 : enable


#ifndef __xilinx__
__kernel void lambda_280086(__global int* restrict);
__kernel void lambda_277934(double, __global int* restrict, float, long, int);
__kernel void lambda_280450(__global int* restrict);
#endif /* __xilinx__ */

__attribute__((reqd_work_group_size(16, 1, 1)))
__kernel void lambda_280086(__global int* restrict _285374) {
    ulong   get_global_id_285379;
    ulong p_get_global_id_285379;
    int _285382;
    __global int* _285383;
    int _285384;
    int _285389;
    int _285390;
    {
        ulong ret_val = get_global_id(0);
        p_get_global_id_285379 = ret_val;
        goto get_global_id_cont_285377;
    }
get_global_id_cont_285377: {
        get_global_id_285379 = p_get_global_id_285379;
        _285382 = ((int) get_global_id_285379);
        _285383 = (&(_285374)[_285382]);
        _285384 = *_285383;
        _285389 = (_285384);
        _285390 = (3 * _285389);
        (*_285383 = _285390);
        return;
    }
}

#ifdef INTELFPGA_CL
__attribute__((max_global_work_dim(0)))
#else
__attribute__((reqd_work_group_size(1, 1, 1)))
#endif
__kernel void lambda_277934(double _285403, __global int* restrict _285404, float _285405, long _285406, int _285407) {
    ulong   get_global_id_285410;
    ulong p_get_global_id_285410;
    int _285411;
    __global int* _285412;
    int _285413;
    int _285415;
    int _285416;
    int _285417;
    int _285418;
    int _285419;
    int _285420;
    int _285421;
    int _285422;
    {
        ulong ret_val = get_global_id(0);
        p_get_global_id_285410 = ret_val;
        goto get_global_id_cont_285408;
    }
get_global_id_cont_285408: {
        get_global_id_285410 = p_get_global_id_285410;
        _285411 = ((int) get_global_id_285410);
        _285412 = (&(_285404)[_285411]);
        _285413 = *_285412;
        _285415 = (_285413);
        _285416 = ((int) _285406);
        _285417 = (_285407 + _285416);
        _285418 = ((int) _285405);
        _285419 = (_285417 + _285418);
        _285420 = ((int) _285403);
        _285421 = (_285419 + _285420);
        _285422 = (_285415 + _285421);
        (*_285412 = _285422);
        return;
    }
}

__attribute__((reqd_work_group_size(16, 1, 1)))
__kernel void lambda_280450(__global int* restrict _285429) {
    ulong   get_global_id_285432;
    ulong p_get_global_id_285432;
    int _285433;
    __global int* _285434;
    int _285435;
    int _285437;
    int _285438;
    {
        ulong ret_val = get_global_id(0);
        p_get_global_id_285432 = ret_val;
        goto get_global_id_cont_285430;
    }
get_global_id_cont_285430: {
        get_global_id_285432 = p_get_global_id_285432;
        _285433 = ((int) get_global_id_285432);
        _285434 = (&(_285429)[_285433]);
        _285435 = *_285434;
        _285437 = (_285435);
        _285438 = (3 * _285437);
        (*_285434 = _285438);
        return;
    }
}

