#include "supervisor/bench/student.h"

#include <float.h>
#include <math.h>

/* The regularised incomplete beta function, by its power series. It is slow as x nears 1. */
static double incomplete_beta(double x, double a, double b)
{
    double sum = 0, term = 1;
    for (size_t n = 0; term > sum * DBL_EPSILON; n++) {
        sum += term;
        term *= x * (a + b + (double)n) / (a + 1 + (double)n);
    }
    return sum / a * exp(a * log(x) + b * log1p(-x) + lgamma(a + b) - lgamma(a) - lgamma(b));
}

double student_tail(double t, double freedom)
{
    if (t < 0)
        return 1 - student_tail(-t, freedom);
    /* The two forms are equal. The first is quick near 0; the second keeps a tiny tail's digits. */
    if (t < 3)
        return (1 - incomplete_beta(t * t / (freedom + t * t), 0.5, freedom / 2)) / 2;
    return incomplete_beta(freedom / (freedom + t * t), freedom / 2, 0.5) / 2;
}

double student_quantile(double tail, double freedom)
{
    /* t has no bounds to bisect between, but the angle whose tangent it is has. */
    double low = -M_PI_2, high = M_PI_2;
    for (int i = 0; i < DBL_MANT_DIG; i++) {
        double middle = (low + high) / 2;
        if (student_tail(tan(middle), freedom) > tail)
            low = middle;
        else
            high = middle;
    }
    return tan(low);
}

struct student_mean student_mean_of(const double *samples, size_t count)
{
    double mean = 0, squares = 0, freedom = (double)count - 1;
    for (size_t i = 0; i < count; i++) { /* Welford's, which is exact when all are equal */
        double step = samples[i] - mean;
        mean += step / (double)(i + 1);
        squares += step * (samples[i] - mean);
    }
    double error = count > 1 ? sqrt(squares / freedom / (double)count) : 0;
    return (struct student_mean){mean, error, freedom};
}

double student_bound(struct student_mean mean, double tail)
{
    return mean.error > 0 ? mean.error * student_quantile(tail, mean.freedom) : 0;
}

double student_margin(struct student_mean mean)
{
    return student_bound(mean, 0.025);
}
