#pragma OPENCL EXTENSION cl_khr_fp64 : enable


#ifndef __xilinx__
__kernel void _283411(__global int* restrict);
__kernel void _281188(int, long, __global int* restrict, float, double);
__kernel void _283738(__global int* restrict);
#endif /* __xilinx__ */

__attribute__((reqd_work_group_size(16, 1, 1)))
__kernel void _283411(__global int* restrict _286745) {
    ulong   cont_286748;
    ulong p_cont_286748;
    int _286749;
    __global int* _286750;
    int _286751;
    int _286754;
    int _286755;
    {
        ulong ret_val = get_global_id(0);
        p_cont_286748 = ret_val;
        goto cont_286746;
    }
cont_286746: {
        cont_286748 = p_cont_286748;
        _286749 = ((int) cont_286748);
        _286750 = (&(_286745)[_286749]);
        _286751 = *_286750;
        _286754 = (_286751);
        _286755 = (3 * _286754);
        (*_286750 = _286755);
        return;
    }
}

#ifdef INTELFPGA_CL
__attribute__((max_global_work_dim(0)))
#else
__attribute__((reqd_work_group_size(1, 1, 1)))
#endif
__kernel void _281188(int _286707, long _286708, __global int* restrict _286709, float _286710, double _286711) {
    ulong   cont_286716;
    ulong p_cont_286716;
    int _286719;
    __global int* _286720;
    int _286721;
    int _286725;
    int _286726;
    int _286727;
    int _286728;
    int _286729;
    int _286730;
    int _286731;
    int _286732;
    {
        ulong ret_val = get_global_id(0);
        p_cont_286716 = ret_val;
        goto cont_286714;
    }
cont_286714: {
        cont_286716 = p_cont_286716;
        _286719 = ((int) cont_286716);
        _286720 = (&(_286709)[_286719]);
        _286721 = *_286720;
        _286725 = (_286721);
        _286726 = ((int) _286708);
        _286727 = (_286707 + _286726);
        _286728 = ((int) _286710);
        _286729 = (_286727 + _286728);
        _286730 = ((int) _286711);
        _286731 = (_286729 + _286730);
        _286732 = (_286725 + _286731);
        (*_286720 = _286732);
        return;
    }
}

__attribute__((reqd_work_group_size(16, 1, 1)))
__kernel void _283738(__global int* restrict _286762) {
    ulong   cont_286765;
    ulong p_cont_286765;
    int _286766;
    __global int* _286767;
    int _286768;
    int _286770;
    int _286771;
    {
        ulong ret_val = get_global_id(0);
        p_cont_286765 = ret_val;
        goto cont_286763;
    }
cont_286763: {
        cont_286765 = p_cont_286765;
        _286766 = ((int) cont_286765);
        _286767 = (&(_286762)[_286766]);
        _286768 = *_286767;
        _286770 = (_286768);
        _286771 = (3 * _286770);
        (*_286767 = _286771);
        return;
    }
}

