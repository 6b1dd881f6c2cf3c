#include "supervisor/bench/student.h"

#include <float.h>
#include <math.h>
#include <stdbool.h>
#include <stdlib.h>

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

struct student_mean student_sum(const struct student_mean *terms, size_t count)
{
    struct student_mean sum = {0};
    double shares = 0;
    bool has_intervals = true;
    for (size_t i = 0; i < count; i++) {
        sum.value += terms[i].value;
        sum.error = hypot(sum.error, terms[i].error);
        sum.freedom += terms[i].freedom;
        has_intervals &= terms[i].freedom > 0;
    }
    if (!has_intervals)
        return (struct student_mean){sum.value, 0, 0};
    if (sum.error == 0)
        return sum;
    for (size_t i = 0; i < count; i++)
        shares += pow(terms[i].error / sum.error, 4) / terms[i].freedom;
    sum.freedom = round(10 / shares) / 10;
    return sum;
}

/* Also of means, which begin with their value. */
static int compare_values(const void *one, const void *other)
{
    double first = *(const double *)one, second = *(const double *)other;
    return (first > second) - (first < second);
}

static double margin_if_any(struct student_mean mean)
{
    return mean.freedom > 0 ? student_margin(mean) : NAN;
}

/* The margin is that of the mean's logarithm. */
static struct student_estimate multiplied(double mean, double median, double margin)
{
    enum { WIDEST = 40 }; /* two wild samples must not overflow it */
    double factor = exp(margin > WIDEST ? WIDEST : margin);
    return (struct student_estimate){mean, median, mean / factor, mean * factor};
}

struct student_estimate student_estimate_of(double *samples, size_t count, enum student_kind kind)
{
    qsort(samples, count, sizeof *samples, compare_values);
    for (size_t i = 0; kind == STUDENT_RATIOS && i < count; i++)
        samples[i] = log(samples[i]);
    struct student_mean mean = student_mean_of(samples, count);
    double median = (samples[(count - 1) / 2] + samples[count / 2]) / 2;
    double margin = margin_if_any(mean);
    if (kind == STUDENT_RATIOS)
        return multiplied(exp(mean.value), exp(median), margin);
    /* The error of the mean's logarithm is the mean's relative error. An interval made there stays
     * above 0 and reaches further up than down, as the error of a skewed mean does. */
    if (kind == STUDENT_AMOUNTS && samples[0] >= 0 && mean.value > 0)
        return multiplied(mean.value, median, margin / mean.value);
    return (struct student_estimate){mean.value, median, mean.value - margin, mean.value + margin};
}

struct student_estimate student_across(struct student_mean *logs, size_t count)
{
    qsort(logs, count, sizeof *logs, compare_values);
    struct student_mean sum = student_sum(logs, count);
    double median = (logs[(count - 1) / 2].value + logs[count / 2].value) / 2;
    return multiplied(exp(sum.value / (double)count), exp(median),
                      margin_if_any(sum) / (double)count);
}
