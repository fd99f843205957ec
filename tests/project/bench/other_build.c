// Stands in for the library that --against names.
const double other_figure = 500;

void newer_call(void);

void use_newer_call(void)
{
    newer_call();
}
