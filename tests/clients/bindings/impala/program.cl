

#ifndef __xilinx__
__kernel void lambda_103398(__global int* restrict);
__kernel void lambda_103013(__global int* restrict);
#endif /* __xilinx__ */

__attribute__((reqd_work_group_size(16, 1, 1)))
__kernel void lambda_103398(__global int* restrict _106693) {
    ulong   get_global_id_106696;
    ulong p_get_global_id_106696;
    int _106697;
    __global int* _106698;
    int _106699;
    int _106701;
    int _106702;
    {
        ulong ret_val = get_global_id(0);
        p_get_global_id_106696 = ret_val;
        goto get_global_id_cont_106694;
    }
get_global_id_cont_106694: {
        get_global_id_106696 = p_get_global_id_106696;
        _106697 = ((int) get_global_id_106696);
        _106698 = (&(_106693)[_106697]);
        _106699 = *_106698;
        _106701 = (_106699);
        _106702 = (3 * _106701);
        (*_106698 = _106702);
        return;
    }
}

__attribute__((reqd_work_group_size(16, 1, 1)))
__kernel void lambda_103013(__global int* restrict _106665) {
    ulong   get_global_id_106670;
    ulong p_get_global_id_106670;
    int _106673;
    __global int* _106674;
    int _106675;
    int _106680;
    int _106681;
    {
        ulong ret_val = get_global_id(0);
        p_get_global_id_106670 = ret_val;
        goto get_global_id_cont_106668;
    }
get_global_id_cont_106668: {
        get_global_id_106670 = p_get_global_id_106670;
        _106673 = ((int) get_global_id_106670);
        _106674 = (&(_106665)[_106673]);
        _106675 = *_106674;
        _106680 = (_106675);
        _106681 = (3 * _106680);
        (*_106674 = _106681);
        return;
    }
}

