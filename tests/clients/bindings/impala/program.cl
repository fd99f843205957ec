#pragma OPENCL EXTENSION cl_khr_fp64 : enable


#ifndef __xilinx__
__kernel void lambda_279889(__global int* restrict);
__kernel void lambda_279562(__global int* restrict);
__kernel void lambda_277447(double, float, int, long, __global int* restrict);
#endif /* __xilinx__ */

__attribute__((reqd_work_group_size(16, 1, 1)))
__kernel void lambda_279889(__global int* restrict _282876) {
    ulong   get_global_id_282879;
    ulong p_get_global_id_282879;
    int _282880;
    __global int* _282881;
    int _282882;
    int _282885;
    int _282886;
    {
        ulong ret_val = get_global_id(0);
        p_get_global_id_282879 = ret_val;
        goto get_global_id_cont_282877;
    }
get_global_id_cont_282877: {
        get_global_id_282879 = p_get_global_id_282879;
        _282880 = ((int) get_global_id_282879);
        _282881 = (&(_282876)[_282880]);
        _282882 = *_282881;
        _282885 = (_282882);
        _282886 = (3 * _282885);
        (*_282881 = _282886);
        return;
    }
}

__attribute__((reqd_work_group_size(16, 1, 1)))
__kernel void lambda_279562(__global int* restrict _282893) {
    ulong   get_global_id_282896;
    ulong p_get_global_id_282896;
    int _282897;
    __global int* _282898;
    int _282899;
    int _282901;
    int _282902;
    {
        ulong ret_val = get_global_id(0);
        p_get_global_id_282896 = ret_val;
        goto get_global_id_cont_282894;
    }
get_global_id_cont_282894: {
        get_global_id_282896 = p_get_global_id_282896;
        _282897 = ((int) get_global_id_282896);
        _282898 = (&(_282893)[_282897]);
        _282899 = *_282898;
        _282901 = (_282899);
        _282902 = (3 * _282901);
        (*_282898 = _282902);
        return;
    }
}

#ifdef INTELFPGA_CL
__attribute__((max_global_work_dim(0)))
#else
__attribute__((reqd_work_group_size(1, 1, 1)))
#endif
__kernel void lambda_277447(double _282838, float _282839, int _282840, long _282841, __global int* restrict _282842) {
    ulong   get_global_id_282847;
    ulong p_get_global_id_282847;
    int _282850;
    __global int* _282851;
    int _282852;
    int _282856;
    int _282857;
    int _282858;
    int _282859;
    int _282860;
    int _282861;
    int _282862;
    int _282863;
    {
        ulong ret_val = get_global_id(0);
        p_get_global_id_282847 = ret_val;
        goto get_global_id_cont_282845;
    }
get_global_id_cont_282845: {
        get_global_id_282847 = p_get_global_id_282847;
        _282850 = ((int) get_global_id_282847);
        _282851 = (&(_282842)[_282850]);
        _282852 = *_282851;
        _282856 = (_282852);
        _282857 = ((int) _282841);
        _282858 = (_282840 + _282857);
        _282859 = ((int) _282839);
        _282860 = (_282858 + _282859);
        _282861 = ((int) _282838);
        _282862 = (_282860 + _282861);
        _282863 = (_282856 + _282862);
        (*_282851 = _282863);
        return;
    }
}

