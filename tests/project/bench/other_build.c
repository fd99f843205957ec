// Stands in for the library that --against names.
const double other_figure = 500;
