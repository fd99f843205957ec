

#ifndef __xilinx__
__kernel void lambda_72814(__global int* restrict);
__kernel void lambda_73097(__global int* restrict);
#endif /* __xilinx__ */

__attribute__((reqd_work_group_size(16, 1, 1)))
__kernel void lambda_72814(__global int* restrict _76054) {
    ulong   get_global_id_76059;
    ulong p_get_global_id_76059;
    int _76062;
    __global int* _76063;
    int _76064;
    int _76069;
    int _76070;
    {
        ulong ret_val = get_global_id(0);
        p_get_global_id_76059 = ret_val;
        goto get_global_id_cont_76057;
    }
get_global_id_cont_76057: {
        get_global_id_76059 = p_get_global_id_76059;
        _76062 = ((int) get_global_id_76059);
        _76063 = (&(_76054)[_76062]);
        _76064 = *_76063;
        _76069 = (_76064);
        _76070 = (3 * _76069);
        (*_76063 = _76070);
        return;
    }
}

__attribute__((reqd_work_group_size(16, 1, 1)))
__kernel void lambda_73097(__global int* restrict _76082) {
    ulong   get_global_id_76085;
    ulong p_get_global_id_76085;
    int _76086;
    __global int* _76087;
    int _76088;
    int _76090;
    int _76091;
    {
        ulong ret_val = get_global_id(0);
        p_get_global_id_76085 = ret_val;
        goto get_global_id_cont_76083;
    }
get_global_id_cont_76083: {
        get_global_id_76085 = p_get_global_id_76085;
        _76086 = ((int) get_global_id_76085);
        _76087 = (&(_76082)[_76086]);
        _76088 = *_76087;
        _76090 = (_76088);
        _76091 = (3 * _76090);
        (*_76087 = _76091);
        return;
    }
}

