__declspec(dllexport) unsigned neighbours_value(void);

unsigned neighbours_value(void)
{
    return 40;
}
