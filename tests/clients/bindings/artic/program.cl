

#ifndef __xilinx__
__kernel void _95851(__global int* restrict);
__kernel void _95440(__global int* restrict);
#endif /* __xilinx__ */

__attribute__((reqd_work_group_size(16, 1, 1)))
__kernel void _95851(__global int* restrict _99258) {
    ulong   cont_99263;
    ulong p_cont_99263;
    int _99266;
    __global int* _99267;
    int _99268;
    int _99273;
    int _99274;
    {
        ulong ret_val = get_global_id(0);
        p_cont_99263 = ret_val;
        goto cont_99261;
    }
cont_99261: {
        cont_99263 = p_cont_99263;
        _99266 = ((int) cont_99263);
        _99267 = (&(_99258)[_99266]);
        _99268 = *_99267;
        _99273 = (_99268);
        _99274 = (3 * _99273);
        (*_99267 = _99274);
        return;
    }
}

__attribute__((reqd_work_group_size(16, 1, 1)))
__kernel void _95440(__global int* restrict _99286) {
    ulong   cont_99289;
    ulong p_cont_99289;
    int _99290;
    __global int* _99291;
    int _99292;
    int _99294;
    int _99295;
    {
        ulong ret_val = get_global_id(0);
        p_cont_99289 = ret_val;
        goto cont_99287;
    }
cont_99287: {
        cont_99289 = p_cont_99289;
        _99290 = ((int) cont_99289);
        _99291 = (&(_99286)[_99290]);
        _99292 = *_99291;
        _99294 = (_99292);
        _99295 = (3 * _99294);
        (*_99291 = _99295);
        return;
    }
}

