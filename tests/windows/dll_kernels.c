// Kernels as a user builds them, with a DLL of their own beside them.
__declspec(dllimport) unsigned neighbours_value(void);
__declspec(dllexport) unsigned launches;

__declspec(dllexport) int store(void *const *args, const void *block)
{
    (void)block;
    **(unsigned **)args[0] = neighbours_value() + ++launches;
    return 0;
}
