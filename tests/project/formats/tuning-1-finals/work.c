int work(void *const *args, const void *block)
{
    (void)block;
    **(int **)args[0] = 7;
    return 0;
}
