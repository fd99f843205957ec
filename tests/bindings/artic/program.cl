

#ifndef __xilinx__
__kernel void _68037(__global int* restrict);
__kernel void _67751(__global int* restrict);
#endif /* __xilinx__ */

__attribute__((reqd_work_group_size(16, 1, 1)))
__kernel void _68037(__global int* restrict _70982) {
    ulong   cont_70987;
    ulong p_cont_70987;
    int _70990;
    __global int* _70991;
    int _70992;
    int _70997;
    int _70998;
    {
        ulong ret_val = get_global_id(0);
        p_cont_70987 = ret_val;
        goto cont_70985;
    }
cont_70985: {
        cont_70987 = p_cont_70987;
        _70990 = ((int) cont_70987);
        _70991 = (&(_70982)[_70990]);
        _70992 = *_70991;
        _70997 = (_70992);
        _70998 = (3 * _70997);
        (*_70991 = _70998);
        return;
    }
}

__attribute__((reqd_work_group_size(16, 1, 1)))
__kernel void _67751(__global int* restrict _71010) {
    ulong   cont_71013;
    ulong p_cont_71013;
    int _71014;
    __global int* _71015;
    int _71016;
    int _71018;
    int _71019;
    {
        ulong ret_val = get_global_id(0);
        p_cont_71013 = ret_val;
        goto cont_71011;
    }
cont_71011: {
        cont_71013 = p_cont_71013;
        _71014 = ((int) cont_71013);
        _71015 = (&(_71010)[_71014]);
        _71016 = *_71015;
        _71018 = (_71016);
        _71019 = (3 * _71018);
        (*_71015 = _71019);
        return;
    }
}

