#pragma OPENCL EXTENSION cl_khr_fp64 : enable


#ifndef __xilinx__
__kernel void _286196(__global int* restrict);
__kernel void _281409(double, __global int* restrict, float, long, int);
__kernel void _285869(__global int* restrict);
#endif /* __xilinx__ */

__attribute__((reqd_work_group_size(16, 1, 1)))
__kernel void _286196(__global int* restrict _289298) {
    ulong   cont_289301;
    ulong p_cont_289301;
    int _289302;
    __global int* _289303;
    int _289304;
    int _289306;
    int _289307;
    {
        ulong ret_val = get_global_id(0);
        p_cont_289301 = ret_val;
        goto cont_289299;
    }
cont_289299: {
        cont_289301 = p_cont_289301;
        _289302 = ((int) cont_289301);
        _289303 = (&(_289298)[_289302]);
        _289304 = *_289303;
        _289306 = (_289304);
        _289307 = (3 * _289306);
        (*_289303 = _289307);
        return;
    }
}

#ifdef INTELFPGA_CL
__attribute__((max_global_work_dim(0)))
#else
__attribute__((reqd_work_group_size(1, 1, 1)))
#endif
__kernel void _281409(double _289272, __global int* restrict _289273, float _289274, long _289275, int _289276) {
    ulong   cont_289279;
    ulong p_cont_289279;
    int _289280;
    __global int* _289281;
    int _289282;
    int _289284;
    int _289285;
    int _289286;
    int _289287;
    int _289288;
    int _289289;
    int _289290;
    int _289291;
    {
        ulong ret_val = get_global_id(0);
        p_cont_289279 = ret_val;
        goto cont_289277;
    }
cont_289277: {
        cont_289279 = p_cont_289279;
        _289280 = ((int) cont_289279);
        _289281 = (&(_289273)[_289280]);
        _289282 = *_289281;
        _289284 = (_289282);
        _289285 = ((int) _289275);
        _289286 = (_289276 + _289285);
        _289287 = ((int) _289274);
        _289288 = (_289286 + _289287);
        _289289 = ((int) _289272);
        _289290 = (_289288 + _289289);
        _289291 = (_289284 + _289290);
        (*_289281 = _289291);
        return;
    }
}

__attribute__((reqd_work_group_size(16, 1, 1)))
__kernel void _285869(__global int* restrict _289243) {
    ulong   cont_289248;
    ulong p_cont_289248;
    int _289251;
    __global int* _289252;
    int _289253;
    int _289258;
    int _289259;
    {
        ulong ret_val = get_global_id(0);
        p_cont_289248 = ret_val;
        goto cont_289246;
    }
cont_289246: {
        cont_289248 = p_cont_289248;
        _289251 = ((int) cont_289248);
        _289252 = (&(_289243)[_289251]);
        _289253 = *_289252;
        _289258 = (_289253);
        _289259 = (3 * _289258);
        (*_289252 = _289259);
        return;
    }
}

