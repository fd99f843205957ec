int work(void *const *args, const void *block)
{
    (void)block;
    **(char **)args[0] += variant;
    return 0;
}
