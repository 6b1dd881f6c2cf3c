/* Student's t, and every interval. `report` and `compare` call these too, through a shared
 * library that has only student.c: scripts/report/estimates.py repeats the declarations. */
#ifndef CLI_STUDENT_H
#define CLI_STUDENT_H

#include <stddef.h>

struct student_mean {
    double value;
    double error;   /* the standard error */
    double freedom; /* 0 for one sample, which gives no interval */
};

/* P(T > t). The degrees of freedom are at least 1, and need not be whole. */
double student_tail(double t, double freedom);
/* The t that leaves `tail` above it. */
double student_quantile(double tail, double freedom);

/* Of at least one sample. */
struct student_mean student_mean_of(const double *samples, size_t count);
/* How far above its estimate the true mean lies with a chance of `tail`. */
double student_bound(struct student_mean mean, double tail);
/* Half the width of the 95% interval. */
double student_margin(struct student_mean mean);

/* Of independent means, with Welch's degrees of freedom. */
struct student_mean student_sum(const struct student_mean *terms, size_t count);

enum student_kind {
    STUDENT_AMOUNTS,     /* such as times, which are never negative and are skewed upwards */
    STUDENT_RATIOS,      /* all above 0; their mean is geometric */
    STUDENT_DIFFERENCES, /* of either sign */
};

struct student_estimate {
    double mean, median;
    double low, high; /* the 95% interval of the mean; NAN for one sample */
};

/* Of at least one sample. It reorders and may overwrite them. */
struct student_estimate student_estimate_of(double *samples, size_t count, enum student_kind kind);
/* The geometric mean and the median of several ratios, from the means of their logarithms, which it
 * reorders. The interval is for the noise in these ratios, and says nothing of any others. */
struct student_estimate student_across(struct student_mean *logs, size_t count);

#endif
